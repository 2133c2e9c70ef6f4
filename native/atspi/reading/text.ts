import {
  DeskhandError,
  VALUE_PREVIEW_LENGTH,
  type Control,
  type Span,
  type TextPage,
} from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { untilIdle } from '../objects/idle.ts';
import type { NativeRole } from '../objects/vocabulary.ts';
import { editorText, EMBEDDED, isBrowser } from './pages.ts';

/** In the toolkit's own offsets. A password field, or a control with no text, has only its role. */
interface Measures {
  role: NativeRole;
  total?: number;
  selection?: [number, number];
}

/** Qt counts in UTF-16 units, the others in code points. */
function countsUnits(node: Accessible): boolean {
  return node.app.toolkit === 'qt';
}

function between(node: Accessible, start: number, end: number): Promise<string> {
  return end > start ? node.ask('Text', 'GetText', 'ii', start, end) : Promise.resolve('');
}

async function wholeText(node: Accessible): Promise<string> {
  // To some versions of GTK 4, -1 is not the end.
  if (node.app.toolkit === 'gtk4') return between(node, 0, await lengthOf(node));
  return node.ask('Text', 'GetText', 'ii', 0, -1);
}

export function lengthOf(node: Accessible): Promise<number> {
  return node.get('Text', 'CharacterCount');
}

/** The caller has made sure that it is no password field. */
export async function preview(node: Accessible, total: number): Promise<Pick<Control, 'value' | 'valueCut'>> {
  const enough = VALUE_PREVIEW_LENGTH * (countsUnits(node) ? 2 : 1) + 1;
  const points = [...(await between(node, 0, Math.min(total, enough)))];
  const value = points.slice(0, VALUE_PREVIEW_LENGTH).join('');
  return points.length > VALUE_PREVIEW_LENGTH ? { value, valueCut: true } : { value };
}

/** In the toolkit's own offsets. */
async function selectionOf(node: Accessible): Promise<[number, number] | undefined> {
  const [count, caret = -1] = await Promise.all([
    node.ask<number>('Text', 'GetNSelections').catch(ifUnanswered),
    node.get<number>('Text', 'CaretOffset').catch(ifUnanswered),
  ]);
  const [start, end] = count
    ? await node.call<[number, number]>('Text', 'GetSelection', 'i', 0)
    : [caret, caret];
  return start < 0 ? undefined : [Math.min(start, end), Math.max(start, end)];
}

/** A word processor's document, or a shape on a slide, has no text of its own. Its children are the paragraphs that are in view. */
async function paragraphsOf(node: Accessible): Promise<string[]> {
  const texts = (await node.children()).map(async (child) =>
    /^(paragraph|heading)$/.test(await child.role()) ? [await wholeText(child)] : [],
  );
  return (await Promise.all(texts)).flat();
}

/** A field's length and selection are not asked for if it is known to be a password field. */
async function measure(node: Accessible): Promise<Measures> {
  const known = await node.stableFacts();
  const hasText = known.interfaces.includes('Text');
  const sizeUp = () => Promise.all([lengthOf(node), selectionOf(node)]);
  const [role, sized] = await Promise.all([
    node.role(),
    hasText && known.role !== 'password text' ? sizeUp() : undefined,
  ]);
  if (!hasText || role === 'password text') return { role };
  const [total, selection] = sized ?? (await sizeUp());
  return { role, total, selection };
}

export async function readText(node: Accessible, { start, count }: Span): Promise<TextPage> {
  const { role, total, selection } = await measure(node);
  if (role === 'password text') throw new DeskhandError('hard_denied', 'A password field is never read.');
  const page = (text: string) => {
    const points = [...text];
    return { text: points.slice(start, start + count).join(''), total: points.length };
  };
  if (total === undefined) {
    const paragraphs = role === 'document text' || role === 'panel' ? await paragraphsOf(node) : [];
    return page(paragraphs.length || role === 'document text' ? paragraphs.join('\n') : await node.name());
  }
  if (isBrowser(node) && (await wholeText(node)).includes(EMBEDDED)) {
    const whole = await editorText(node);
    return { ...page(whole.text), selection: whole.selection };
  }
  if (!countsUnits(node))
    return { text: await between(node, start, Math.min(start + count, total)), total, selection };
  const all = await between(node, 0, total);
  const toPoints = (offset: number) => [...all.slice(0, offset)].length;
  return { ...page(all), selection: selection && [toPoints(selection[0]), toPoints(selection[1])] };
}

/** GTK selects all of an entry's text as it takes the focus. */
export async function focusKeepingCaret(node: Accessible): Promise<boolean> {
  const before = await selectionOf(node);
  if (!(await node.act('Component', 'GrabFocus'))) return false;
  const [start, end] = before ?? [];
  if (start === undefined || String(await selectionOf(node)) === String(before)) return true;
  await (start === end
    ? node.act('Text', 'SetCaretOffset', 'i', start)
    : node.act('Text', 'SetSelection', 'iii', 0, start, end));
  return true;
}

export async function setText(node: Accessible, text: string): Promise<boolean> {
  const done = await node.act('EditableText', 'SetTextContents', 's', text);
  if (done) await untilIdle(node);
  return done;
}

export async function insertText(node: Accessible, text: string, isEmpty: boolean): Promise<boolean> {
  const [before, selection] = isEmpty ? [0] : await Promise.all([lengthOf(node), selectionOf(node)]);
  const [start, end] = selection ?? [before, before];
  if (end > start && !(await node.act('EditableText', 'DeleteText', 'ii', start, end))) return false;
  const size = countsUnits(node) ? text.length : Buffer.byteLength(text);
  if (!(await node.act('EditableText', 'InsertText', 'isi', start, text, size))) return end > start;
  await untilIdle(node);
  const measures = await measure(node).catch(ifUnanswered);
  if (measures?.total === undefined) return true;
  // The application may have taken less than all of it, or more.
  const caret = end + measures.total - before;
  if (!measures.selection?.every((offset) => offset === caret))
    await node.act('Text', 'SetCaretOffset', 'i', caret);
  return true;
}

export async function selectText(node: Accessible, start: number, end: number): Promise<boolean> {
  // An editor's offsets count its paragraphs, and not their text.
  if (isBrowser(node) && (await wholeText(node)).includes(EMBEDDED)) return false;
  const points = countsUnits(node) ? [...(await wholeText(node))] : undefined;
  const [from, to] = [start, end].map((offset) => points?.slice(0, offset).join('').length ?? offset);
  const hasSelection = !!(await node.ask<number>('Text', 'GetNSelections').catch(ifUnanswered));
  if (hasSelection && from !== to) return node.act('Text', 'SetSelection', 'iii', 0, from, to);
  if (hasSelection) await node.act('Text', 'RemoveSelection', 'i', 0);
  if (from === to) return node.act('Text', 'SetCaretOffset', 'i', from);
  return node.act('Text', 'AddSelection', 'ii', from, to);
}
