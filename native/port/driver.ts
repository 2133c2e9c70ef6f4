import type { Tabs } from './browser.ts';
import type { Frame } from './capture.ts';
import type { Point } from './geometry.ts';
import type { InputEvent } from './input.ts';
import type { Control, ControlId, ControlNode, View } from './nodes.ts';
import type { DrawnPart, TablePage } from './tables.ts';
import type { WindowInfo } from './windows.ts';

export interface TreeOptions {
  view: View;
  /** Read only this control and what is below it. */
  root?: ControlId;
  /**
   * Also read what is not showing: closed menus, other tabs. Long tables still give only rows on screen. What the
   * application has hidden is left out, or marked `hidden`.
   */
  hidden?: boolean;
  /** The caller has no use for what is inside a document, so a driver need not read it. */
  skipDocuments?: boolean;
  maxNodes: number;
  /** After this long, a driver that reads a tree piece by piece gives what it has, as `slow`. */
  patienceMs?: number;
}

export const MAX_TREE_DEPTH = 200;

/** A message that an application has put before the person, however briefly. */
export interface Announcement {
  /** It is the text that a label had until `at`, and no news to one who was shown it. */
  replaced?: boolean;
  text: string;
  /** When the driver heard it, by `performance.now()`. */
  at: number;
}

export interface Tree {
  /** A window's open dialogs and popups are among its children, each with `window` set. */
  root: ControlNode;
  /** `maxNodes` was reached. */
  truncated: boolean;
  /** `patienceMs` ran out, and what had not been read is counted as omitted. */
  slow?: boolean;
  /** The window's latest announcements, oldest first, from a driver that can hear them. Reading takes none away. */
  announced?: readonly Announcement[];
  /** Why the window shows no controls, with a way to turn them on. `root` is then the bare window. */
  unavailable?: string;
}

export type ControlAction =
  /** Does what a click would. Chosen by the action's meaning, never by its position in a list. */
  | { type: 'invoke' }
  | { type: 'toggle' | 'select' | 'scrollIntoView' }
  /** With `keepCaret`, a field does not select its text, which the next key would then replace. */
  | { type: 'focus'; keepCaret?: boolean }
  /** Takes the focus out of a field, as a click elsewhere would, and works nothing else. */
  | { type: 'leave' }
  | { type: 'expand'; expanded: boolean }
  /** With `endsEdit`, a driver for which that is faithful also leaves the field, and gives it the focus again. */
  | { type: 'setText'; text: string; endsEdit?: boolean }
  /** At the caret, in place of any selection, leaving the caret after it. */
  | { type: 'insertText'; text: string }
  | { type: 'setRange'; value: number }
  /** Chooses an option of a combo box or list, as `pickOption` matches it. With `adds`, those that are chosen stay. */
  | { type: 'choose'; option: string; adds?: boolean }
  /** In code points, as a `TextPage` counts. With the same offset twice, it places the caret. */
  | { type: 'selectText'; start: number; end: number }
  /** Selects cells of a spreadsheet by their address, such as "A1:B3". */
  | { type: 'selectCells'; address: string }
  /** In notches; positive is right and down. */
  | { type: 'scroll'; dx: number; dy: number }
  /** Puts the corner of a `DrawnPart`'s view there. */
  | { type: 'scrollTo'; x: number; y: number };

/** Characters are counted in code points. */
export interface TextPage {
  text: string;
  total: number;
  /** The selection, or the caret twice, where the control tells. */
  selection?: [start: number, end: number];
}

export interface Span {
  start: number;
  count: number;
}

/**
 * How one window's controls are read and worked. A driver translates and holds no policy.
 *
 * Every call rejects with `signal.reason` as soon as `signal` aborts, and a hung application delays no call
 * on another. A control that is gone gives `stale_observation`. What a control cannot do gives
 * `unsupported_action` with nothing sent: a driver never falls back to another route by itself.
 */
export interface WindowDriver {
  readonly route: 'semantic' | 'browser';
  /** Set when the route is `browser`. */
  readonly tabs?: Tabs;
  tree(window: WindowInfo, options: TreeOptions, signal: AbortSignal): Promise<Tree>;
  /** The control as it is now, never from a cache. */
  read(window: WindowInfo, id: ControlId, signal: AbortSignal): Promise<Control>;
  /** The control that keys would go to while this window is in front. */
  focused(window: WindowInfo, signal: AbortSignal): Promise<Control | undefined>;
  /** The deepest control at a point of this window, covered or not. */
  controlAt(window: WindowInfo, point: Point, signal: AbortSignal): Promise<Control | undefined>;
  /** A control's exact text. A password field gives `hard_denied`. */
  text(window: WindowInfo, id: ControlId, span: Span, signal: AbortSignal): Promise<TextPage>;
  table(window: WindowInfo, id: ControlId, rows: Span, signal: AbortSignal): Promise<TablePage>;
  /** Looks through every row of a table or list, also those off screen or not yet loaded, for this name. */
  findItem(
    window: WindowInfo,
    id: ControlId,
    name: string,
    signal: AbortSignal,
  ): Promise<Control | undefined>;
  /** A table's cell, in view or not. Without this, only the cells that a tree holds can be named by their place. */
  cellAt?(
    window: WindowInfo,
    id: ControlId,
    place: { row: number; column: number },
    signal: AbortSignal,
  ): Promise<Control | undefined>;
  /** What a table, list or editor has drawn, where the driver can tell more of that than its tree does. */
  drawn?(window: WindowInfo, id: ControlId, withRows: boolean, signal: AbortSignal): Promise<DrawnPart>;
  /** Resolves once the application has taken the action, also when that opens a modal dialog. */
  perform(window: WindowInfo, id: ControlId, action: ControlAction, signal: AbortSignal): Promise<void>;
  /**
   * Runs a menu bar command by its labels, as `pickByLabel` matches them, and leaves no menu open. Gives
   * `unsupported_action` when the menus can be opened only by the pointer.
   */
  menu(window: WindowInfo, path: readonly string[], signal: AbortSignal): Promise<void>;
  /** This window alone, covered or not. It fails rather than return a blank or foreign picture. */
  capture(window: WindowInfo, signal: AbortSignal): Promise<Frame>;
  /**
   * Posts input to the window without the real pointer or focus. Applications may drop it; where the toolkit
   * is known to, this gives `unsupported_action`.
   */
  post(window: WindowInfo, events: readonly InputEvent[], signal: AbortSignal): Promise<void>;
}
