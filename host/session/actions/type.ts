import { DeskhandError, hasCode, type Route, type TextPage } from '../../contract/index.ts';
import { controlLabel, quote } from '../../text.ts';
import { aimAt, runAction, type Acted, type ActionRequest, type Outcome } from '../action.ts';
import { tap } from '../chord.ts';
import { Eyes, requireNoPassword } from '../eyes.ts';
import { Hands } from '../hands.ts';
import type { Call } from '../session.ts';
import type { Step } from '../step.ts';
import type { Located } from '../targets.ts';
import type { Placed } from '../window-tree.ts';
import { abilitiesFor, documentAround, isSheetCell, keyboardHolder, prefersSemantic } from './aim.ts';
import { readBack } from './read-back.ts';
import { focusTarget, keyTarget, tryField, tryFieldByKeys, typeKeys } from './typing.ts';

export interface TypeRequest extends ActionRequest {
  text: string;
  replace?: boolean;
  /** Through the clipboard, which is put back afterwards. */
  paste?: boolean;
  /** The characters are key presses, as for a calculator: no control has to take them as text. */
  keystrokes?: boolean;
  /** Real keys go one at a time, this far apart. */
  gapMs?: number;
}

export const MAX_TEXT_LENGTH = 100_000;
const WHOLE_TEXT = { start: 0, count: 10 * MAX_TEXT_LENGTH };
const PASTE_WAIT_MS = 300;
/** A change elsewhere in the window would not show that a text arrived whole. */
const NOT_READ_BACK = { evidence: 'not read back', note: 'The text could not be read back.' } as const;

export function type(call: Call, request: TypeRequest): Promise<Outcome> {
  return runAction(call, request, {
    verb: 'type',
    anyOf: request.paste ? ['input'] : abilitiesFor(request.route),
    perform: (step, located) => enterText(step, located, request),
  });
}

export async function enterText(
  step: Step,
  target: Located | undefined,
  request: TypeRequest,
): Promise<Acted> {
  const text = typeable(request.text);
  const { replace = false, paste = false } = request;
  if (!text && !replace) throw new DeskhandError('invalid_request', 'There is no text to type.');
  const holder = target?.holder ?? keyboardHolder(step);
  const located = target ?? { holder, control: await new Eyes(step).focused(holder) };
  const { control } = located;
  if (!target) aimAt(step, located);
  requireNoPassword(control);
  if (control?.readOnly && control.role === 'edit' && !located.point && !request.keystrokes) {
    throw new DeskhandError('target_unavailable', `${controlLabel(control)} is read-only.`);
  }
  const hands = new Hands(step, {
    action: `Type into ${step.record.target || 'the window'}`,
    located,
    text,
    onlyIfInFront: request.onlyIfInFront,
  });
  const movesFocus = /[\t\n]/.test(text) && !control?.multiline;

  if (
    control?.can.includes('text') &&
    !paste &&
    // A paragraph's text interface neither starts another paragraph nor replaces a selection beyond itself.
    (target || control.nativeRole !== 'paragraph') &&
    !movesFocus &&
    !located.point &&
    prefersSemantic(step, request.route)
  ) {
    const placed = { control, holder };
    const setText = (trial = '') => hands.tryPerform(placed, { type: 'setText', text: trial });
    await tryField(step, placed, text, setText, setText);
    const isEmpty = control.value === '' && !control.maybePassword;
    const before = replace || isEmpty ? { text: '', total: 0 } : await textOf(step, placed);
    const route = await hands.tryPerform(placed, { type: replace ? 'setText' : 'insertText', text });
    if (route) return { route, ...(await verify(step, placed, before, text, replace)) };
  }

  if (paste) await step.need('clipboard');
  let typedInto: { placed: Placed; before?: TextPage } | undefined;
  const route: Route = await hands.input(holder, request.route ?? 'auto', async (sender) => {
    if (target) await focusTarget(step, hands, sender, target);
    const focused = await keyTarget(step, holder);
    // Calc's formula bar may claim the focus while a cell has it.
    const inTable = !!focused?.grid || isSheetCell(focused) || isSheetCell(control);
    if (focused && !inTable && !movesFocus && !request.keystrokes) {
      const whole = text.includes('\n') || replace ? documentAround(step, focused) : undefined;
      const placed = { control: whole ?? focused, holder };
      typedInto = { placed, before: await textOf(step, placed) };
    }
    // In a table, this chord would select every cell.
    if (replace && !inTable) await sender.send(tap({ modifiers: ['ctrl'], key: 'a' }));
    if (!text) return sender.send(tap({ modifiers: [], key: inTable ? 'delete' : 'backspace' }));
    if (!paste) return typeKeys(step, hands, sender, holder, text, request.gapMs);
    if (focused) await tryFieldByKeys(step, sender, { control: focused, holder }, text);
    const restore = await hands.change('clipboard', (signal) =>
      step.desk.desktop.clipboard.lend(text, signal),
    );
    try {
      await sender.send(tap({ modifiers: ['ctrl'], key: 'v' }));
      // The application fetches the text some time after the key; with nothing to read back, it gets a moment.
      if (typedInto?.before) await verify(step, typedInto.placed, typedInto.before, text, replace);
      else await sender.hold(PASTE_WAIT_MS);
    } finally {
      await restore();
    }
  });
  if (typedInto?.before)
    return { route, ...(await verify(step, typedInto.placed, typedInto.before, text, replace)) };
  return { route, ...NOT_READ_BACK };
}

