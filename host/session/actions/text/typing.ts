import { DeskhandError, type Control, type WindowInfo } from '../../../../native/port/index.ts';
import { controlLabel } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import { WindowReader, requireNoPassword } from '../../reading/window-reader.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Actor } from '../../input/actor.ts';
import type { Step } from '../../pipeline/step.ts';
import type { Located } from '../../targets/targets.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { isSheetCell, pointOf, pointToClick } from '../aim.ts';
import { clickAt } from '../click.ts';
import { textOf } from './entered-text.ts';

/** About this much of the application's time is ever queued, so that Stop is not kept waiting. */
const CHUNK_MS = 40;
const MAX_CHUNK_KEYS = 32;
const FOCUS_TIMEOUT_MS = 1000;
/** Tab nearly always moves the focus, and Enter seldom does. */
const FOCUS_FOLLOWS_MS = { tab: 500, enter: 100 };

/** The control that keys would reach now. Fails if it is one that they must not. */
export async function keyTarget(step: Step, holder: WindowInfo): Promise<Control | undefined> {
  const control = await new WindowReader(step).focused(holder);
  requireNoPassword(control);
  return control;
}

/** Tries one of the text's characters in a field that may be a password field, and takes it out again. */
export async function tryField(
  step: Step,
  { control, holder }: Placed,
  text: string,
  enter: (character: string) => Promise<unknown>,
  erase: () => Promise<unknown>,
): Promise<void> {
  const [first] = /[\p{L}\p{N}]/u.exec(text) ?? /[^\t\n]/u.exec(text) ?? [];
  if (!control.maybePassword || !first || /^[\t\n]/.test(text)) return;
  await enter(first);
  const now = await new WindowReader(step).read(holder, control.id);
  if (!now.maybePassword) await erase();
  requireNoPassword({ ...now, password: isMasking(now, first) });
}

/** Whether a field that was empty shows a mark in place of the character that it has been given. */
export function isMasking({ password, value = '' }: Control, entered: string): boolean {
  return !!password || (/^[\p{L}\p{N}]$/u.test(entered) && /^[\p{P}\p{S}]$/u.test(value));
}

export function tryFieldByKeys(step: Step, sender: Sender, placed: Placed, text: string): Promise<void> {
  const enter = (character: string) => sender.send([{ type: 'text', text: character }]);
  return tryField(step, placed, text, enter, () => sender.send(tap({ modifiers: [], key: 'backspace' })));
}

/**
 * Sends a Tab or Enter, and waits for the focus to follow. Qt and Chromium report the move some time after they
 * have taken the key, and the next key must not be cleared by a look at the control before a password field.
 */
export async function sendFocusKey(
  step: Step,
  holder: WindowInfo,
  before: Control | undefined,
  key: keyof typeof FOCUS_FOLLOWS_MS,
  send: () => Promise<void>,
): Promise<void> {
  if (!before || (before.multiline && key === 'enter')) return send();
  const reader = new WindowReader(step);
  // Where Tab is text, the text growing is the answer.
  const length = async () =>
    before.multiline ? (await reader.text({ control: before, holder }, { start: 0, count: 0 })).total : 0;
  const lengthBefore = await length().catch(() => undefined);
  await send();
  const unmoved = new DeskhandError('completion_unknown', 'The focus has not moved yet.');
  await step
    .until(FOCUS_FOLLOWS_MS[key], async () =>
      (await reader.focused(holder))?.id === before.id && (await length()) === lengthBefore
        ? unmoved
        : undefined,
    )
    // The key may have closed the window. Anything worse fails the check before the next key.
    .catch(() => step.progress.check());
}

/** Puts the keyboard focus on a target, by the accessibility layer or else by a click. */
export async function focusTarget(step: Step, actor: Actor, sender: Sender, located: Located): Promise<void> {
  const { control, holder, point } = located;
  if (!control || point) return clickAt(sender, located, await pointOf(step, actor, located));
  if (control.window !== undefined) return;
  const reader = new WindowReader(step);
  const unfocused = async () => {
    const [now, focused] = await Promise.all([reader.read(holder, control.id), reader.focused(holder)]);
    // A composite control, such as a combo box or table, passes the focus to a part of itself.
    const inner = focused?.bounds && now.bounds && within(focused.bounds, now.bounds);
    if (now.focused || inner) return undefined;
    return new DeskhandError('focus_lost', `${controlLabel(control)} did not take the keyboard focus.`);
  };
  if (!(await unfocused())) return;
  const byClick = !(await actor.tryPerform({ control, holder }, { type: 'focus', keepCaret: true }, 'input'));
  if (byClick) {
    // A click would press anything but a text field.
    if (control.role !== 'edit' && control.role !== 'document' && !isSheetCell(control))
      orThrow(await unfocused());
    await clickAt(sender, located, await pointToClick(step, actor, sender, located));
  }
  orThrow(await step.until(FOCUS_TIMEOUT_MS, unfocused));
  if (!byClick || control.role !== 'edit' || !control.value) return;
  // Soon after another it counts as a double click, and selects a word that the next key would replace.
  const [start, end] = (await textOf(step, { control, holder }))?.selection ?? [];
  if (start !== end) await sender.send(tap({ modifiers: [], key: 'right' }));
}

function within(inner: NonNullable<Control['bounds']>, outer: NonNullable<Control['bounds']>): boolean {
  const right = inner.x + inner.width <= outer.x + outer.width;
  return (
    inner.x >= outer.x && inner.y >= outer.y && right && inner.y + inner.height <= outer.y + outer.height
  );
}

/** Types by real keys, in chunks sized to the application's pace. A Tab or Enter goes alone: it may move the focus, or run what was typed. */
export async function typeKeys(
  step: Step,
  actor: Actor,
  sender: Sender,
  holder: WindowInfo,
  text: string,
  gapMs = 0,
): Promise<void> {
  const characters = [...text];
  let size = 1;
  let sent = 0;
  try {
    while (sent < characters.length) {
      const chunk = characters.slice(sent, sent + size);
      const focusKey = chunk.findIndex((character) => character === '\t' || character === '\n');
      if (focusKey >= 0) chunk.length = Math.max(1, focusKey);
      const focused = await keyTarget(step, holder);
      if (focused) actor.requireNotDenied(holder, focused);
      if (focused) await tryFieldByKeys(step, sender, { control: focused, holder }, chunk.join(''));
      const began = performance.now();
      const send = () => sender.send([{ type: 'text', text: chunk.join('') }]);
      if (focusKey === 0)
        await sendFocusKey(step, holder, focused, chunk[0] === '\t' ? 'tab' : 'enter', send);
      else await send();
      const keysInTime = Math.floor((CHUNK_MS * chunk.length) / Math.max(performance.now() - began, 1));
      size = Math.max(1, Math.min(keysInTime, size * 4, MAX_CHUNK_KEYS));
      sent += chunk.length;
      if (!gapMs) continue;
      size = 1;
      await sender.hold(gapMs);
    }
  } catch (error) {
    if (sent) step.progress.log(`typing ended after ${sent} of ${characters.length} characters`);
    throw error;
  }
}
