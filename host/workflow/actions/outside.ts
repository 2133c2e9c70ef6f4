import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { writeInPlace } from '../../base/write-in-place.ts';
import { fill, type Lookup } from '../language/template.ts';
import type { StepContext } from '../targets/step-context.ts';
import { constants, existsSync } from 'node:fs';
import { copyFile, link, mkdir, unlink } from 'node:fs/promises';
import path from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { execute, printedText } from '../../session/actions/files.ts';
import { changeOutside, type Errand } from '../../session/actions/outside.ts';
import { limits } from '../language/limits.ts';
import { mistake } from '../language/mistake.ts';
import { EXIT_CODE } from '../language/variables.ts';
import { describe } from '../language/describe.ts';
import { errandOf, resolvePath } from '../targets/files.ts';
import { Name, Text } from '../language/fields.ts';
import { defineAction, type Attempt } from './define.ts';

const fileOf = ({ around }: StepContext, written: string, lookup: Lookup) =>
  resolvePath(around, fill(written, lookup));

const sheetFormatOf = (file: string) =>
  (['csv', 'xlsx'] as const).find((one) => file.toLowerCase().endsWith(`.${one}`));
/** A token may bring the ending. */
const mayEndAsSheet = (written: string) => !!sheetFormatOf(written) || written.endsWith('}');

async function change(
  { call }: StepContext,
  attempt: Attempt,
  errand: Errand,
  work: (signal: AbortSignal) => Promise<void>,
) {
  attempt.note(!!(await changeOutside(call, { ...errand, intent: attempt.intent }, work)));
}

export const outsideActions = [
  defineAction({
    type: 'WriteOutput',
    description: 'Writes an output to a file, one quoted value a line.',
    fields: { key: Name, path: Name },
    needs: [],
    effect: 'sets',
    plan: (action, plan) => plan.touches('Writes', action.path),
    async perform(context, action, attempt) {
      const file = fileOf(context, action.path, attempt.lookup);
      const rows = context.variables.valuesOf(fill(action.key, attempt.lookup)).map((value) => [value]);
      await context.around.claimFile(file);
      return change(context, attempt, errandOf(context, 'write_output', `Write ${quote(file)}`, [file]), () =>
        writeInPlace(file, stringify(rows, { quoted: true, quoted_empty: true })),
      );
    },
  }),
  defineAction({
    type: 'WriteTable',
    description: 'Writes an extracted table as CSV or as a workbook, by the ending of the path.',
    fields: { key: Name, path: Name.refine(mayEndAsSheet, 'It must end in .csv or .xlsx.') },
    needs: [],
    effect: 'sets',
    plan: (action, plan) => plan.touches('Writes', action.path),
    async perform(context, action, attempt) {
      const file = fileOf(context, action.path, attempt.lookup);
      const format = sheetFormatOf(file);
      if (!format) throw mistake(`${quote(file, 400)} does not end in .csv or .xlsx.`);
      const key = fill(action.key, attempt.lookup);
      const { call, variables, around } = context;
      // A dry run has opened nothing, so there may have been no table to read.
      const table = call.session.context.restrictions.dryRun
        ? { headers: [], rows: [] }
        : variables.tables.requireWhole(key);
      const content = await around.formatTable(format, table, call.progress.signal);
      await around.claimFile(file);
      return change(context, attempt, errandOf(context, 'write_table', `Write ${quote(file)}`, [file]), () =>
        writeInPlace(file, content),
      );
    },
  }),
  defineAction({
    type: 'Exec',
    description: 'Runs a program, with no shell.',
    fields: {
      command: Name,
      args: z.array(Text).default([]),
      key: Name.optional(),
      encoding: Name.optional().describe('Of what it prints, if not UTF-8.'),
    },
    needs: [],
    effect: 'changes',
    plan: ({ command, args }, plan) => plan.runs(command, ...args),
    perform(context, action, attempt) {
      const { variables, around } = context;
      const [command = '', ...args] = [action.command, ...action.args].map((text) =>
        fill(text, attempt.lookup),
      );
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
            const said = around.hideSecrets(stderr.toString()).trim();
            const lastWords = said && ` It said ${quote(said.slice(-300), 300)}`;
            throw new DeskhandError('input_failed', `${quote(command)} exited with ${exitCode}.${lastWords}`);
          }
          if (!action.key || !stdout.length) return;
          const printed = printedText(stdout, action.encoding);
          for (const line of printed.replace(/\r?\n$/, '').split(/\r?\n/))
            variables.append(fill(action.key, attempt.lookup), line, attempt.origin);
        },
      );
    },
  }),
  defineAction({
    type: 'MoveFile',
    description: 'Moves a file; fails if the destination exists.',
    fields: { source: Name, destination: Name },
    needs: [],
    effect: 'changes',
    plan: ({ source, destination }, plan) => plan.touches('Moves', source, destination),
    perform(context, action, attempt) {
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
  }),
] as const;
