import {
  DeskhandError,
  flatten,
  type Control,
  type ControlId,
  type Role,
  type WindowInfo,
} from '../../../contract/index.ts';
import { controlLabel, quote } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Actor } from '../../input/actor.ts';
import type { Step } from '../../pipeline/step.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { documentAround, isSheetCell } from '../aim.ts';
import { indentAfter, isCutShort, NOT_READ_BACK, textOf, verifyEntry, type Entry } from './entered-text.ts';
import { editorOver, inEditorOpened, isPainted } from './painted-grid.ts';
import { NOT_FETCHED, pasteText } from './paste.ts';
import type { Verdict } from '../read-back.ts';
import { isOneLineField, type KeysKept, type Run, type TypedText } from './text-runs.ts';
import { keyTarget, selectAll, tryFieldByKeys, typeKeys } from './typing.ts';

export interface TypingOptions {
  replace?: boolean;
  /** Through the clipboard, which is put back afterwards. */
  paste?: boolean;
  /** The characters are key presses, as for a calculator: no control has to take them as text. */
  keystrokes?: boolean;
  /** Real keys go one at a time, this far apart. */
  gapMs?: number;
}

const CATCH_UP_MS = 1000;
const ENTER_SHOWS_MS = 200;
const MAX_KEYS_IN_A_FIELD = 64;
const HARMLESS_KEY = '0';

/** With the focus on one of these, the application has not said what takes the keys. */
const mayHoldText = new Set<Role>(['window', 'dialog', 'pane', 'group', 'custom', 'document', 'edit']);

export function isInGrid(control: Control | undefined): boolean {
  return !!control?.grid || (!!control?.cell && !control.can.includes('text'));
}

/** Enters one text from the keyboard, into each control that the text's own Tabs lead to. */
export class Typist {
  readonly #step: Step;
  readonly #actor: Actor;
  readonly #sender: Sender;
  readonly #holder: WindowInfo;
  readonly #options: TypingOptions & { byInterface: boolean };
  #isUnfetched = false;
  /** The last control that got some of the text. */
  lastField?: Control;

  /** With `byInterface`, a long text may go in all at once, but for its last character. */
  constructor(
    step: Step,
    actor: Actor,
    sender: Sender,
    holder: WindowInfo,
    options: TypingOptions & { byInterface: boolean },
  ) {
    this.#step = step;
    this.#actor = actor;
    this.#sender = sender;
    this.#holder = holder;
    this.#options = options;
  }

