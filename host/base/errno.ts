import { messageOf } from '../../native/port/index.ts';
/** The code of a failed system call, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A failure to write, as the operator would say it. */
export function describeDiskError(error: unknown): string {
  return ['ENOSPC', 'EDQUOT'].includes(errnoOf(error) ?? '') ? 'The disk is full.' : messageOf(error);
}
