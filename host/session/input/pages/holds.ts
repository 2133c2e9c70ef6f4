import { askDriver } from '../../reading/window-reader.ts';
import type { Step } from '../../pipeline/step.ts';

/** Takes the tabs that a step is about to change, by default the one showing, and has its rules hold there. */
export async function holdPages(step: Step, wanted?: readonly string[]): Promise<void> {
  if (step.spec.window === undefined) return;
  const { pageHolds } = step.desktop;
  await askDriver(step, step.window, async ({ tabs }, signal) => {
    if (!tabs) return;
    const ids = wanted ?? (await tabs.list(signal)).flatMap(({ id, showing }) => (showing ? id : []));
    for (const id of ids) await tabs.guard(id, pageHolds.take(id, step), signal);
  });
}
