import { existsSync, readFileSync, statSync } from 'node:fs';
import { ownerChain } from '../authority/grant.ts';
import {
  DeskhandError,
  isTable,
  MAX_ROWS_A_PAGE,
  type ItemRecord,
  type RunSummary,
  type Tree,
} from '../contract/index.ts';
import type { workflowCommands } from '../contract/workflows.ts';
import { makePrivateFolder } from '../base/home.ts';
import type { Handlers } from './operator.ts';
import { inspect } from './inspect.ts';
import { startOrder } from '../workflow/command-line-run.ts';
import { mistake } from '../workflow/language/mistake.ts';
import { keepPromotion } from '../workflow/promotion/keep.ts';
import { workflowHelper } from '../workflow/workflow-helper.ts';
import type { OperatorServices } from './services.ts';

export const CONSOLE_CLIENT = 'console';
const MAX_LISTED_RUNS = 200;
const stepsAllowed = { pause: 0, step: 1, continue: Infinity };

export const hostVariables = (): Record<string, string> =>
  Object.fromEntries(Object.entries(process.env).map(([name, value = '']) => [name, value]));

/** A run that is paused between rows would go on with the values that it read at its start. */
function requireSheetAsRead({ rows, status, counts }: RunSummary): void {
  const savedAt = rows && statSync(rows.file, { throwIfNoEntry: false })?.mtimeMs;
  if (status !== 'paused' || counts.running || !savedAt || savedAt === (rows.savedAt ?? savedAt)) return;
  throw mistake(
    'The sheet has been saved since this run read it.',
    'Choose "Mend the sheet" to go on with what it holds now.',
  );
}

export function workflowHandlers(
  { workflows, recorder, desktops, authority }: OperatorServices,
  treeOf: (window: number) => Tree | Promise<Tree>,
): Handlers<keyof typeof workflowCommands> {
  const { library } = workflows;
  const desktop = desktops.main;
  const from = { client: CONSOLE_CLIENT };
  const load = (file: string, params?: Record<string, string>) =>
    workflowHelper.call('load', {
      input: { file },
      options: { params, libraries: library.folders, env: { ...process.env } },
    });

  return {
    listWorkflows: async () => ({
      folder: library.folder,
      entries: await workflowHelper.call('list', library.place),
    }),
    listRuns: () => workflows.runs(MAX_LISTED_RUNS),
    async readRun({ runId }) {
      const detail = await workflows.detail(runId);
      return { ...detail, items: detail.items.slice(0, MAX_ROWS_A_PAGE).map(withTablesCut) };
    },
    async readRows({ runId, status, key, offset, limit }) {
      const fitting = (await workflows.detail(runId)).items.filter(
        (row) =>
          (key ?? row.key) === row.key &&
          (status === 'changed' ? row.changed : (status ?? row.status) === row.status),
      );
      return { items: fitting.slice(offset, offset + limit).map(withTablesCut), total: fitting.length };
    },
    decideRow: ({ runId, key, decision, from }, by) =>
      workflows.decide(runId, key, { decision, from, by, at: Date.now() }),
    inspect: async (request) => inspect((await treeOf(request.window)).root, request),

    async pointerPlace() {
      const signal = AbortSignal.timeout(5000);
      const point = await desktop.native.input.pointer(signal);
      const [handle, all] = await Promise.all([
        desktop.native.windows.at(point, signal),
        desktop.windows(signal),
      ]);
      const under = all.find((window) => window.handle === handle);
      const open = under && !authority.protection.reason(under, all);
      return { point, window: open ? ownerChain(under, all).at(-1)?.handle : undefined };
    },

    async runWorkflow({ file, params, lines, stepByStep }) {
      const request = {
        loaded: await load(file, params),
        items: [{ key: '', params, lines }],
        from,
        stepByStep,
        cwd: makePrivateFolder(library.folder),
      };
      return { runId: (await workflows.start(request)).id };
    },

    controlRun({ runId, action }) {
      const run = workflows.active(runId);
      if (!run) throw new DeskhandError('not_found', 'That run has ended.');
      if (action === 'continue' || action === 'step') requireSheetAsRead(run.summary);
      if (action === 'cancel') run.cancel();
      else if (action === 'pause_after_row') run.allowRows(0);
      else run.allowSteps(stepsAllowed[action]);
    },

    async rerunFailed({ runId, params, reviewed, only }) {
      const { file, items, cwd, rows, resultsFile, dryRun, secretsInRows, given, fleet } =
        await workflows.detail(runId);
      if (!file) throw mistake('That run was given as text, which is not kept.');
      if (dryRun) throw mistake('That was a dry run. Start a new run.');
      const wish = { start: 'continue' as const, run: runId, reviewed, only };
      if (rows && existsSync(rows.file)) {
        const each = { ...rows, ...wish, results: resultsFile };
        const env = hostVariables();
        const order = {
          file,
          params: { ...given, ...params },
          env,
          cwd,
          client: CONSOLE_CLIENT,
          each,
          fleet,
        };
        return { runId: (await startOrder({ workflows }, order, () => undefined)).id };
      }
      if (rows && (secretsInRows || !items.length))
        throw mistake(
          `The sheet ${rows.uploadedAs ?? rows.file} has gone, and its values are not kept.`,
          'Choose "Mend the sheet", and give it again.',
        );
      // A sheet that has gone has no newer values.
      const again = items.map(({ key, inSheet, linesInSheet, ...row }) => ({
        key,
        lines: linesInSheet ?? row.lines,
        params: { ...(inSheet ?? row.params), ...params },
      }));
      const loaded = await load(file, again[0]?.params);
      return {
        runId: (
          await workflows.start({ ...wish, loaded, items: again, from, cwd, rows, resultsFile, given, fleet })
        ).id,
      };
    },

    async readRunFrame({ runId, key }) {
      const frame = (await workflows.detail(runId)).items.find((item) => item.key === key)?.failure?.frame;
      if (!frame || !existsSync(frame))
        throw new DeskhandError('not_found', 'No picture was kept of that failure.');
      return `data:image/png;base64,${readFileSync(frame).toString('base64')}`;
    },

    async promoteRecording({ id }) {
      const promotion = await workflowHelper.call('promote', recorder.library.folderOf(id));
      return { file: keepPromotion(makePrivateFolder(library.folder), promotion) };
    },
  };
}

/** The console shows a table's first rows, and downloads the whole. */
function withTablesCut(item: ItemRecord): ItemRecord {
  const outputs = Object.entries(item.outputs).map(([name, output]) => [
    name,
    isTable(output)
      ? { ...output, rows: output.rows.slice(0, MAX_ROWS_A_PAGE), rowCount: output.rows.length }
      : output,
  ]);
  return { ...item, outputs: Object.fromEntries(outputs) };
}
