// These functions are sent to the page as text, so each must stand alone.
import type { Span, TextPage } from '../../port/index.ts';

/** Focuses a field, with all of it selected, or with the caret at its end if it had no focus. */
export function prepareField(node: Node, all: boolean): void {
  const field = node as HTMLInputElement;
  const had = (node.getRootNode() as Document).activeElement === node;
  field.focus();
  if (had && !all) return;
  if (field.select) field.select();
  else getSelection()?.selectAllChildren(node);
  if (!all) getSelection()?.modify('move', 'forward', 'documentboundary');
}

export function leaveField(node: Node): void {
  (node as HTMLElement).blur();
}

/** Unless the page has given the focus to something else meanwhile, such as a dialog about the text. */
export function returnToField(node: Node): void {
  if (document.activeElement !== document.body) return;
  const field = node as HTMLElement;
  field.focus({ preventScroll: true });
  if (!field.isContentEditable) return;
  getSelection()?.selectAllChildren(field);
  getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** For fields that take no typing: dates, colours and sliders. False, with no change, if the value does not fit. */
export function assignValue(node: Node, value: string): boolean {
  if (!(node instanceof HTMLInputElement)) return false;
  const trial = Object.assign(document.createElement('input'), { type: node.type, value });
  const isTaken = node.type === 'color' ? trial.value === value.toLowerCase() : !!trial.value || !value;
  if (!isTaken) return false;
  node.focus();
  node.value = value;
  for (const type of ['input', 'change'])
    node.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return true;
}

export function optionsOf(node: Node): { name: string; index: number; selected: boolean }[] | undefined {
  if (!(node instanceof HTMLSelectElement)) return undefined;
  const isOffered = (option: HTMLOptionElement) =>
    !option.matches(':disabled') &&
    [option, option.closest('optgroup')].every((one) => !one || getComputedStyle(one).display !== 'none');
  return [...node.options]
    .filter(isOffered)
    .map(({ label, index, selected }) => ({ name: label, index, selected }));
}

/** `node` is a select, or with no `indexes`, one of its options. True if its list is open. */
export function chooseOptions(node: Node, indexes: number[] | null): boolean {
  const select = (node as Element).closest('select');
  if (!select) return false;
  const wanted = indexes ?? [(node as HTMLOptionElement).index];
  const isOpen = CSS.supports('selector(:open)') && select.matches(':open');
  select.focus();
  const options = [...select.options];
  // The browser announces no choice that changes nothing.
  if (options.every(({ selected, index }) => selected === wanted.includes(index))) return isOpen;
  if (select.multiple) for (const option of options) option.selected = wanted.includes(option.index);
  else select.selectedIndex = wanted[0] ?? -1;
  for (const type of ['input', 'change'])
    select.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return isOpen;
}

/** With `select`, that range of the text is selected first. An editor's paragraphs are one line each. */
export function textOf(node: Node, { start, count }: Span, select?: [number, number]): TextPage {
  const field = node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement ? node : undefined;
  const element = node === document ? document.body : node instanceof HTMLElement ? node : undefined;
  /** Where each piece of an editor's text begins. */
  const starts = new Map<Node, number>();
  let edited = '';
  let isLineOpen = false;
  let owesBreak = false;
  const walk = (part: Node) => {
    const style = part instanceof Element ? getComputedStyle(part) : undefined;
    if (style?.display === 'none') return;
    const isBlock = !!style && !/^(inline|contents)/.test(style.display);
    if (isBlock && isLineOpen) [owesBreak, isLineOpen] = [true, false];
    const isText = part instanceof Text && (!!part.data.trim() || isLineOpen || !part.data.includes('\n'));
    if (isText || part.nodeName === 'BR') {
      if (owesBreak) edited += '\n';
      starts.set(part, edited.length);
      if (isText) edited += part.data.replaceAll('\u00a0', ' ');
      // A break ends its line, and starts another only if something follows.
      [owesBreak, isLineOpen] = [!isText, isText];
    }
    for (const child of part.childNodes) walk(child);
    if (isBlock && isLineOpen) [owesBreak, isLineOpen] = [true, false];
  };
  const isEditor = !field && !!element?.isContentEditable;
  if (isEditor) walk(node);
  const whole = field?.value ?? (isEditor ? edited : (element?.innerText ?? node.textContent ?? ''));
  const characters = [...whole];
  const units = (at: number) => characters.slice(0, at).join('').length;
  const at = (offset: number | null) => [...whole.slice(0, offset ?? whole.length)].length;
  const chosen = getSelection();
  if (select) {
    element?.focus();
    const place = (offset: number): [Node, number] => {
      const [part = node, from = 0] = [...starts].findLast(([, begins]) => begins <= offset) ?? [];
      return [part, part instanceof Text ? Math.min(offset - from, part.length) : 0];
    };
    // A box for a number or an address has no offsets.
    if (field?.selectionStart === null) field.select();
    else if (field) field.setSelectionRange(units(select[0]), units(select[1]));
    else chosen?.setBaseAndExtent(...place(units(select[0])), ...place(units(select[1])));
  }
  const offsetOf = (part: Node, offset: number) => {
    if (part instanceof Text) return (starts.get(part) ?? 0) + offset;
    const range = document.createRange();
    range.setStart(part, offset);
    return [...starts].find(([piece]) => range.comparePoint(piece, 0) >= 0)?.[1] ?? whole.length;
  };
  const range = isEditor && chosen?.rangeCount && node.contains(chosen.anchorNode) && chosen.getRangeAt(0);
  const ends = range
    ? [offsetOf(range.startContainer, range.startOffset), offsetOf(range.endContainer, range.endOffset)]
    : field && [field.selectionStart, field.selectionEnd];
  return {
    text: characters.slice(start, start + count).join(''),
    total: characters.length,
    selection: ends && [at(ends[0] ?? null), at(ends[1] ?? null)],
  };
}
