import { DeskhandError, type Control, type Role } from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';

/** A `literal` part may ask for Tab and Enter. A `value` is data: nothing in it is ever a key. */
export interface TextPart {
  kind: 'literal' | 'value';
  text: string;
}

/** What goes into one control as text, and the key that follows it. */
export interface Run {
  text: string;
  /** `text` has a line break or tab that came from a value. */
  breaksInValue: boolean;
  key?: '\t' | '\n';
  /** Where the next run starts. */
  end: number;
}

/** Which of a literal's characters are keys in a multi-line field. */
export interface KeysKept {
  tab: boolean;
  lastLineBreak: boolean;
}

/** With the focus on one of these, the application has not said what takes the keys. */
const showsNoControls = new Set<Role>([
  'window',
  'dialog',
  'pane',
  'group',
  'custom',
  'document',
  'image',
  'data item',
  'data grid',
  'table',
]);

export function isOneLineField({ role, multiline, can, cell }: Control): boolean {
  const isField = role === 'edit' || role === 'spinner' || role === 'combo box' || can.includes('text');
  return isField && !multiline && !cell;
}

export function requireOneLine(control: Control, text: string): void {
  const [found] = /[\t\r\n]/.exec(text) ?? [];
  if (found === undefined) return;
  throw new DeskhandError(
    'invalid_request',
    `${controlLabel(control)} holds one line, and the text has a ${nameOf(found)}.`,
    { hint: `Take it out of the text. To press ${found === '\t' ? 'Tab' : 'Enter'}, use press.` },
  );
}

function nameOf(character: string): string {
  return character === '\t' ? 'tab' : 'line break';
}

/** A text to type, which knows which of its line breaks and tabs may be keys. */
export class TypedText {
  readonly text: string;
  /** The offsets of the line breaks and tabs of its values. */
  readonly #inValues = new Set<number>();
  readonly #asKeystrokes: boolean;

  /** With `asKeystrokes`, every line break and tab of a literal is a key, wherever it goes. */
  constructor(given: string | readonly TextPart[], asKeystrokes = false) {
    const parts: readonly TextPart[] = typeof given === 'string' ? [{ kind: 'literal', text: given }] : given;
    let whole = '';
    for (const { kind, text } of parts) {
      const plain = typeable(text);
      if (kind === 'value')
        for (const { index } of plain.matchAll(/[\t\n]/g)) this.#inValues.add(whole.length + index);
      whole += plain;
    }
    this.text = whole;
    this.#asKeystrokes = asKeystrokes;
  }

  /** The run from `start`, for the control that it goes to. Fails if that can take it neither as text nor as keys. */
  runAt(start: number, control: Control, kept: KeysKept): Run {
    const { text } = this;
    const breaks = /[\t\n]/g;
    breaks.lastIndex = start;
    let breaksInValue = false;
    for (let found = breaks.exec(text); found; found = breaks.exec(text)) {
      const { index } = found;
      const key = found[0] === '\t' ? '\t' : '\n';
      if (this.#isKey(index, control, kept))
        return { text: text.slice(start, index), breaksInValue, key, end: index + 1 };
      if (isOneLineField(control)) requireOneLine(control, key);
      if (!control.multiline) throw onlyAsKey(key, controlLabel(control));
      breaksInValue ||= this.#inValues.has(index);
    }
    return { text: text.slice(start), breaksInValue, end: text.length };
  }

  /** For a grid or a window with no tree, where each line break and tab from `start` on would be a key. */
  requireAllKeys(start: number, where: string): void {
    for (const index of this.#inValues) if (index >= start) throw onlyAsKey(this.text.charAt(index), where);
  }

  #isKey(index: number, control: Control, kept: KeysKept): boolean {
    if (this.#inValues.has(index)) return false;
    if (this.#asKeystrokes) return true;
    const [isTab, isLast] = [this.text[index] === '\t', index === this.text.length - 1];
    if (control.multiline) return isTab ? kept.tab : isLast && kept.lastLineBreak;
    return isTab || isLast || showsNoControls.has(control.role);
  }
}

function onlyAsKey(character: string, where: string): DeskhandError {
  return new DeskhandError(
    'invalid_request',
    `The text has a ${nameOf(character)}, which ${where} would take as a key.`,
    { hint: 'Take it out, or enter the text in a field of several lines. For a key, use press.' },
  );
}

/** One kind of line break, and no control characters: as keys they would be shortcuts. */
function typeable(text: string): string {
  const plain = lineFeeds(text);
  const [bad] = /[^\P{Cc}\t\n]|\p{Cs}/u.exec(plain) ?? [];
  if (bad === undefined) return plain;
  const code = bad.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  throw new DeskhandError(
    'invalid_request',
    `The text holds U+${code}, which is not a character that can be typed.`,
    { hint: 'Use press for keys.' },
  );
}

export function lineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
