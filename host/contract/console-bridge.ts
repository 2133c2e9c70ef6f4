import type { OperatorMessage, OperatorRequest } from './operator.ts';

/** The one IPC channel between Electron's main process and the console's pages. */
export const OPERATOR_CHANNEL = 'deskhand:operator';

/** A page's first message on the channel, after which it gets the state. */
export const CHANNEL_OPENED = 'opened';

/** What the preload script offers a page, as `window.deskhand`. */
export interface ConsoleBridge {
  open(listener: (message: OperatorMessage) => void): void;
  send(request: OperatorRequest): void;
  /** Where a file that the operator has chosen lies. Empty if it lies nowhere. */
  pathOf(file: File): string;
}

/** The title of each window that draws a border or banner. Clicks pass through those. */
export const OVERLAY_TITLE = 'Deskhand overlay';
