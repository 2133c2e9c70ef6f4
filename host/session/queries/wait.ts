import { DeskhandError, hasCode, type Control, type WindowHandle } from '../../contract/index.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { controlLine } from '../shown/outline.ts';
import { runStep } from '../pipeline/pipeline.ts';
import { pixelsOnlyError } from '../pipeline/pixels-only.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { describeSearch, searcher, seeText, type Search } from './find.ts';
import type { PictureMatch } from '../shown/picture-match.ts';

const states = {
  visible: () => true,
  enabled: (control) => control.enabled,
  disabled: (control) => !control.enabled,
  focused: (control) => control.focused,
  checked: (control) => control.checked === true,
  unchecked: (control) => control.checked === false,
  selected: (control) => control.selected === true,
} satisfies Record<string, (control: Control) => boolean>;

const TREE_FIRST_MS = 1000;

export type WaitState = keyof typeof states | 'gone';
export const waitStates = [...Object.keys(states), 'gone'] as WaitState[];

export interface WaitRequest extends Search {
  window: WindowHandle;
  state: WaitState;
  timeoutMs: number;
}

/** Gives the control that reached the state, or where OCR read the text; nothing when the wait was for something to go. */
export function waitFor(
  call: Call,
  { window, ...request }: WaitRequest,
): Promise<Placed | PictureMatch | undefined> {
  const { state, timeoutMs, ...search } = request;
  const forWindow = state === 'gone' && search.selector === undefined && search.text === undefined;
  const waiting = runStep(call, { verb: 'wait_for', window, arguments: request }, async (step) => {
    if (step.pixels) throw pixelsOnlyError('waiting for controls');
    const run = searcher(forWindow ? { selector: '*' } : search);
    const what = (step.record.target = forWindow ? 'The window' : describeSearch(search));
    // What is waited for may be another call's doing.
    step.endTurn();
    step.publish();
    const reader = new WindowReader(step);
    const look = search.text === undefined ? undefined : looker(step, search.text, timeoutMs);
    let inTree = false;
    const probe = async () => {
      const tree = await reader.tree();
      // Promotion learns from this what the action before came to.
      step.record.after = tree.root;
      const showing = (await run(tree, reader)).filter(({ control }) => !control.offscreen);
      const match = state === 'gone' ? undefined : showing.find(({ control }) => states[state](control));
      const [first] = showing;
      inTree ||= !!first;
      const byOcr = !inTree && (state === 'visible' || state === 'gone');
      const [seen] = (byOcr && (await look?.(tree, state === 'gone'))) || [];
      if (seen && state === 'visible') return seen;
      const judged = !tree.unavailable || (byOcr && !!look);
      if (match || (state === 'gone' && !first && !seen && judged)) return match;
      const { refs } = step.session;
      const found = first
        ? controlLine(first.control, first.holder, refs)
        : seen
          ? 'OCR still reads it'
          : 'nothing fits it';
      return new DeskhandError('timeout', `${what} is not ${state} after ${timeoutMs} ms: ${found}.`, {
        hint: tree.unavailable ?? 'Take a snapshot to see what is there.',
      });
    };
    try {
      return orThrow(await step.until(timeoutMs, probe));
    } catch (error) {
      step.progress.check();
      if (state === 'gone' && !(await step.stillOpen())) return undefined;
      throw error;
    }
  });
  // A window that this session knew, and that closed before the wait began, is gone too.
  return waiting.catch((error: unknown) => {
    if (state === 'gone' && hasCode(error, 'missing_window') && call.session.identities.has(window))
      return undefined;
    throw error;
  });
}

/**
 * OCR for a wait. Where the window has controls it is the second choice: it starts late and runs beside the
 * probes of the tree, so that it never delays them.
 */
function looker(step: Step, text: string, timeoutMs: number) {
  const began = performance.now();
  let reading: { result: Promise<PictureMatch[] | undefined>; done?: boolean } | undefined;
  return (tree: WindowTree, needed: boolean) => {
    const elapsed = performance.now() - began;
    if (needed || tree.unavailable || elapsed >= timeoutMs) return seeText(step, tree, text);
    if (elapsed < TREE_FIRST_MS) return undefined;
    const current = (reading ??= { result: seeText(step, tree, text) });
    if (current.done) {
      reading = undefined;
      return current.result;
    }
    void Promise.allSettled([current.result]).then(() => (current.done = true));
    return undefined;
  };
}
