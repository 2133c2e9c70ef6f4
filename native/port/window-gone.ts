import { DeskhandError } from './index.ts';

export function windowGone(handle: number): DeskhandError {
  return new DeskhandError('missing_window', `Window ${handle} is gone.`, {
    hint: 'List the windows again.',
  });
}

export function changedWhilePictured(): DeskhandError {
  return new DeskhandError('capture_failed', 'The window changed while its picture was taken.', {
    hint: 'Try again.',
  });
}
