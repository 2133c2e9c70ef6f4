// What Chromium and Firefox tell of a page in ways of their own.
import { VALUE_PREVIEW_LENGTH, type Control, type TextPage } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import type { StableFacts } from '../objects/application.ts';
import type { States } from '../objects/vocabulary.ts';
import { readDateBox } from './date-box.ts';

/** Stands for a child in its parent's text. */
export const EMBEDDED = '\uFFFC';
/** A noncharacter, which no text has. */
const SELECTION_MARK = '\uFDD0';
const MAX_DEPTH = 12;
const MAX_LABEL = 2000;

export function isBrowser({ app }: Accessible): boolean {
  return app.toolkit === 'chromium' || app.toolkit === 'firefox';
}

const ownText = (node: Accessible) => node.ask<string>('Text', 'GetText', 'ii', 0, -1);

/** To Firefox a box with no size of its own does not show, though its content does. Pages hang popups under such. */
export async function mayHoldPopup(node: Accessible, states: States): Promise<boolean> {
  if (node.app.toolkit !== 'firefox' || !states.has('visible')) return false;
  const facts = await node.stableFacts(states);
  if (facts.role !== 'section') return false;
  facts.attributes ??= await node.ask<Record<string, string>>('Accessible', 'GetAttributes');
  return facts.attributes.display === 'contents' || !(await node.extents());
}

/** An editor's text, with that of its paragraphs in their places, one line each. */
export async function editorText(node: Accessible): Promise<Pick<TextPage, 'text' | 'selection'>> {
  const points = [...(await markedText(node, 0))];
  const [first, last] = [points.indexOf(SELECTION_MARK), points.lastIndexOf(SELECTION_MARK)];
  const unmarked = (end?: number) => points.slice(0, end).filter((point) => point !== SELECTION_MARK);
  return {
    text: unmarked().join(''),
    selection: first < 0 ? undefined : [unmarked(first).length, unmarked(last).length],
  };
}

/** Each object tells only of the part of the selection that is in its own text. */
async function ownMarkedText(node: Accessible): Promise<string> {
  const [text, count] = await Promise.all([
    ownText(node),
    node.ask<number>('Text', 'GetNSelections').catch(ifUnanswered),
  ]);
  const [start = 0, end = 0] = count ? await node.call<[number, number]>('Text', 'GetSelection', 'i', 0) : [];
  const points = [...text];
  const selected = points.slice(start, end);
  if (selected.every((point) => point === EMBEDDED)) return text;
  return [...points.slice(0, start), SELECTION_MARK, ...selected, SELECTION_MARK, ...points.slice(end)].join(
    '',
  );
}

async function markedText(node: Accessible, depth: number): Promise<string> {
  const own = await ownMarkedText(node);
  if (!own.includes(EMBEDDED) || depth === MAX_DEPTH) return depth ? own.replace(/\n$/, '') : own;
  const read = async (child: Accessible) => {
    const role = await child.role();
    // Chromium lists the runs of text too, which are in the parent's text already.
    if (node.app.toolkit === 'chromium' && role === 'static') return [];
    const text = (await markedText(child, depth + 1).catch(ifUnanswered)) ?? '';
    return [{ text, isBlock: /^(paragraph|section|heading|list|list item|block quote)$/.test(role) }];
  };
  const parts = (await Promise.all((await node.children()).map(read))).flat();
  const lines: string[] = [];
  let line = '';
  own.split(EMBEDDED).forEach((between, index) => {
    const { text = '', isBlock = false } = parts[index] ?? {};
    line += between + (isBlock ? '' : text);
    if (!isBlock) return;
    lines.push(...(line ? [line] : []), text);
    line = '';
  });
  return [...lines, ...(line ? [line] : [])].join('\n');
}

/** Firefox has no objects for runs of text, so a block that has words of its own is a text. */
async function asLabel(node: Accessible, { role, name }: Control): Promise<Partial<Control>> {
  if (role !== 'group' && (name || (role !== 'text' && role !== 'list item'))) return {};
  const words = (await ownText(node)).replaceAll(EMBEDDED, ' ').replace(/\s+/g, ' ').trim();
  return words && (!name || name === words)
    ? { name: words.slice(0, MAX_LABEL), role: role === 'group' ? 'text' : role }
    : {};
}

/** What is to be said otherwise of a browser's control, once all else is known of it. */
export async function refineInBrowser(
  node: Accessible,
  control: Control,
  stableFacts: StableFacts,
  states: States,
): Promise<Partial<Control>> {
  const name = control.name.trim();
  return {
    name,
    // Chromium calls a field that is only read-only disabled.
    enabled: control.enabled || (states.has('readOnly') && states.has('focusable')),
    // A grid that selects whole rows says so of the row alone.
    selected: control.nativeRole === 'table cell' ? control.selected || undefined : control.selected,
    ...(await byKind(node, { ...control, name }, stableFacts, states)),
  };
}

async function byKind(
  node: Accessible,
  control: Control,
  { attributes = {}, interfaces }: StableFacts,
  states: States,
): Promise<Partial<Control>> {
  const { 'text-input-type': inputType = '', 'xml-roles': ariaRole } = attributes;
  if (/^(date|time|datetime-local|month|week)$/.test(inputType) && control.nativeRole !== 'entry')
    return readDateBox(node, inputType);
  if (
    control.role === 'combo box' &&
    attributes.tag &&
    attributes.tag !== 'select' &&
    (ariaRole === 'combobox' || states.has('editable'))
  ) {
    // Firefox puts the open list into the text of its field.
    const read = async () => (attributes.tag === 'input' ? ownText(node) : (await editorText(node)).text);
    const value = interfaces.includes('Text') ? (await read()).replace(/[\u200b\uFFFC]/g, '') : '';
    return { drawsOwnList: true, takesSearch: states.has('editable') && !states.has('readOnly'), value };
  }
  if (inputType === 'search') return { inputType, dropsTextWhenLeft: true };
  if (ariaRole === 'switch') return { role: 'check box', nativeRole: 'switch', releasesItself: undefined };
  // One that a page draws itself hears only its keys.
  if (ariaRole === 'slider' && attributes.tag !== 'input')
    return { can: control.can.filter((can) => can !== 'range') };
  if (ariaRole === 'grid' || ariaRole === 'treegrid') return { role: 'data grid' };
  // A row keeps its object when the grid is sorted, so this is not remembered.
  if (ariaRole === 'row') {
    const { rowindex } = await node.ask<Record<string, string>>('Accessible', 'GetAttributes');
    return { rowNumber: Number(rowindex) || undefined };
  }
  if (!interfaces.includes('Text') || control.password) return {};
  if (control.multiline && control.value?.includes(EMBEDDED)) {
    const points = [...(await editorText(node)).text];
    const valueCut = points.length > VALUE_PREVIEW_LENGTH || undefined;
    return { value: points.slice(0, VALUE_PREVIEW_LENGTH).join(''), valueCut };
  }
  return node.app.toolkit === 'firefox' ? asLabel(node, control) : {};
}
