import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Authority } from '../authority/authority.ts';
import type { WindowInfo } from '../contract/index.ts';
import type { SharedDesktop } from '../session/desktop/shared-desktop.ts';
import { withKnownTitles } from '../session/reading/titles.ts';
import { flowsIn } from './format/load.ts';
import type { RunRequest } from './run-request.ts';
import { Plan } from './runs/plan.ts';
import { withoutSecrets } from './runs/records.ts';
import { defaultBrowser } from './targets/browser.ts';

const PLANNED_A_TURN = 200;

/** What a run would touch, as that desktop stands now. `templates` are the pictures that came with the workflow. */
export async function planRun(
  { loaded, items, cwd, from }: Pick<RunRequest, 'loaded' | 'items' | 'cwd' | 'from'>,
  authority: Authority,
  desktop: SharedDesktop,
  templates?: ReadonlyMap<string, string>,
): Promise<Plan> {
  const { flow } = loaded;
  const caller = 'access' in from ? from : undefined;
  const signal = AbortSignal.timeout(10_000);
  const hasAnchors = flowsIn(flow).some(({ workflow }) => Object.keys(workflow.anchors).length);
  const all = hasAnchors ? await desktop.windows(signal).catch(() => []) : [];
  const { protection, policy } = authority;
  const open = protection.unprotected(all).filter(({ kind }) => kind !== 'popup');
  // The plan names the application whose title fits, and an agent hears of the plan.
  const titlesKnown = ({ process }: WindowInfo) =>
    !!caller &&
    policy.allowsWorkflow(caller.options.client, loaded.hash) &&
    !!policy.allowance(caller.options.client, process.app, loaded.hash)?.can.includes('see');
  const windows = caller ? await withKnownTitles({ session: caller, titlesKnown }, open, all, signal) : open;
  const installed = flow.workflow.launch ? await desktop.native.processes.installed(signal) : [];
  const setting = {
    windows,
    installed,
    cwd,
    home: authority.home,
    ownFolder: caller?.folder(),
    browserApp: defaultBrowser(),
    templates,
  };
  const plan = new Plan(setting);
  // Neither many rows nor many steps may keep Stop waiting.
  for (const item of items) {
    const work = plan.includeBitByBit(flow, item.params, withoutSecrets(flow, item).lines);
    for (let done = 0; !work.next().done; done++) if (done % PLANNED_A_TURN === 0) await nextTurn();
  }
  return plan;
}
