import type { Control, Frame, Rect, WindowInfo } from '../../contract/index.ts';
import { black, paint } from '../../image/picture.ts';
import type { Shot } from '../../recording/camera.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import type { Timed } from './readings.ts';

/** A window of the lesson at one moment, with its dialogs and popups. It stays in memory unless a step needs it. */
export interface Sight extends Timed {
  top: WindowInfo;
  family: readonly WindowInfo[];
  tree: WindowTree;
  frame?: Frame;
  /** Where other windows lay over it, then or a moment before. */
  covers: readonly Rect[];
}

/** The control that had the keyboard at one moment. Its `value` is whole. */
export interface Glance extends Timed {
  focus: Control;
}

export function passwordFieldsIn({ tree }: Sight) {
  return tree.nodes().filter(({ password, offscreen }) => password && !offscreen);
}

/** Whether one of its windows tells nothing of its controls. */
export function isBlind({ tree }: Sight, { handle }: WindowInfo): boolean {
  const own = tree.nodes().find(({ window }) => window === handle);
  if (tree.unavailable && own === tree.root) return true;
  return !!own && own.children.every(({ window, role }) => window !== undefined || role === 'title bar');
}

/** Its picture as it may be stored. An application that has just come to the front may not have repainted yet. */
export function shotOf(sight: Sight): Shot {
  const { frame, top: window, covers, from } = sight;
  if (!frame) return { missing: 'The window could not be captured.' };
  const hidden = [
    ...covers.map((rect) => ({ rect, reason: 'another window was in front' })),
    ...passwordFieldsIn(sight).flatMap(({ bounds }) =>
      bounds ? { rect: bounds, reason: 'a password field' } : [],
    ),
  ];
  const pixels = Buffer.from(frame.pixels);
  for (const { rect } of hidden) paint(pixels, frame.source, { ...rect, source: rect, pixels: black(rect) });
  const redactions = [...frame.redactions, ...hidden];
  return { frame: { ...frame, pixels, redactions }, window, time: new Date(wallTime(from)) };
}

export function wallTime(steady: number): number {
  return Math.round(Date.now() - (performance.now() - steady));
}
