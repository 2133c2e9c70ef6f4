import { abilities, type Ability } from '../../contract/index.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import { withKnownTitles, type ShownWindow } from '../reading/titles.ts';

export interface ListedWindow extends ShownWindow {
  /** Why no grant can cover it. */
  protection?: string;
  /** What this session may do in it. */
  can: Ability[];
}

/** The windows that an agent can ask for, topmost first. Listing them renews the identity guard. */
export function listWindows(call: Call): Promise<ListedWindow[]> {
  return runStep(call, { verb: 'list_windows' }, async (step) => {
    await step.refresh();
    const { session, all } = step;
    for (const window of all) session.identities.set(window.handle, window.process);
    const listed = all.filter((window) => window.kind === 'normal' || window.kind === 'dialog');
    return (await withKnownTitles(call, listed, all, step.progress.signal)).map((window, index) => {
      const protection = session.permissions.whyProtected(listed[index] ?? window, all);
      if (protection) return { ...window, protection, can: [] };
      return {
        ...window,
        can: abilities.filter((ability) => session.access.wouldAllow({ window, all }, ability)),
      };
    });
  });
}
