import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir, unlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { DeskhandError } from '../../contract/index.ts';
import { wantedName } from '../../selector/index.ts';
import { execute, printedText } from '../../session/actions/files.ts';
import { changeOutside, type Errand } from '../../session/actions/outside.ts';
import type { WindowReader } from '../../session/reading/window-reader.ts';
import { quote } from '../../base/text.ts';
import type { ActionOf } from '../format/actions.ts';
import { parseDuration } from '../language/duration.ts';
import { evaluate } from '../language/expression.ts';
import { parseExpression, variablesIn } from '../language/expression-parser.ts';
import { mistake } from '../language/mistake.ts';
import { fill, fillScript, tokensIn, type Lookup } from '../language/template.ts';
import { limits } from '../limits.ts';
import { EXIT_CODE } from '../variables.ts';
import type { Attempt, Performers } from './attempt.ts';
import { tabOf } from './conditions.ts';
import type { Context } from './context.ts';
import { describe } from './describe.ts';
import { errandOf, resolvePath } from './files.ts';
import {
  describeQuery,
  everyMatchIn,
  look,
  lookForOne,
  matchesIn,
  queryOf,
  textOf,
  type Match,
} from './find.ts';
import { Watch } from './watch.ts';

/** What an expression makes of a secret is one too, unless it is so short that hiding it would blank other values. */
const MIN_DERIVED_SECRET_LENGTH = 4;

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

async function textsOf(
  action: ActionOf<'Extract'>,
  matches: Match[],
  reader: WindowReader,
): Promise<string[]> {
  const texts: string[] = [];
  for (const match of matches) {
    const { name, children } = match.control;
    if (action.attribute === 'text') texts.push(await textOf(match, reader));
    else if (action.attribute === 'name') texts.push(name);
    else texts.push(children.flatMap((child) => child.name || []).join('\n'));
  }
  return texts;
}

/** Also those that are scrolled out of view, but not those of closed menus and other tabs while any show. */
const matchesToExtract: typeof matchesIn = async (context, query, looking) => {
  const found = await matchesIn(context, query, looking);
  const { matches, whole } = await everyMatchIn(context, query, looking);
  if (!whole && wantedName(query.selector) === undefined) {
    throw mistake(
      `Not all that ${describeQuery(query)} may fit can be read: the window or table is too large.`,
      'Narrow it, or filter the table first.',
    );
  }
  const showing = new Set(found.filter(({ control }) => !control.offscreen).map(({ control }) => control.id));
  const wanted = matches.filter(
    ({ control }) => !showing.size || showing.has(control.id) || control.bounds || control.cell,
  );
  return wanted.length > found.length ? wanted : found;
};

async function extract(context: Context, action: ActionOf<'Extract'>, attempt: Attempt): Promise<void> {
  const query = queryOf(context, action);
  const values = await Watch.run(context.call, 'extract', describeQuery(query), async (watch) => {
    const { matches, view } = await watch.until(
      attempt.readyMs,
      () =>
        action.multiple ? look(context, query, watch, matchesToExtract) : lookForOne(context, query, watch),
      (found) => found.matches.length,
    );
    return view ? textsOf(action, matches, view.reader) : [];
  });
  if (!values.length)
    context.around.log(
      'WARN',
      `extract[${action.key}]: nothing fits ${describeQuery(query)}, so it has no value`,
    );
  for (const value of values) context.around.log('INFO', `extract[${action.key}]: ${quote(value)}`);
  context.variables.storeExtracted(action.key, values, attempt.origin);
}

function exec(context: Context, action: ActionOf<'Exec'>, attempt: Attempt): Promise<void> {
  const { variables, around } = context;
  const [command = '', ...args] = [action.command, ...action.args].map((text) => fill(text, attempt.lookup));
  return change(
    context,
    attempt,
    errandOf(context, 'exec', describe(action, attempt.lookup)),
    async (signal) => {
      variables.setLocal(EXIT_CODE, '-1');
      const { exitCode, stdout, stderr } = await execute(command, args, {
        signal,
        cwd: around.cwd,
        maxBuffer: limits.outputLength / 2,
      });
      variables.setLocal(EXIT_CODE, String(exitCode));
      if (exitCode !== 0) {
        const said = stderr.toString().trim();
        const lastWords = said && ` It said ${quote(said.slice(-300), 300)}`;
        throw new DeskhandError('input_failed', `${quote(command)} exited with ${exitCode}.${lastWords}`);
      }
      if (!action.key || !stdout.length) return;
      const printed = printedText(stdout, action.encoding);
      for (const line of printed.replace(/\r?\n$/, '').split(/\r?\n/))
        variables.append(action.key, line, attempt.origin);
    },
  );
}

export const dataActions = {
  NoOp: () => Promise.resolve(),
  Sleep: ({ call }, { duration }, { lookup }) => call.progress.pause(parseDuration(fill(duration, lookup))),
  Extract: extract,
  Exec: exec,

  async Eval({ variables, call, around }, { key, expr, output }, { lookup, origin }) {
    // A dry run has run no program, so what one would have printed is unset.
    const { dryRun } = call.session.context.restrictions;
    const environment = dryRun ? variables.forTesting(lookup) : variables.forComputing(lookup, [key, output]);
    const result = await evaluate(expr, environment);
    const value = String(result);
    const inputs = [
      ...variablesIn(parseExpression(expr)).map(environment.variable),
      ...tokensIn(expr).map(lookup),
    ];
    const isTelling = typeof result === 'string' && value.length >= MIN_DERIVED_SECRET_LENGTH;
    if (isTelling && !around.holdsSecret(value) && inputs.some((input = '') => around.holdsSecret(input)))
      around.addSecret(value);
    variables.setLocal(key, value);
    if (output) variables.append(output, value, origin);
  },

  WriteOutput(context, action, attempt) {
    const file = fileOf(context, action.path, attempt.lookup);
    const rows = context.variables.valuesOf(action.key).map((value) => [value]);
    context.around.claimFile(file);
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
    const tab = tabOf(context, scope);
    await tab.navigate(context.call, fill(url, attempt.lookup));
    context.tally.dialogs.pageChanged(tab.window);
    attempt.note(true);
  },

  async BrowserEval(context, { scope, expr, key }, attempt) {
    const tab = tabOf(context, scope);
    await context.tally.dialogs.beforeActingOn(context.call, tab.window);
    const result = await tab.evaluate(context.call, fillScript(expr, attempt.lookup));
    attempt.note(true);
    if (key) context.variables.append(fill(key, attempt.lookup), result, attempt.origin);
  },
} satisfies Partial<Performers>;
