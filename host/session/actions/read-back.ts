import { DeskhandError, hasCode, type Control } from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';
import type { Acted } from './run-action.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Step } from '../pipeline/step.ts';
import type { Placed } from '../shown/window-tree.ts';

const READ_BACK_TIMEOUT_MS = 1000;
const QUIET_MS = 10;
const MAX_QUIET_WAIT_MS = 150;

export type Verdict = Omit<Acted, 'route'>;

/**
 * Waits for the application's own state to show an effect. `mismatch` says what is there instead, or gives
 * `undefined` once it is right.
 */
export async function readBack(
  step: Step,
  mismatch: () => Promise<string | undefined>,
  timeoutMs = READ_BACK_TIMEOUT_MS,
): Promise<Verdict> {
  try {
    const wrong = await step.until(timeoutMs, async () => {
      const found = await mismatch();
      return found === undefined ? undefined : new DeskhandError('completion_unknown', found);
    });
    if (!wrong) return { evidence: 'read back' };
    // What a control holds is for those who may see it.
    return { evidence: 'not read back', note: step.may('see') ? wrong.message : undefined };
  } catch (error) {
    if (!hasCode(error, 'stale_observation', 'missing_window', 'unsupported_action', 'target_covered'))
      throw error;
    return { evidence: 'changes' };
  }
}

export async function readBackControl(
  step: Step,
  { control, holder }: Placed,
  mismatch: (now: Control) => string | undefined,
): Promise<Verdict> {
  return readBack(step, async () => mismatch(await new WindowReader(step).read(holder, control.id)));
}

/** Like `readBack`, for a value. `heldInstead` gives what the control holds for as long as that is wrong. */
export async function readBackValue(
  step: Step,
  heldInstead: () => Promise<string | undefined>,
  timeoutMs?: number,
): Promise<Verdict> {
  let holds: string | undefined;
  const verdict = await readBack(step, async () => (holds = await heldInstead()), timeoutMs);
  if (verdict.evidence === 'read back')
    return { ...verdict, recheck: () => readBackValue(step, heldInstead, 0) };
  if (verdict.evidence !== 'not read back') return verdict;
  const said = 'The control does not hold the value';
  if (!step.may('see')) return { ...verdict, note: `${said}.`, mismatch: {} };
  return { ...verdict, note: `${said}. It now holds ${quote(holds ?? '')}.`, mismatch: { holds } };
}

/** Lets the application finish what it does about the input so far. */
export function untilQuiet({ desktop, progress, window }: Step): Promise<void> {
  return desktop.quiet(progress, window.process.pid, QUIET_MS, MAX_QUIET_WAIT_MS);
}
