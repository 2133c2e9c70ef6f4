/** All that input has changed on the server and must be put back. The host keeps a copy, should the helper die. */
export interface Borrowed {
  keys: number[];
  buttons: number[];
  /** Keycodes that had no keysym. */
  remapped: number[];
  /** Caps Lock and the layout, as they were. */
  locks?: { modifiers: number; group: number };
}

export function nothingBorrowed(): Borrowed {
  return { keys: [], buttons: [], remapped: [] };
}
