import { DeskhandError } from '../../contract/index.ts';
import type { Outcome } from './run-action.ts';
import { snapshot, type Snapshot, type SnapshotRequest } from '../queries/snapshot.ts';
import { readWindowState, type WindowState } from '../queries/window-state.ts';
import type { Call } from '../pipeline/session.ts';
import { operateWindow } from './window.ts';

export interface ForegroundPreparation {
  /** How far it got. */
  stage: 'binding' | 'authorization' | 'activation' | 'foreground_readback' | 'capture' | 'ready';
  activation?: Outcome;
  state?: WindowState;
  snapshot?: Snapshot;
  error?: DeskhandError;
}

const unbound = new Set(['missing_window', 'identity_changed', 'invalid_target', 'desktop_unavailable']);

function refused(message: string, inputSent: 'yes' | 'no'): DeskhandError {
  return new DeskhandError('foreground_activation_refused', message, {
    hint: 'Look at its state before you try again.',
    inputSent,
  });
}

/**
 * Brings a window forward once, reads that back, and takes a snapshot. It sends no key or click and never
 * activates twice. A failure is in the result, beside the receipts of the stages before it.
 */
export async function prepareForeground(
  call: Call,
  { restore, ...request }: SnapshotRequest & { restore: boolean },
): Promise<ForegroundPreparation> {
  const { window } = request;
  const done: ForegroundPreparation = { stage: 'authorization' };
  try {
    done.state = await readWindowState(call, window);
    done.stage = 'activation';
    if (!restore && done.state.window.state === 'minimized') {
      throw refused(`Window ${window} is minimised, and restoring it was not asked for.`, 'no');
    }
    done.activation = await operateWindow(call, { window, action: 'activate', unwatched: true });
    done.stage = 'foreground_readback';
    done.state = await readWindowState(call, window);
    const sent = done.activation.effect === 'skipped' ? 'no' : 'yes';
    if (!done.state.foreground) throw refused(`Window ${window} did not come to the front.`, sent);
    done.stage = 'capture';
    return { ...done, snapshot: await snapshot(call, request), stage: 'ready' };
  } catch (thrown) {
    const error = DeskhandError.from(thrown);
    if (!done.state && unbound.has(error.code)) done.stage = 'binding';
    if (!done.activation && error.code === 'permission_denied') done.stage = 'authorization';
    return { ...done, error };
  }
}
