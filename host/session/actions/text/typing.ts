import { DeskhandError, flatten, type Control, type WindowInfo } from '../../../../native/port/index.ts';
import { controlLabel } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import { WindowReader, requireNoPassword } from '../../reading/window-reader.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Actor } from '../../input/actor.ts';
import type { Step } from '../../pipeline/step.ts';
import type { Located } from '../../targets/targets.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { clickOn, isSheetCell } from '../aim.ts';
import { isOneLineField } from './text-runs.ts';
import { gridAround } from './painted-grid.ts';
import { textOf } from './entered-text.ts';

/** About this much of the application's time is ever queued, so that Stop is not kept waiting. */
const CHUNK_MS = 40;
const MAX_CHUNK_KEYS = 32;
const KEYS_SENT_ALONE = 32;
const KEY_SHOWS_MS = 100;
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
  if (!control || point) return clickOn(step, actor, sender, located);
  if (control.window !== undefined) return;
  const grid = gridAround(step, control);
  if (grid?.children.some(({ focused }) => focused)) return;
  if (grid) return focusTarget(step, actor, sender, { control: grid, holder });
  const reader = new WindowReader(step);
  const unfocused = async () => {
    const [now, focused] = await Promise.all([reader.read(holder, control.id), reader.focused(holder)]);
    // A composite control, such as a combo box or table, passes the focus to a part of itself.
    const inner = focused?.bounds && now.bounds && within(focused.bounds, now.bounds);
    if (now.focused || inner) return undefined;
    return new DeskhandError('focus_lost', `${controlLabel(control)} did not take the keyboard focus.`);
  };
  if (!(await unfocused())) return;
  if (control.offscreen) await actor.tryPerform({ control, holder }, { type: 'scrollIntoView' }, 'input');
  const byClick = !(await actor.tryPerform({ control, holder }, { type: 'focus', keepCaret: true }, 'input'));
  if (byClick) {
    // A click would press anything but a text field.
    if (!['edit', 'document', 'spinner'].includes(control.role) && !isSheetCell(control))
      orThrow(await unfocused());
    await clickOn(step, actor, sender, located);
  }
  orThrow(await step.until(FOCUS_TIMEOUT_MS, unfocused));
  if (!byClick || control.role !== 'edit' || !control.value) return;
  // Soon after another it counts as a double click, and selects a word that the next key would replace.
  const [start, end] = (await textOf(step, { control, holder }))?.selection ?? [];
  if (start !== end) await sender.send(tap({ modifiers: [], key: 'right' }));
}

/** Windows' classic fields have no Ctrl+A, and an application or a key theme may have another use for it. */
export async function selectAll(step: Step, actor: Actor, sender: Sender, field: Placed): Promise<void> {
  const { control } = field;
  await sender.send(tap({ modifiers: ['ctrl'], key: 'a' }));
  if (control.paragraph || !(control.multiline || isOneLineField(control))) return;
  const { total = 0, selection: [start, end] = [0, total] } = (await textOf(step, field)) ?? {};
  // A spin box leaves out its unit, and an editor its last line break.
  if (end - start === total || (end > start && (control.multiline || control.role === 'spinner'))) return;
  if (
    !control.multiline &&
    (await actor.tryPerform(field, { type: 'selectText', start: 0, end: total }, 'input'))
  )
    return;
  const modifiers = control.multiline ? (['ctrl'] as const) : [];
  await sender.send([
    ...tap({ modifiers: [...modifiers], key: 'home' }),
    ...tap({ modifiers: [...modifiers, 'shift'], key: 'end' }),
  ]);
}

export function within(
  inner: NonNullable<Control['bounds']>,
  outer: NonNullable<Control['bounds']>,
): boolean {
  const right = inner.x + inner.width <= outer.x + outer.width;
  return (
    inner.x >= outer.x && inner.y >= outer.y && right && inner.y + inner.height <= outer.y + outer.height
  );
}

/**
 * Types by real keys, in chunks sized to the application's pace. A Tab or Enter goes alone: it may move the focus, or run
 * what was typed. So do the first keys in a one-line field, which may pass the focus on as it fills, and all of them in
 * a window that has a password field.
 */
export async function typeKeys(
  step: Step,
  actor: Actor,
  sender: Sender,
  holder: WindowInfo,
  text: string,
  gapMs = 0,
): Promise<void> {
  const characters = [...text];
  const tree = step.foundIn ?? step.record.before;
  const nearPassword = !tree || flatten(tree).some(({ password }) => password);
  let size = 1;
  let sent = 0;
  let last: Control | undefined;
  try {
    while (sent < characters.length) {
      const focused = await (last && nearPassword
        ? keyTargetAfter(step, holder, last)
        : keyTarget(step, holder));
      const goesAlone = !!focused && isOneLineField(focused) && (nearPassword || sent < KEYS_SENT_ALONE);
      const chunk = characters.slice(sent, sent + (goesAlone ? 1 : size));
      const focusKey = chunk.findIndex((character) => character === '\t' || character === '\n');
      if (focusKey >= 0) chunk.length = Math.max(1, focusKey);
      if (focused) actor.requireNotDenied(holder, focused);
      // A letter or digit that goes alone is its own trial, and may pass the focus on.
      const isTrial = goesAlone && focused.maybePassword && /[\p{L}\p{N}]/u.test(chunk.join(''));
      if (focused && !isTrial)
        await tryFieldByKeys(step, sender, { control: focused, holder }, chunk.join(''));
      const began = performance.now();
      const send = () => sender.send([{ type: 'text', text: chunk.join('') }]);
      if (focusKey === 0)
        await sendFocusKey(step, holder, focused, chunk[0] === '\t' ? 'tab' : 'enter', send);
      else await send();
      if (isTrial) await requireUnmasked(step, sender, { control: focused, holder }, chunk.join(''));
      const keysInTime = Math.floor((CHUNK_MS * chunk.length) / Math.max(performance.now() - began, 1));
      size = Math.max(1, Math.min(keysInTime, size * 4, MAX_CHUNK_KEYS));
      sent += chunk.length;
      last = goesAlone && focusKey < 0 ? focused : undefined;
      if (!gapMs) continue;
      size = 1;
      await sender.hold(gapMs);
    }
  } catch (error) {
    if (sent) step.progress.log(`typing ended after ${sent} of ${characters.length} characters`);
    throw error;
  }
}

async function requireUnmasked(step: Step, sender: Sender, { control, holder }: Placed, entered: string) {
  const now = await new WindowReader(step).read(holder, control.id);
  if (!isMasking(now, entered)) return;
  await sender.send(tap({ modifiers: [], key: 'backspace' }));
  requireNoPassword({ ...now, password: true });
}

/** Like `keyTarget`, once the field shows the last key: a browser tells of that, and of the focus, some time later. */
async function keyTargetAfter(step: Step, holder: WindowInfo, before: Control): Promise<Control | undefined> {
  const { desktop, progress } = step;
  const { pid } = holder.process;
  const since = desktop.revision(pid);
  const now = await keyTarget(step, holder);
  if (now?.id !== before.id || now.value !== before.value || now.valueCut || now.range) return now;
  await desktop.changeAfter(progress, pid, since, KEY_SHOWS_MS);
  return keyTarget(step, holder);
}
