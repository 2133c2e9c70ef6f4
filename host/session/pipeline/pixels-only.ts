import {
  DeskhandError,
  isOnScreen,
  type PixelsOnly,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Chord } from '../../keys/chord.ts';
import type { Step } from './step.ts';

/** What the actions take, as far as a ceiling goes by it. */
interface Asked {
  target?: object;
  count?: number;
  chords?: readonly Chord[];
  holdMs?: number;
  through?: readonly object[];
  action?: string;
}

export const MAX_POPUPS = 8;
export const POPUP_MAX_AGE_MS = 5000;

export const NO_CONTROLS =
  'The grant is for pixels only, so no controls are read. Use an image, or read_text.';

export function pixelsOnlyError(what: string): DeskhandError {
  return new DeskhandError('unsupported_action', `The grant is for pixels only, which rules out ${what}.`, {
    hint: 'Take a picture or read its text, and act on points.',
  });
}

/** Throws if a pixels-only grant does not reach to this step. */
export function requireWithinCeiling(step: Step): void {
  const { pixels, spec } = step;
  if (!pixels) return;
  if (!spec.acting || spec.verb === 'capture_preparation') return;
  const asked: Asked = step.record.arguments;
  const allowed = allowedBy(pixels);
  for (const anyOf of needsOf(step, asked)) {
    if (anyOf.some((name) => allowed.includes(name))) continue;
    throw new DeskhandError('permission_denied', `The pixels-only grant does not allow ${anyOf[0]}.`, {
      hint: `It allows ${allowed.join(', ') || 'no action'}. Only the operator can change that.`,
    });
  }
  requirePopupRules(step, asked);
}

function allowedBy({
  allowed_actions: actions = [],
  window_operations: operations = [],
}: PixelsOnly): string[] {
  return [...actions, ...operations];
}

/** Whether the ceiling lets `window` be brought forward from where it is. */
export function mayActivate({ pixels }: Step, window: WindowInfo): boolean {
  return !pixels || activations(window).some((name) => allowedBy(pixels).includes(name));
}

function activations(window: WindowInfo): string[] {
  return window.state === 'minimized' ? ['restore_activate'] : ['activate', 'restore_activate'];
}

/** For each thing that the step does, the names in a ceiling of which one must be there. */
function needsOf({ spec: { verb }, window }: Step, asked: Asked): string[][] {
  const { target, count = 1, chords = [], holdMs, through = [], action } = asked;
  const click = ['click', 'raw_coordinate_click'];
  // Keys reach a point by a click on it.
  const focus = target ? [click] : [];
  if (verb === 'hover') return [['move']];
  if (verb === 'click') return [count > 1 ? ['double_click'] : click];
  if (verb === 'drag' && through.length > 1) throw pixelsOnlyError('a drag through more than two points');
  if (verb === 'drag' || verb === 'scroll') return [[verb]];
  if (verb === 'type') return [[verb], ...focus];
  if (verb === 'press' && holdMs) return [['game_navigation'], ...focus];
  if (verb === 'press') {
    return [
      ...chords.map(({ modifiers }) => [modifiers.length ? 'keyboard_shortcut' : 'keypress']),
      ...focus,
    ];
  }
  if (verb === 'window' && action === 'activate') return [activations(window)];
  if (verb === 'window' && action === 'minimize') return [[action]];
  if (verb === 'window' && action === 'frame') return [['set_frame']];
  throw pixelsOnlyError(verb === 'window' ? `the window action "${action}"` : verb);
}

function requirePopupRules(step: Step, { target, chords = [], holdMs }: Asked): void {
  const { spec, session, window, family } = step;
  const isKeys = spec.verb === 'type' || spec.verb === 'press';
  const permit = session.observations.permitOn(window.handle);
  const refuse = (code: 'invalid_action' | 'stale_observation', message: string) =>
    new DeskhandError(code, message, {
      hint: 'Take a new snapshot, naming the popups if keys are to reach them.',
    });
  const grabbing = family.filter((member) => member.grabsInput && isOnScreen(member));
  if (!permit) {
    if (isKeys && grabbing.length)
      throw refuse('invalid_action', `Popup ${grabbing[0]?.handle} would take these keys.`);
    return;
  }
  if (permit.spentBy !== step) throw refuse('stale_observation', 'The popup observation has been spent.');
  if (!isKeys || target || holdMs || chords.length > 1 || window.handle !== permit.root) {
    throw refuse(
      'invalid_action',
      'A popup observation allows one unheld key action on the root, and no pointer.',
    );
  }
  if (performance.now() - permit.at > POPUP_MAX_AGE_MS) {
    throw refuse('stale_observation', `The popup observation is more than ${POPUP_MAX_AGE_MS / 1000} s old.`);
  }
  const layout = (popups: readonly (WindowInfo | undefined)[]) =>
    JSON.stringify(popups.map((popup) => popup && isOnScreen(popup) && [popup.process, popup.bounds]));
  const now = permit.popups.map(({ handle }) => family.find((member) => member.handle === handle));
  if (
    layout(now) !== layout(permit.popups) ||
    grabbing.some(({ handle }) => !permit.family.includes(handle))
  ) {
    throw refuse('stale_observation', 'The popups have changed since they were observed.');
  }
}

/** The windows that a popup observation names, from the root's inventory as it is now. */
export function choosePopups(
  { pixels, window, family }: Step,
  handles: readonly WindowHandle[],
): WindowInfo[] {
  if (!pixels?.allow_native_capture_popup_keyboard) {
    throw new DeskhandError('unsupported_action', 'The grant does not allow popup observations.', {
      hint: 'They need a pixels-only rule with allow_native_capture_popup_keyboard.',
    });
  }
  const inventory = family.filter((member) => member.handle !== window.handle && isOnScreen(member));
  const refuse = (message: string) =>
    new DeskhandError('invalid_action', message, {
      hint: `Its popups now: ${inventory.map(({ handle }) => handle).join(', ') || 'none'}.`,
    });
  if (!handles.length || handles.length > MAX_POPUPS || new Set(handles).size < handles.length) {
    throw refuse(`Name 1 to ${MAX_POPUPS} popups, each once.`);
  }
  return handles.map((handle) => {
    const popup = inventory.find((member) => member.handle === handle);
    if (!popup) throw refuse(`Window ${handle} is not an open popup of window ${window.handle}.`);
    return popup;
  });
}
