import { hasCode, type Control, type TextPage } from '../../../contract/index.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Step } from '../../pipeline/step.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { readBackValue, type Verdict } from '../read-back.ts';
import { isSameValue } from './same-value.ts';
import { lineFeeds } from './text-runs.ts';

export const MAX_TEXT_LENGTH = 100_000;
const WHOLE_TEXT = { start: 0, count: 10 * MAX_TEXT_LENGTH };

/** A change elsewhere in the window would not show that a text arrived whole. */
export const NOT_READ_BACK = { evidence: 'not read back', note: 'The text could not be read back.' } as const;

type Before = Pick<TextPage, 'text' | 'selection'>;

/** A text that goes into a control, and what that held before. A text that is replaced counts as empty. */
export interface Entry {
  placed: Placed;
  before: Before;
  text: string;
}

export async function textOf(step: Step, placed: Placed): Promise<TextPage | undefined> {
  try {
    return await new WindowReader(step).text(placed, WHOLE_TEXT);
  } catch (error) {
    if (hasCode(error, 'unsupported_action')) return undefined;
    throw error;
  }
}

export async function verifyEntry(step: Step, entry: Entry, timeoutMs?: number): Promise<Verdict> {
  let now = '';
  const heldInstead = async () => {
    now = (await new WindowReader(step).text(entry.placed, WHOLE_TEXT)).text;
    return hasArrived(entry, now) || (await fillsNextFields(step, entry, now)) ? undefined : now;
  };
  const verdict = await readBackValue(step, heldInstead, timeoutMs);
  if (verdict.evidence === 'changes') return NOT_READ_BACK;
  // A word processor tells only the paragraphs that are in view.
  if (verdict.mismatch && entry.placed.control.role === 'document') return NOT_READ_BACK;
  if (verdict.mismatch && isCutShort(entry, now)) verdict.mismatch.cutShort = true;
  return verdict;
}

/** As the boxes of a code do, which pass the focus on as they fill. */
async function fillsNextFields(step: Step, entry: Entry, now: string): Promise<boolean> {
  if (entry.placed.control.multiline || !isCutShort(entry, now)) return false;
  const fields = (await new WindowReader(step).tree()).nodes().filter(({ role }) => role === 'edit');
  let held = '';
  for (const { value = '' } of fields.slice(fields.findIndex(({ id }) => id === entry.placed.control.id))) {
    if (value === '' || !entry.text.startsWith((held += value))) return false;
    if (held === entry.text) return true;
  }
  return false;
}

function hasArrived({ placed: { control }, before, text }: Entry, now: string): boolean {
  if (isInsertion(before, now, text)) return true;
  if (control.multiline || control.role === 'document') return false;
  const [head, tail] = aroundSelection(before);
  // An empty mask shows its punctuation, and typing fills it in.
  const wanted = isSameValue('', head + tail, 'text') ? text : head + text + tail;
  return isSameValue(wanted, now, fieldKind(control));
}

export function fieldKind({ role }: Control): 'number' | 'text' {
  return role === 'spinner' || role === 'slider' ? 'number' : 'text';
}

/** Whether the control took the start of the text and no more, as a full field does. */
export function isCutShort(entry: Entry, now: string): boolean {
  const taken = now.length - aroundSelection(entry.before).join('').length;
  const isStart = taken > 0 && taken < entry.text.length;
  return isStart && !hasArrived(entry, now) && isInsertion(entry.before, now, entry.text.slice(0, taken));
}

/** The blanks that follow the text, if they are all that the control holds beyond what it should. */
export function indentAfter({ before, text }: Entry, now: string): string | undefined {
  const [head, tail] = aroundSelection(before);
  const whole = lineFeeds(now);
  const extra = whole.slice(head.length + text.length, whole.length - tail.length);
  return /^[ \t]+$/.test(extra) && whole === head + text + extra + tail ? extra : undefined;
}

function aroundSelection({ text, selection }: Before): [head: string, tail: string] {
  const characters = [...text];
  const [start, end] = selection ?? [characters.length, characters.length];
  const part = (from: number, to?: number) => lineFeeds(characters.slice(from, to).join(''));
  return [part(0, Math.min(start, end)), part(Math.max(start, end))];
}

/** Whether `after` is `before` with exactly `text` put in at one place, or over its selection. */
export function isInsertion(before: Before, after: string, text: string): boolean {
  const now = lineFeeds(after);
  if (now === aroundSelection(before).join(text)) return true;
  const old = lineFeeds(before.text);
  if (now.length !== old.length + text.length) return false;
  let shared = 0;
  while (shared < old.length && old[shared] === now[shared]) shared++;
  for (let at = now.lastIndexOf(text, shared); at >= 0; at = at ? now.lastIndexOf(text, at - 1) : -1) {
    if (now.endsWith(old.slice(at))) return true;
  }
  return false;
}