/** One kind of line break, and no control characters: as keys they would be shortcuts. */
function typeable(text: string): string {
  const plain = text.replace(/\r\n?/g, '\n');
  const [bad] = /[^\P{Cc}\t\n]|\p{Cs}/u.exec(plain) ?? [];
  if (bad === undefined) return plain;
  const code = bad.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  throw new DeskhandError(
    'invalid_request',
    `The text holds U+${code}, which is not a character that can be typed.`,
    {
      hint: 'Use press for keys.',
    },
  );
}

async function textOf(step: Step, placed: Placed): Promise<TextPage | undefined> {
  try {
    return await new Eyes(step).text(placed, WHOLE_TEXT);
  } catch (error) {
    if (hasCode(error, 'unsupported_action')) return undefined;
    throw error;
  }
}

async function verify(
  step: Step,
  placed: Placed,
  before: TextPage | undefined,
  text: string,
  replace: boolean,
): Promise<Omit<Acted, 'route'>> {
  const verdict = await readBack(step, async () => {
    const now = (await new Eyes(step).text(placed, WHOLE_TEXT)).text;
    const right = replace ? lineFeeds(now) === text : !!before && isInsertion(before, now, text);
    return right ? undefined : `It now holds ${quote(now)}, which is not what typing that should give.`;
  });
  return verdict.evidence === 'changes' ? NOT_READ_BACK : verdict;
}

function lineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** Whether `after` is `before` with exactly `text` put in at one place, or over its selection. */
export function isInsertion(
  before: Pick<TextPage, 'text' | 'selection'>,
  after: string,
  text: string,
): boolean {
  const now = lineFeeds(after);
  const [start = 0, end = 0] = before.selection ?? [];
  if (start !== end) {
    const characters = [...before.text];
    const around = [characters.slice(0, Math.min(start, end)), characters.slice(Math.max(start, end))];
    if (now === around.map((part) => lineFeeds(part.join(''))).join(text)) return true;
  }
  const old = lineFeeds(before.text);
  if (now.length !== old.length + text.length) return false;
  let shared = 0;
  while (shared < old.length && old[shared] === now[shared]) shared++;
  for (let at = now.lastIndexOf(text, shared); at >= 0; at = at ? now.lastIndexOf(text, at - 1) : -1) {
    if (now.endsWith(old.slice(at))) return true;
  }
  return false;
}
