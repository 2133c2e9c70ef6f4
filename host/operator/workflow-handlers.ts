import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ownerChain } from '../authority/grant.ts';
import { DeskhandError, type Tree } from '../contract/index.ts';
import type { workflowCommands } from '../contract/workflows.ts';
import { makePrivateFolder } from '../base/home.ts';
import type { Handlers } from './operator.ts';
import { inspect } from './inspect.ts';
import { mistake } from '../workflow/language/mistake.ts';
import { workflowHelper } from '../workflow/workflow-helper.ts';
import type { OperatorServices } from './services.ts';

const CONSOLE_CLIENT = 'console';
const MAX_LISTED_RUNS = 200;
const stepsAllowed = { pause: 0, step: 1, continue: Infinity };

export function workflowHandlers(
  { home, workflows, recorder, desktops, authority }: OperatorServices,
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
    listWorkflows: async () => ({ folder: library.folder, entries: await workflowHelper.call('list', home) }),
    listRuns: () => workflows.runs().slice(0, MAX_LISTED_RUNS),
    readRun: ({ runId }) => workflows.detail(runId),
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

    async runWorkflow({ file, params, stepByStep }) {
      const request = {
        loaded: await load(file, params),
        items: [{ key: '', params }],
        from,
        stepByStep,
        cwd: makePrivateFolder(library.folder),
      };
      return { runId: (await workflows.start(request)).id };
    },

    controlRun({ runId, action }) {
      const run = workflows.active(runId);
      if (!run) throw new DeskhandError('not_found', 'That run has ended.');
      if (action === 'cancel') run.cancel();
      else run.allowSteps(stepsAllowed[action]);
    },

    async rerunFailed({ runId, params, reviewed }) {
      const {
        file,
        items,
        cwd = library.folder,
        rows,
        resultsFile,
        dryRun,
        secretsInRows,
        sheetHash,
      } = workflows.detail(runId);
      if (!file) throw mistake('That run was given as text, which is not kept.');
      if (dryRun) throw mistake('That was a dry run. Start a new run.');
      if (secretsInRows) {
        throw mistake(
          'Its rows hold secrets, which are not kept.',
          'Run "deskhand run" again with --resume.',
        );
      }
      // A sheet that has gone has no newer values.
      const hashNow =
        rows && sheetHash && (await workflowHelper.call('sheetHash', rows.file).catch(() => sheetHash));
      if (hashNow && hashNow !== sheetHash) {
        throw mistake(
          'The sheet has changed since this run read it, and a rerun from here would enter the old values.',
          'Run "deskhand run" again with --resume.',
        );
      }
      const again = items.map((item) => ({ key: item.key, params: { ...item.params, ...params } }));
      await workflows.start({
        loaded: await load(file, again[0]?.params),
        items: again,
        from,
        cwd,
        rows,
        resultsFile,
        sheetHash,
        reviewed,
        resumes: runId,
      });
    },

    readRunFrame({ runId, key }) {
      const frame = workflows.detail(runId).items.find((item) => item.key === key)?.failure?.frame;
      if (!frame || !existsSync(frame))
        throw new DeskhandError('not_found', 'No picture was kept of that failure.');
      return `data:image/png;base64,${readFileSync(frame).toString('base64')}`;
    },

    async promoteRecording({ id }) {
      const { name, yaml } = await workflowHelper.call('promote', recorder.library.folderOf(id));
      const folder = makePrivateFolder(library.folder);
      let file = path.join(folder, `${name}.yaml`);
      for (let count = 2; existsSync(file); count++) {
        if (readFileSync(file, 'utf8') === yaml) return { file };
        file = path.join(folder, `${name}-${count}.yaml`);
      }
      writeFileSync(file, yaml, { flag: 'wx', mode: 0o600 });
      return { file };
    },
  };
}
