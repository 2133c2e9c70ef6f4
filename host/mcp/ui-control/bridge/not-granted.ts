import { DeskhandError } from '../../../contract/index.ts';

// prettier-ignore
export const flags = [
  'raw_input', 'app_launch', 'app_terminate', 'clipboard_read', 'clipboard_write', 'recording', 'live_observation',
  'browser_input', 'browser_prepare', 'browser_download', 'native_tool', 'menu_invoke', 'session_escalation',
  'trusted_confirmation',
] as const;
export type Flag = (typeof flags)[number];

/** A flag of the caller's own grant is off. */
export class NotGranted extends DeskhandError {
  readonly flag: Flag;

  constructor(flag: Flag) {
    super('permission_denied', `The session was opened without allow_${flag}.`);
    this.flag = flag;
  }
}
