import { DeskhandError, flatten, type ControlNode } from '../../../contract/index.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';

/** Pages wait some 300 ms after the last key before they look for suggestions. */
const SUGGESTS_MS = 600;

/** Gives a field a moment to offer other suggestions than it did before the step, so that the reply has them. */
export async function untilSuggested(step: Step): Promise<void> {
  const offered = (root: ControlNode) =>
    flatten(root)
      .flatMap(({ role, selected, name }) => (role === 'list item' && selected !== undefined ? name : []))
      .join('\n');
  if (!step.record.before || !step.may('see')) return;
  const before = offered(step.record.before);
  const look = async () => {
    const now = offered((await new WindowReader(step).tree()).root);
    return now && now !== before ? now : new DeskhandError('not_found', 'No suggestions have come.');
  };
  await step.until(SUGGESTS_MS, look).catch(() => step.progress.check());
}