  /** Gives the function that reads the text back, which needs the keyboard no longer. */
  async enter(typed: TypedText, kept: KeysKept, aimedAt?: Control): Promise<() => Promise<Verdict>> {
    const step = this.#step;
    const notReadBack = async () =>
      this.#isUnfetched ? { ...NOT_READ_BACK, note: NOT_FETCHED } : NOT_READ_BACK;
    let start = 0;
    let first: { entry: Entry; id: ControlId } | undefined;
    do {
      const focused = await keyTarget(step, this.#holder);
      // Calc's formula bar may claim the focus while a cell has it.
      const grid = [focused, aimedAt].find(isInGrid);
      if (
        start === 0 &&
        this.#options.replace &&
        focused &&
        !isSheetCell(aimedAt) &&
        !this.#options.keystrokes
      )
        requireTextControl(focused);
      if (!focused || grid) {
        typed.requireAllKeys(start, grid ? controlLabel(grid) : 'a window that shows no controls');
        await this.#enterAsKeys(typed.text.slice(start), start === 0, !!grid);
        return notReadBack;
      }
      const run = typed.runAt(start, focused, kept);
      this.lastField = focused;
      const entry = await this.#enterRun(run, { control: focused, holder: this.#holder }, start === 0);
      if (start === 0) first = entry && { entry, id: focused.id };
      // An editor takes Tab as text, so all of it may still be in one field.
      const isOneField = start === 0 || (focused.id === first?.id && !!focused.multiline);
      if (!isOneField) first = undefined;
      if (first && run.end === typed.text.length) {
        const whole = { ...first.entry, text: typed.text.slice(0, start) + run.text };
        if (!run.key) return () => this.#verify(whole);
        if (focused.multiline) return this.#endLines(whole, run.key);
      }
      if (entry && isOneLineField(focused)) await this.#requireNotCutShort(entry, run);
      if (run.key) await this.#keys(run.key);
      start = run.end;
    } while (start < typed.text.length);
    const inShape =
      aimedAt && (await this.#inShapeEntered({ control: aimedAt, holder: this.#holder }, typed.text));
    return inShape ? () => verifyEntry(step, inShape) : notReadBack;
  }

  async #enterAsKeys(text: string, isFirst: boolean, inGrid: boolean): Promise<void> {
    const { replace, paste } = this.#options;
    // In a table, this chord would select every cell.
    if (isFirst && replace && !inGrid) await this.#tap('a', 'ctrl');
    if (!text) return this.#tap(inGrid ? 'delete' : 'backspace');
    const pasted = paste ? text.replace(/\n$/, '') : '';
    if (pasted) await this.#paste(pasted);
    await this.#keys(text.slice(pasted.length));
  }

  async #enterRun(run: Run, placed: Placed, isFirst: boolean): Promise<Entry | undefined> {
    const step = this.#step;
    const { text } = run;
    const { paste, keystrokes } = this.#options;
    const replace = isFirst && this.#options.replace;
    const hasBreaks = /[\t\n]/.test(text);
    const whole = hasBreaks || replace || run.key ? await documentAround(step, placed.control) : undefined;
    const read = {
      control: whole ?? (await editorOver(step, placed)) ?? placed.control,
      holder: placed.holder,
    };
    const held = keystrokes || (!text && !replace && !isFirst) ? undefined : await textOf(step, read);
    const entry = held && { placed: read, before: replace ? { text: '' } : held, text };
    // A word processor starts a paragraph at Enter, and sends nothing.
    const isDocument = !!placed.control.paragraph && (!!whole || !run.breaksInValue);
    const way = paste ? 'paste' : hasBreaks && !isDocument ? this.#wayOfBreaks(placed, text, entry) : 'keys';
    const inBulk = !paste && !(hasBreaks && isDocument) && this.#takesInBulk(placed.control, text);

    if (replace) await selectAll(step, this.#actor, this.#sender, placed);
    if (replace && (!text || way === 'shift+enter')) await this.#tap('backspace');
    if (!text) return entry;
    if (way === 'paste') {
      await tryFieldByKeys(step, this.#sender, placed, text);
      await this.#paste(text);
    } else if (inBulk) await this.#insertInBulk(placed, text);
    else if (way === 'insert') await this.#insertLines(placed, text);
    else if (way === 'shift+enter') await this.#typeLines(placed, text);
    else await this.#keys(text);
    return entry;
  }

  /** How a multi-line field gets line breaks and tabs without Enter, which may send, or Tab, which may leave it. */
  #wayOfBreaks({ control }: Placed, text: string, entry?: Entry): 'insert' | 'paste' | 'shift+enter' {
    if (control.can.includes('text') && !control.insertsByKeys) return 'insert';
    if (this.#step.may('clipboard')) return 'paste';
    if (entry?.before.text.trim() === '' && !text.includes('\t')) return 'shift+enter';
    throw onlyByPaste(control);
  }

  /** Keys would take long, or an editor would indent, complete and pair what they bring. */
  #takesInBulk({ can, insertsByKeys, multiline, maybePassword }: Control, text: string): boolean {
    if (!this.#options.byInterface || !can.includes('text') || insertsByKeys || maybePassword) return false;
    return !!multiline || text.length > MAX_KEYS_IN_A_FIELD;
  }

  /** A real key comes last, so that those who listen for keys hear of the whole text. */
  async #insertInBulk(placed: Placed, text: string): Promise<void> {
    const [last = ''] = /[\p{L}\p{N}.,:;!? ]$/u.exec(text.slice(-2)) ?? [];
    const head = text.slice(0, text.length - last.length);
    if (head && !(await this.#insert(placed, head))) return this.#insertLines(placed, text);
    if (last) return this.#keys(last);
    const length = async () =>
      (await new WindowReader(this.#step).text(placed, { start: 0, count: 0 })).total;
    const before = await length();
    await this.#keys(HARMLESS_KEY);
    const unseen = new DeskhandError('completion_unknown', 'The last key does not show yet.');
    // A full field takes no more, and must then lose nothing.
    if (!(await this.#step.until(CATCH_UP_MS, async () => ((await length()) > before ? undefined : unseen))))
      await this.#tap('backspace');
  }

  async #insert({ control, holder }: Placed, text: string): Promise<boolean> {
    const now = await new WindowReader(this.#step).read(holder, control.id);
    return !!(await this.#actor.tryPerform({ control: now, holder }, { type: 'insertText', text }, 'input'));
  }

  async #insertLines(placed: Placed, text: string): Promise<void> {
    for (const piece of text.split(/([\t\n]+)/)) {
      if (!/[\t\n]/.test(piece)) await this.#keys(piece);
      else if (!(await this.#insert(placed, piece))) throw onlyByPaste(placed.control);
    }
  }

  /** Shift+Enter is tried while the field is still empty, so that no part of the text can be sent by it. */
  async #typeLines(placed: Placed, text: string): Promise<void> {
    const step = this.#step;
    const hasLength = (fits: (length: number) => boolean) =>
      step.until(CATCH_UP_MS, async () =>
        fits((await textOf(step, placed))?.total ?? 0) ? undefined : onlyByPaste(placed.control),
      );
    await hasLength((length) => length <= 1);
    const empty = (await textOf(step, placed))?.total ?? 0;
    await this.#tap('enter', 'shift');
    orThrow(await hasLength((length) => length > empty));
    await this.#tap('backspace');
    for (const [index, line] of text.split('\n').entries()) {
      if (index && (await keyTarget(step, this.#holder))?.id !== placed.control.id)
        throw new DeskhandError('focus_lost', `${controlLabel(placed.control)} lost the keyboard focus.`);
      if (index) await this.#tap('enter', 'shift');
      await this.#keys(line);
    }
  }

  async #verify(entry: Entry): Promise<Verdict> {
    const verdict = await verifyEntry(
      this.#step,
      (await this.#inShapeEntered(entry.placed, entry.text)) ??
        (await inEditorOpened(this.#step, entry)) ??
        entry,
    );
    if (verdict.mismatch?.holds === '' && isPainted(entry.placed.control)) return NOT_READ_BACK;
    return verdict.mismatch && this.#isUnfetched
      ? { ...verdict, note: `${verdict.note} ${NOT_FETCHED}` }
      : verdict;
  }

  /** The first key on a selected shape starts to edit it, and the focus then moves into its paragraphs. */
  async #inShapeEntered(placed: Placed, text: string): Promise<Entry | undefined> {
    const step = this.#step;
    const { role, multiline, holdsParagraphs } = placed.control;
    if ((role !== 'document' && role !== 'group') || multiline || holdsParagraphs) return undefined;
    const focused = await new WindowReader(step).focused(this.#holder);
    const shape =
      focused?.paragraph && (await documentAround(step, focused, await new WindowReader(step).tree()));
    const before =
      shape && step.record.before && flatten(step.record.before).find(({ id }) => id === shape.id);
    if (!shape || !before) return undefined;
    const held = before.children.map(({ value = '' }) => value).join('\n');
    const now = await textOf(step, { control: shape, holder: this.#holder });
    // A placeholder's own words go at the first key.
    const kept = now?.text === text && held !== text ? '' : held;
    return { placed: { control: shape, holder: this.#holder }, before: { text: kept }, text };
  }

  /** The key may add to the text, or send it and leave the field empty. So the text is read back before it. */
  async #endLines(entry: Entry, key: string): Promise<() => Promise<Verdict>> {
    const step = this.#step;
    const before = await this.#verify(entry);
    if (before.mismatch) await this.#requireNotCutShort(entry, { key });
    await this.#keys(key);
    if (before.evidence !== 'read back') return () => Promise.resolve(before);
    const ended = { ...entry, text: entry.text + key };
    let after = await verifyEntry(step, ended, ENTER_SHOWS_MS);
    if (after.mismatch && key === '\n' && (await this.#undoIndent(ended)))
      after = await verifyEntry(step, ended);
    const note = `The text arrived. What ${keyName(key)} then did could not be read back.`;
    return async () => (after.evidence === 'read back' ? after : { evidence: 'not read back', note });
  }

  /** An editor indents the line that Enter starts, but the text says what that line holds. */
  async #undoIndent(entry: Entry): Promise<boolean> {
    const indent = indentAfter(entry, (await textOf(this.#step, entry.placed))?.text ?? '');
    if (!indent) return false;
    for (let left = indent.length; left > 0; left--) await this.#tap('left', 'shift');
    await this.#tap('backspace');
    return true;
  }

  /** What a full field has cut short must not be sent by the Enter that follows, or left behind by a Tab. */
  async #requireNotCutShort(entry: Entry, { key }: { key?: string }): Promise<void> {
    const step = this.#step;
    const { control } = entry.placed;
    const cut = await step.until(CATCH_UP_MS, async () => {
      // A code's boxes pass the focus on as they fill.
      if ((await new WindowReader(step).focused(this.#holder))?.id !== control.id) return undefined;
      const now = (await textOf(step, entry.placed))?.text ?? '';
      if (!isCutShort(entry, now)) return undefined;
      const holds = step.may('see') ? ` It now holds ${quote(now)}.` : '';
      const withheld = key ? `, so ${keyName(key)} was not pressed` : '';
      return new DeskhandError(
        'input_failed',
        `${controlLabel(control)} took only the start of the text${withheld}.${holds}`,
        { hint: 'Pass a value that fits the field.' },
      );
    });
    orThrow(cut);
  }

  async #paste(text: string): Promise<void> {
    this.#isUnfetched = !(await pasteText(this.#step, this.#actor, this.#sender, this.#holder, text));
  }

  async #keys(text: string): Promise<void> {
    if (text && this.#isUnfetched)
      throw new DeskhandError('completion_unknown', `${NOT_FETCHED} The keys after it were not pressed.`);
    return typeKeys(this.#step, this.#actor, this.#sender, this.#holder, text, this.#options.gapMs);
  }

  #tap(key: string, ...modifiers: ('ctrl' | 'shift')[]): Promise<void> {
    return this.#sender.send(tap({ modifiers, key }));
  }
}

/** Elsewhere, Ctrl+A and the text would be shortcuts. */
export function requireTextControl(control: Control): void {
  const { role, can, cell, multiline } = control;
  if (
    isOneLineField(control) ||
    multiline ||
    can.includes('text') ||
    (cell && !can.length) ||
    control.selectedCells ||
    mayHoldText.has(role)
  )
    return;
  throw new DeskhandError('invalid_target', `${controlLabel(control)} has no text to replace.`, {
    hint: 'Name a field, or a cell, as the target.',
  });
}

function keyName(key: string): string {
  return key === '\t' ? 'Tab' : 'Enter';
}

function onlyByPaste(control: Control): DeskhandError {
  return new DeskhandError(
    'permission_denied',
    `${controlLabel(control)} takes line breaks and tabs as text only by a paste; as keys they could send it.`,
    { hint: 'Ask for the "clipboard" ability, or use press for the keys.' },
  );
}
