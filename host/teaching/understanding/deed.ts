import type { ControlNode, Point, WindowInfo } from '../../contract/index.ts';
import type { Chord } from '../../keys/chord.ts';
import type { Sight } from '../seeing/sight.ts';

/** What was done, in the words of the tool that would do it. */
export type Act =
  | { type: 'click'; button: string; count: number; modifiers: string[]; seen?: string; target?: object }
  | { type: 'drag'; button: string; modifiers: string[]; points: Point[] }
  | { type: 'set_value'; value?: string; values?: string[] }
  | { type: 'type'; text?: string; withheld?: ['text'] }
  | { type: 'press'; chords: Chord[] }
  | { type: 'menu'; path: string[] }
  | { type: 'window'; action: 'close' }
  | { type: 'browser'; action: 'navigate'; url: string }
  | { type: 'browser'; action: 'accept' | 'dismiss'; text?: string }
  | { type: 'expect'; text: string }
  | { type: 'read_text' | 'secret' }
  /** Something that the person did, and that could not be made out. */
  | { type: 'missed'; why: string };

/** One step of a lesson, before it is written. */
export interface Deed {
  act: Act;
  /** By `performance.now()`. */
  time: number;
  before: Sight;
  /** Absent if the window had gone. */
  after?: Sight;
  control?: ControlNode;
  point?: Point;
  /** The dialog that it was aimed at as a whole. */
  dialog?: WindowInfo;
  /** It goes by text or place, or types wherever the keyboard is. */
  fragile?: boolean;
}

export const plainClick = (): Act & { type: 'click' } => ({
  type: 'click',
  button: 'left',
  count: 1,
  modifiers: [],
});
