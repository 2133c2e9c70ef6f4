import type { Rect } from './geometry.ts';
import type { WindowHandle } from './windows.ts';

/** The one vocabulary onto which UIA, AT-SPI and ARIA are mapped. */
// prettier-ignore
export const roles = [
  'app bar', 'button', 'calendar', 'check box', 'combo box', 'custom', 'data grid', 'data item', 'dialog',
  'document', 'edit', 'group', 'header', 'header item', 'hyperlink', 'image', 'list', 'list item', 'menu',
  'menu bar', 'menu item', 'pane', 'progress bar', 'radio button', 'scroll bar', 'semantic zoom',
  'separator', 'slider', 'spinner', 'split button', 'status bar', 'tab', 'tab item', 'table', 'text',
  'thumb', 'title bar', 'tool bar', 'tool tip', 'tree', 'tree item', 'window',
] as const;

export type Role = (typeof roles)[number];

/** Opaque, and the same for as long as the control lives. */
export type ControlId = string;

/** What a control lets the accessibility layer do to it. */
export type Capability = 'invoke' | 'toggle' | 'select' | 'expand' | 'text' | 'range' | 'scroll' | 'focus';

/** A tree carries this much of a control's text; `WindowDriver.text` gives the rest. */
export const VALUE_PREVIEW_LENGTH = 200;

/** What a person does to a control in one go, by the name of the tool that stands for it. */
export type PlainAction = 'click' | 'type' | 'set_value';

/** What is odd about a control. A driver knows that by the toolkit, so that the host never has to. */
export interface ControlTraits {
  /**
   * The actions that the driver's `perform` does so that the application cannot tell them from a person's. The twin
   * test decides that. Every other action takes the pointer and keys.
   */
  faithful?: readonly PlainAction[];
  /** An empty field that will show whether it is a password field only once it holds a character. */
  maybePassword?: boolean;
  /** Its text can be set whole, but only keys add to it at the caret. */
  insertsByKeys?: boolean;
  /** A search box or an address bar, which may drop its text when the focus leaves it. */
  dropsTextWhenLeft?: boolean;
  /** A field that does not tell whether it has suggestions, and shows them only a moment after the last key. */
  suggestsLate?: boolean;
  /** A field of several lines, out of which Ctrl+Tab moves the focus. */
  leftByControlTab?: boolean;
  /** A drop-down that `choose` opens for a moment, in which its list takes the keyboard. */
  opensToChoose?: boolean;
  /** Its application may bring the window to the front at any action, and so take the person's keys. */
  takesKeyboard?: boolean;
  /** A drop-down of a page's own making. Its options exist only while it is open, and may have no role. */
  drawsOwnList?: boolean;
  /** Such a drop-down offers the options that fit what is typed into it. */
  takesSearch?: boolean;
  /** It says that it offers suggestions for what is typed, which may take a moment. */
  suggests?: boolean;
  /** Its application tells of its changes only now and then, or when a hit test reaches it. */
  toldLate?: boolean;
  /** It draws items of which it tells accessibility nothing. */
  unlisted?: boolean;
  /** A file dialog, or the part of a dialog that is one. */
  choosesFile?: boolean;
  /** A toggle button that its application may release a moment after each press. */
  releasesItself?: boolean;
  /** One paragraph of a word processor's document. Its text ends with it, and Enter starts the next one. */
  paragraph?: boolean;
  /** A word processor's document, whose children are its paragraphs. */
  holdsParagraphs?: boolean;
}

export interface DatePart {
  id: ControlId;
  unit: 'year' | 'month' | 'week' | 'day' | 'hour' | 'minute' | 'second' | 'period';
}

export interface Control extends ControlTraits {
  id: ControlId;
  role: Role;
  /** The toolkit's own, perhaps localized, word for the role. */
  nativeRole: string;
  name: string;
  automationId?: string;
  className?: string;
  help?: string;
  /** A heading's, from 1. */
  level?: number;
  /** Where a link leads, as its page wrote that. */
  address?: string;
  /** What a button says that it opens, such as "menu". */
  opens?: string;
  /** A page's text that goes on from another in the same sentence, and what stands between them. */
  continues?: { id: ControlId; gap: '' | ' ' };
  /** The same for the controls of one row or card of a page. */
  inRow?: number;
  /** The host sets these: the whole sentence on its first piece, and a mark on the others. */
  sentence?: string;
  inSentence?: boolean;
  /** The host sets these too: on a nameless field the text beside it, and on that text the field. */
  label?: string;
  labels?: ControlId;
  /** Text, number or chosen option, cut at `VALUE_PREVIEW_LENGTH`. Never read from a password field. */
  value?: string;
  valueCut?: boolean;
  /** A number as the control writes it, with its places and its unit. */
  valueShown?: string;
  range?: { min: number; max: number };
  /** Absent when the control has no place on the screen. */
  bounds?: Rect;
  /** The part of `bounds` that is in view, where that is not all of it. */
  shown?: Rect;
  enabled: boolean;
  focused: boolean;
  offscreen: boolean;
  /**
   * The application has hidden it, or something around it. A closed menu, another tab, a row off screen and a
   * minimised window are only `offscreen`.
   */
  hidden?: boolean;
  /** The name of a modal dialog that is drawn inside its window, and over it. */
  behindDialog?: string;
  password?: boolean;
  readOnly?: boolean;
  /** A page's field that is not for plain text, as HTML names it: `date`, `time`, `color`, `search`… */
  inputType?: string;
  /** The boxes in which a date or time is typed, one after another. Its `value` is then written as in ISO 8601. */
  parts?: readonly DatePart[];
  /** Takes line breaks and tabs as text. */
  multiline?: boolean;
  /** These three are absent where the control has no such state. */
  checked?: boolean | 'mixed';
  selected?: boolean;
  expanded?: boolean;
  /** A list that takes several. Absent where it does not tell. */
  multiple?: boolean;
  /** How many of such a list's rows are selected, in view or not. */
  selectedCount?: number;
  /** A spreadsheet's selected cells, such as "A1:B3". */
  selectedCells?: string;
  can: Capability[];
  /** Set on a node that is itself a top-level window, dialog or popup. */
  window?: WindowHandle;
  /** A table's or list's full size, of which a tree may hold only the rows on screen. */
  grid?: { rows: number; columns: number };
  /** A row's place from 1, header rows included, in a page's grid that draws only some of its rows. */
  rowNumber?: number;
  /** A cell's or row's place in its table, from 0. */
  cell?: { row: number; column: number };
}

export interface ControlNode extends Control {
  children: ControlNode[];
  /** How many children were not read: rows off screen, or those past a limit. */
  omitted?: number;
  /** The empty or nearly empty wrappers that a view has folded away. An application may paint in them. */
  blanks?: { box: Rect; role: Role }[];
}

/** `raw` is all that the toolkit reports; `control` folds its wrappers; `content` also its decoration. */
export type View = 'control' | 'content' | 'raw';

/** `root` and all below it, in depth-first pre-order. */
export function flatten(root: ControlNode): ControlNode[] {
  const nodes: ControlNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if (node.children.length) for (const child of node.children.toReversed()) pending.push(child);
  }
  return nodes;
}
