import { centre, type Control, type ControlNode, type WindowInfo } from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';
import type { Refs } from './refs.ts';
import type { WindowTree } from './window-tree.ts';
import { controlShown, pictureMatchLabel, type PictureMatch } from './picture-match.ts';

const UNLISTED = 'its items are not in the tree: find with text, or read_text, reads them from the picture';

/** A control's states and value, as they follow its name and ref. */
export function stateText(control: Control): string {
  const { checked, expanded, grid, range, value } = control;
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
  const shownValue =
    value && value !== control.name ? `: ${quote(control.valueCut ? `${value}…` : value, 201)}` : '';
  return states.map((state) => (state ? ` [${state}]` : '')).join('') + shownValue;
}

export function controlLine(control: Control, holder: WindowInfo, refs: Refs, compact = false): string {
  const ref = refs.refOf(control, holder);
  const name = control.name ? ` ${quote(control.name)}` : '';
  // With no name, these are all that tells one control from the next.
  const hint = control.name ? '' : control.help ? ` [help=${quote(control.help, 60)}]` : idHint(control);
  const label = compact ? `${ref} ${control.role}${name}` : `${control.role}${name} [ref=${ref}]`;
  return label + hint + stateText(control);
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
  const [step, bullet] = compact ? [' ', ''] : ['  ', '- '];
  const lines: string[] = [];
  const add = (node: ControlNode, indent: string, place = ''): void => {
    const isDialog = node !== tree.root && node.window !== undefined && node.role === 'dialog';
    const line = controlLine(node, tree.holderOf(node), refs, compact);
    lines.push(`${indent}${bullet}${line}${place}${isDialog ? ` [window=${node.window}]` : ''}`);
    node.children.forEach((child, index) => {
      const [before, after] = [node.children[index - 1], node.children[index + 1]];
      if (saysNothing(child, [node, before, after]) || isEmptyCell(child, before)) return;
      const skipped =
        before && child.cell?.row === before.cell?.row && isEmptyCell(before, node.children[index - 2]);
      const column = skipped ? ` [column=${(child.cell?.column ?? 0) + 1}]` : '';
      add(child, indent + step, column + labelAfter(child, after));
    });
    if (node.unlisted) lines.push(`${indent}${step}${bullet}(${UNLISTED})`);
    if (node.omitted)
      lines.push(`${indent}${step}${bullet}(${node.omitted} more not shown: use find, read_text or scroll)`);
  };
  add(top, '');
  return lines;
}

/**
 * A GTK grid lists its children backwards, so a nameless field seems to belong to the label of the next row.
 * The order stays, since `:nth` counts in it.
 */
function labelAfter({ name, bounds, can }: ControlNode, next: ControlNode | undefined): string {
  if (name || !bounds || !can.length || next?.role !== 'text' || !next.name || !next.bounds) return '';
  const { x, y } = centre(next.bounds);
  const isLeftOfIt = x < bounds.x && y >= bounds.y && y < bounds.y + bounds.height;
  return isLeftOfIt ? ` [label=${quote(next.name, 60)}]` : '';
}

/** The first cell of a row always shows, so that the row has a ref. */
function isEmptyCell(node: ControlNode, before: ControlNode | undefined): boolean {
  const inRow = !!node.cell && node.cell.row === before?.cell?.row;
  return inRow && !node.name && !node.children.length && !node.can.includes('toggle') && !stateText(node);
}

/** An empty label, or one that only repeats the name of the control that it is in or stands beside. */
function saysNothing(node: ControlNode, labelled: (ControlNode | undefined)[]): boolean {
  if (node.children.length || node.can.length || (node.value && node.value !== node.name)) return false;
  // A sheet's empty cell has only its address, by which a selector finds it.
  if (node.cell && node.value === '' && !node.focused) return true;
  if (node.role !== 'text' && node.role !== 'image') return false;
  return !node.name.trim() || labelled.some((other) => other?.name === node.name && other.role !== node.role);
}

/** As many of `lines` as fit in `maxBytes`; always at least one. */
export function linesWithin(lines: readonly string[], maxBytes: number): string[] {
  let bytes = 0;
  const tooMany = lines.findIndex((line) => (bytes += Buffer.byteLength(line) + 1) > maxBytes);
  return lines.slice(0, tooMany < 0 ? undefined : Math.max(1, tooMany));
}
