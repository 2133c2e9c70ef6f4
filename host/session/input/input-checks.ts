import { ownerChain } from '../../authority/grant.ts';
import { DeskhandError, isBrowser, isOnScreen, type Point, type WindowInfo } from '../../contract/index.ts';
import { word } from '../../base/text.ts';
import type { Step } from '../pipeline/step.ts';
import { dialogLabel } from '../reading/titles.ts';

/** The window that takes the keyboard for `holder`: a popup never does so itself. */
export function keyboardWindow(step: Step, holder: WindowInfo): WindowInfo {
  return ownerChain(holder, step.all).find((member) => member.kind !== 'popup') ?? holder;
}

/** Names another window, with its title only where the grant lets the agent see it. */
function describeOther(step: Step, other: WindowInfo | undefined): string {
  if (!other) return 'something that is not a window';
  const own = step.family.some((member) => member.handle === other.handle);
  if (!own) return word(other.process.app);
  if (other.kind !== 'dialog') return `its own ${other.kind === 'popup' ? 'popup' : 'window'}`;
  return `its own ${dialogLabel(step.session, other, step.all)}`;
}

/** Why keys would not reach `window` now, if they would not. */
export function notInFront(step: Step, window: WindowInfo): DeskhandError | undefined {
  const active = step.all.find((other) => other.active);
  const menu = foreignMenu(step, window);
  if (!menu && active && isOnScreen(active) && keyboardWindow(step, active).handle === window.handle) {
    return undefined;
  }
  const holder = menu ? `a menu of ${word(menu.process.app)}` : describeOther(step, active);
  return new DeskhandError(
    'focus_lost',
    `Window ${window.handle} is not in front: ${holder} has the keyboard.`,
    {
      hint: 'Look at the window before you go on.',
    },
  );
}

/** An open menu that is not `window`'s own. It takes all input, whatever is in front. */
export function foreignMenu(step: Step, window: WindowInfo): WindowInfo | undefined {
  const isOwn = (menu: WindowInfo) =>
    menu.owner === undefined
      ? menu.process.pid === window.process.pid
      : ownerChain(menu, step.all).some((owner) => owner.handle === window.handle);
  return step.all.find((other) => other.grabsInput && isOnScreen(other) && !isOwn(other));
}

/**
 * Why a click at `point` would not reach `holder`, if it would not. Without a `holder`, any window in which
 * the session may use the pointer will do.
 */
export async function notUnderPoint(
  step: Step,
  point: Point,
  holder?: WindowInfo,
): Promise<DeskhandError | undefined> {
  const handle = await step.desktop.native.windows.at(point, step.progress.signal);
  const under = step.all.find((other) => other.handle === handle);
  if (under && (holder ? under.handle === holder.handle : mayPointAt(step, under))) return undefined;
  const where = `${point.x},${point.y}`;
  if (!holder) {
    return new DeskhandError('invalid_target', `The pointer would leave the granted windows at ${where}.`, {
      hint: 'A drag must stay inside them.',
    });
  }
  return new DeskhandError(
    'target_covered',
    `The point ${where} is covered by ${describeOther(step, under)}.`,
    {
      hint: 'Close or move what is over it, or work the control by its ref.',
    },
  );
}

function mayPointAt({ session, all, family }: Step, window: WindowInfo): boolean {
  // What another application dropped there could be a file, which a page gets only by an approved upload.
  if (isBrowser(window.process.app) && !family.includes(window)) return false;
  return session.permissions.mayPointAt(window, all);
}
