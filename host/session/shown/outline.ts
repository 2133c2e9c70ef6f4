import {
  flatten,
  isPageControl,
  type Control,
  type ControlNode,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { quote, word } from '../../base/text.ts';
import {
  browsersOwn,
  holdsOneRow,
  itemLine,
  optionsText,
  rowAround,
  rowFrom,
  rowLine,
} from './page-lines.ts';
import { inReadingOrder, withLandmarksFirst } from './reading-order.ts';
import type { Refs } from './refs.ts';
import type { WindowTree } from './window-tree.ts';
import { controlShown, pictureMatchLabel, type PictureMatch } from './picture-match.ts';

const holders = new Set([
  'dialog',
  'menu bar',
  'document',
  'table',
  'tree',
  'data grid',
  'tab',
  'status bar',
  'group',
]);
const MAX_RUN = 12;
const MAX_ROWS_FOUND = 20;
/** Such as "X:". */
const MAX_TERSE_LABEL = 3;
const UNLISTED = 'its items are not in the tree: find with text, or read_text, reads them from the picture';

/** A control's states and value, as they follow its name and ref. */
export function stateText(control: Control): string {
  const { checked, expanded, grid, range, valueShown: value = control.value } = control;
  const states = [
    control.focused && 'focused',
    !control.enabled && 'disabled',
    checked !== undefined &&
      (checked === 'mixed' ? 'mixed' : checked ? 'checked' : control.role !== 'button' && 'unchecked'),
    control.selected && 'selected',
    expanded !== undefined && (expanded ? 'expanded' : control.role === 'tree item' && 'collapsed'),
    control.multiple && 'multiple',
    control.selectedCells?.includes(':') && `selected=${control.selectedCells}`,
    control.password && 'password',
    control.inputType && `type=${control.inputType}`,
    control.readOnly && control.role === 'edit' && 'readonly',
    control.offscreen && 'offscreen',
    grid && `rows=${grid.rows}`,
    range && control.role !== 'scroll bar' && `range=${range.min}..${range.max}`,
  ];
  // A drop-down that goes by its label may have its chosen option only as its name.
  const shown = value ?? (control.label && control.name);
  const shownValue =
    shown && shown !== (control.label ?? control.name)
      ? `: ${quote(control.valueCut ? `${shown}…` : shown, 201)}`
      : '';
  return marksOf(states) + shownValue;
}

export function controlLine(control: Control, holder: WindowInfo, refs: Refs, compact = false): string {
  const ref = refs.refOf(control, holder);
  const known = control.label ?? control.sentence ?? control.name;
  const name = known ? ` ${quote(known)}` : '';
  // With no name, these are all that tells one control from the next.
  const hint =
    known && (known.length > MAX_TERSE_LABEL || !control.label)
      ? ''
      : control.help
        ? ` [help=${quote(control.help, 60)}]`
        : idHint(control);
  const label = compact ? `${ref} ${control.role}${name}` : `${control.role}${name} [ref=${ref}]`;
  return label + hint + kindText(control) + stateText(control);
}

/** What a page says of a control beyond its role. */
function kindText({ id, role, can, level, opens }: Control): string {
  const isClickable = isPageControl(id) && (role === 'group' || role === 'image') && can.includes('invoke');
  const marks = [level && `level=${level}`, opens && `opens=${word(opens)}`, isClickable && 'clickable'];
  return marksOf(marks);
}

function marksOf(marks: readonly (string | number | boolean | undefined)[]): string {
  let text = '';
  for (const mark of marks) if (mark) text += ` [${mark}]`;
  return text;
}

export function rowLabel(texts: readonly string[]): string {
  return texts
    .slice(0, 3)
    .map((text) => quote(text, 40))
    .join(', ');
}

/** The ref of the control that it is a picture of, or else one of its own. */
export function refOfPictureMatch(pictureMatch: PictureMatch, refs: Refs): string {
  const control = controlShown(pictureMatch);
  return control ? refs.refOf(control, pictureMatch.holder) : refs.refOfPictureMatch(pictureMatch);
}

export function pictureMatchLine(pictureMatch: PictureMatch, refs: Refs): string {
  const control = controlShown(pictureMatch);
  const label = pictureMatchLabel(pictureMatch);
  const score = pictureMatch.match ? ` [score=${pictureMatch.match.score.toFixed(2)}]` : '';
  if (!control) return `${label} [ref=${refs.refOfPictureMatch(pictureMatch)}]${score}`;
  const shown = control.name === pictureMatch.text ? '' : ` shows ${label}`;
  return `${controlLine(control, pictureMatch.holder, refs)}${shown}${score}`;
}

function idHint({ automationId }: Control): string {
  return automationId ? ` [id=${quote(automationId, 60)}]` : '';
}

/** `top` and all below it, one control a line. `compact` says the same with less punctuation. */
export function outline(top: ControlNode, tree: WindowTree, refs: Refs, compact = false): string[] {
  return outlineUpTo(Infinity, top, tree, refs, compact).map(worded);
}

/** A line, or the way to word it when it is asked for. */
export type Line = string | (() => string);

export const worded = (line: Line): string => (typeof line === 'string' ? line : line());

/** Like `outline`. Past `maxBytes`, only the controls that hold others are worded yet: few agents read further. */
export function outlineUpTo(
  maxBytes: number,
  top: ControlNode,
  tree: WindowTree,
  refs: Refs,
  compact: boolean,
): Line[] {
  const [step, bullet] = compact ? [' ', ''] : ['  ', '- '];
  const lines: Line[] = [];
  let room = maxBytes;
  const put = (line: () => string, mayWait = true) => {
    const text = room < 0 && mayWait ? line : line();
    if (typeof text === 'string') room -= text.length;
    lines.push(text);
  };
  const needsAddress = linksAlike(top);
  const lineOf = (node: ControlNode) => {
    const address = node.address && needsAddress.has(node.name) ? ` [to=${quote(node.address, 80)}]` : '';
    return controlLine(node, tree.holderOf(node), refs, compact) + address + optionsText(node);
  };
  const add = (node: ControlNode, indent: string, place = '', inPage = isPageControl(top.id)): void => {
    const isDialog = node !== tree.root && node.window !== undefined && node.role === 'dialog';
    const inner = node.children.length && isPageControl(node.id) ? partsOf(node) : [];
    if (holdsOneRow(node, inner)) {
      return put(() => `${indent}${bullet}${itemLine(node, { lineOf, partsOf })}`);
    }
    const handle = isDialog ? ` [window=${node.window}]` : '';
    put(() => `${indent}${bullet}${lineOf(node)}${place}${handle}`, !holders.has(node.role));
    if (!node.children.length && !node.unlisted && !node.omitted) return;
    // A document's own order is that of its text.
    const keepsOrder = inPage || node.role === 'document';
    const parts =
      node.role === 'scroll bar' || optionsText(node) ? [] : isPageControl(node.id) ? inner : node.children;
    const own = new Set(browsersOwn(node));
    const whole = parts.filter((child) => !child.inSentence && !child.labels && !own.has(child));
    const children = keepsOrder ? whole : withLandmarksFirst(inReadingOrder(whole));
    let rowEnd = 0;
    for (const { index, child, folded } of withRunsFolded(children)) {
      const row = rowFrom(children, index);
      if (row) put(() => `${indent}${step}${bullet}${rowLine(row, { lineOf, partsOf })}`);
      if (row) rowEnd = index + row.length;
      if (index < rowEnd) continue;
      const [before, after] = [children[index - 1], children[index + 1]];
      if (saysNothing(child, [node, before, after]) || isEmptyCell(child, before)) continue;
      const skipped =
        before && child.cell?.row === before.cell?.row && isEmptyCell(before, children[index - 2]);
      const column = skipped ? ` [column=${(child.cell?.column ?? 0) + 1}]` : '';
      add(child, indent + step, column, keepsOrder);
      if (folded)
        lines.push(`${indent}${step}${bullet}(${folded} more like it: find by selector lists them)`);
    }
    const ownRefs = [...own].map((child) => refs.refOf(child, tree.holderOf(child))).join(', ');
    if (own.size) lines.push(`${indent}${step}${bullet}(the browser's own controls: snapshot ${ownRefs})`);
    if (node.unlisted) lines.push(`${indent}${step}${bullet}(${UNLISTED})`);
    if (node.omitted)
      lines.push(`${indent}${step}${bullet}(${node.omitted} more not shown: use find, read_text or scroll)`);
  };
  // A row that has come is told whole.
  const row = top === tree.root ? undefined : rowAround(top, tree.root);
  if (row?.[0] === top) return [bullet + rowLine(row, { lineOf, partsOf })];
  add(top, '');
  return lines;
}

/** The rows that the first few of some controls that were found are in. Their buttons are what is wanted next. */
export function rowLinesOf(controls: readonly Control[], tree: WindowTree, refs: Refs): Map<Control, string> {
  const lineOf = (node: ControlNode) => controlLine(node, tree.holderOf(node), refs);
  const told = new Set<ControlNode[]>();
  const rows = new Map<Control, string>();
  for (const control of controls.slice(0, MAX_ROWS_FOUND)) {
    const node = tree.find(control.id)?.control;
    const row = node && rowAround(node, tree.root);
    if (!row || told.has(row)) continue;
    told.add(row);
    rows.set(control, rowLine(row, { lineOf, partsOf }));
  }
  return rows;
}

/** The children of a page's control that have something to say. */
function partsOf(node: ControlNode): ControlNode[] {
  return node.children
    .filter((child) => !child.inSentence && !child.labels)
    .filter((child, index, all) => !saysNothing(child, [node, all[index - 1], all[index + 1]]));
}

/** The names that do not tell where a link leads: none, or one that links to several places share. */
function linksAlike(top: ControlNode): Set<string> {
  const firstAddresses = new Map<string, string>();
  const alike = new Set(['']);
  for (const { name, address } of flatten(top)) {
    if (!address) continue;
    if ((firstAddresses.get(name) ?? address) !== address) alike.add(name);
    firstAddresses.set(name, address);
  }
  return alike;
}

/** Of a long run of controls that nothing tells apart, such as a palette's swatches, the first stands for all. */
function withRunsFolded(siblings: readonly ControlNode[]) {
  const isBlank = (node: ControlNode) =>
    !(node.name || node.help || node.automationId || node.address || node.cell || node.children.length) &&
    !node.can.some((can) => can === 'text' || can === 'toggle') &&
    !stateText(node);
  const shown: { index: number; child: ControlNode; folded: number }[] = [];
  let run = 0;
  siblings.forEach((child, index) => {
    const before = siblings[index - 1];
    run = before?.role === child.role && isBlank(before) && isBlank(child) ? run + 1 : 0;
    if (run === MAX_RUN) shown.length -= MAX_RUN - 1;
    const first = run >= MAX_RUN ? shown.at(-1) : undefined;
    if (first) first.folded = run;
    else shown.push({ index, child, folded: 0 });
  });
  return shown;
}

/** The first cell of a row always shows, so that the row has a ref. */
function isEmptyCell(node: ControlNode, before: ControlNode | undefined): boolean {
  const inRow = !!node.cell && node.cell.row === before?.cell?.row;
  return inRow && !node.name && !node.children.length && !node.can.includes('toggle') && !stateText(node);
}

/** An empty label, or one that only repeats the name of the control that it is in or stands beside. */
function saysNothing(node: ControlNode, labelled: (ControlNode | undefined)[]): boolean {
  if (node.role === 'separator' && !node.name && !node.can.includes('focus') && !node.children.length)
    return true;
  if (node.children.length || node.can.length || (node.value && node.value !== node.name)) return false;
  // A sheet's empty cell has only its address, by which a selector finds it.
  if (node.cell && node.value === '' && !node.focused) return true;
  if (node.role === 'status bar' && isPageControl(node.id)) return !node.name;
  if (node.role !== 'text' && node.role !== 'image') return false;
  const text = node.sentence ?? node.name;
  return !text.trim() || labelled.some((other) => other?.name === text && other.role !== node.role);
}

/** As many of `lines` as fit in `maxBytes`; always at least one. */
export function linesWithin(lines: readonly string[], maxBytes: number): string[] {
  let bytes = 0;
  const tooMany = lines.findIndex((line) => (bytes += Buffer.byteLength(line) + 1) > maxBytes);
  return lines.slice(0, tooMany < 0 ? undefined : Math.max(1, tooMany));
}
