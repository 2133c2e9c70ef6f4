import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir, unlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { DeskhandError } from '../../contract/index.ts';
import { execute, printedText } from '../../session/actions/files.ts';
import { changeOutside, type Errand } from '../../session/actions/outside.ts';
import { quote } from '../../text.ts';
import type { ActionOf } from '../format/actions.ts';
import { parseDuration } from '../language/duration.ts';
import { evaluate } from '../language/expression.ts';
import { fill, fillScript, type Lookup } from '../language/template.ts';
import { limits } from '../limits.ts';
import { EXIT_CODE } from '../variables.ts';
import type { Attempt, Performers } from './attempt.ts';
import { tabOf } from './conditions.ts';
import type { Context } from './context.ts';
import { describe } from './describe.ts';
import { errandOf, resolvePath } from './files.ts';
import { describeQuery, look, queryOf, textOf } from './find.ts';
import { Watch } from './watch.ts';

const fileOf = ({ around }: Context, written: string, lookup: Lookup) =>
  resolvePath(around, fill(written, lookup));

async function change(
  { call }: Context,
  attempt: Attempt,
  errand: Errand,
  work: (signal: AbortSignal) => Promise<void>,
) {
  attempt.note(!!(await changeOutside(call, { ...errand, intent: attempt.intent }, work)));
}

async function extract(context: Context, action: ActionOf<'Extract'>): Promise<void> {
  const query = queryOf(context, action);
  const values = await Watch.run(context.call, 'extract', describeQuery(query), async (watch) => {
    const { matches, sight } = await look(context, query, watch);
    const texts: string[] = [];
    for (const match of action.multiple ? matches : matches.slice(0, 1)) {
      const { name, children } = match.control;
      if (action.attribute === 'text' && sight) texts.push(await textOf(match, sight.eyes));
      else
        texts.push(
          action.attribute === 'name'
            ? name
            : children
                .map((child) => child.name)
                .filter(Boolean)
                .join('\n'),
        );
    }
    return texts;
  });
  if (!values.length)
    context.around.log('WARN', `extract[${action.key}]: nothing fits ${describeQuery(query)}`);
  for (const value of values) {
    context.around.log('INFO', `extract[${action.key}]: ${quote(value)}`);
    context.variables.storeExtracted(action.key, value);
  }
}

function exec(context: Context, action: ActionOf<'Exec'>, attempt: Attempt): Promise<void> {
  const { variables, around } = context;
  const [command = '', ...args] = [action.command, ...action.args].map((text) => fill(text, attempt.lookup));
  return change(
    context,
    attempt,
    errandOf(context, 'exec', describe(action, attempt.lookup)),
    async (signal) => {
      variables.locals.set(EXIT_CODE, '-1');
      const { exitCode, stdout, stderr } = await execute(command, args, {
        signal,
        cwd: around.cwd,
        maxBuffer: limits.outputLength / 2,
      });
      variables.locals.set(EXIT_CODE, String(exitCode));
      if (exitCode !== 0) {
        const said = stderr.toString().trim();
        const lastWords = said && ` It said ${quote(said.slice(-300), 300)}`;
        throw new DeskhandError('input_failed', `${quote(command)} exited with ${exitCode}.${lastWords}`);
      }
      if (!action.key || !stdout.length) return;
      const printed = printedText(stdout, action.encoding);
      for (const line of printed.replace(/\r?\n$/, '').split(/\r?\n/)) variables.append(action.key, line);
    },
  );
}

export const dataActions = {
  NoOp: () => Promise.resolve(),
  Sleep: ({ call, variables }, { duration }) =>
    call.progress.pause(parseDuration(fill(duration, variables.lookup))),
  Extract: extract,
  Exec: exec,

  async Eval({ variables }, { key, expr, output }) {
    const value = String(await evaluate(expr, variables));
    variables.locals.set(key, value);
    if (output) variables.append(output, value);
  },

  WriteOutput(context, action, attempt) {
    const file = fileOf(context, action.path, attempt.lookup);
    const rows = (context.variables.outputs.get(action.key) ?? []).map((value) => [value]);
    return change(context, attempt, errandOf(context, 'write_output', `Write ${quote(file)}`, [file]), () =>
      writeFile(file, stringify(rows, { quoted: true, quoted_empty: true })),
    );
  },

  MoveFile(context, action, attempt) {
    const [from = '', to = ''] = [action.source, action.destination].map((file) =>
      fileOf(context, file, attempt.lookup),
    );
    return change(
      context,
      attempt,
      errandOf(context, 'move_file', `Move ${quote(from)} to ${quote(to)}`, [from, to]),
      async () => {
        if (!existsSync(from)) throw new DeskhandError('not_found', `There is no file ${quote(from)}.`);
        if (existsSync(to)) throw new DeskhandError('target_unavailable', `${quote(to)} already exists.`);
        await mkdir(path.dirname(to), { recursive: true });
        // Unlike a rename, neither of these can replace a file.
        await link(from, to).catch(() => copyFile(from, to, constants.COPYFILE_EXCL));
        await unlink(from);
      },
    );
  },

  async BrowserNavigate(context, { scope, url }, attempt) {
    await tabOf(context, scope).navigate(context.call, fill(url, attempt.lookup));
    attempt.note(true);
  },

  async BrowserEval(context, { scope, expr, key }, attempt) {
    const result = await tabOf(context, scope).evaluate(context.call, fillScript(expr, attempt.lookup));
    attempt.note(true);
    if (key) context.variables.append(fill(key, attempt.lookup), result);
  },
} satisfies Partial<Performers>;
