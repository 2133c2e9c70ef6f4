import { centre, type Control, type Rect, type Role } from '../../port/index.ts';
import type { PlacedWindow } from './placed-window.ts';
import type { Accessible, Reference } from './accessible.ts';
import type { Projection } from './projection.ts';

/** The widest border that a theme draws in place of a shadow, where there is no compositor. */
const MAX_BORDER = 12;
export const GTK4_SCALES = [1, 2, 3];
const LABEL_DEPTH = 7;
const MAX_PAGE_DEPTH = 64;
const TOOLKIT_CLASS = /^(Gtk|Adw)[A-Z]\w+$/;
const ANY_CLASS = /^([A-Z][a-z\d]+){2,}$/;
const MASK_CHARACTER = /^[●✱✺•*#]$/;
/** One or two stars or bullets are as likely to be text. */
const MASKED = /^(?:([●✱✺])\1*|([•*#])\2{2,})$/;
const MASK_SAMPLE = 64;
const unlabelled = new Set<Role>(['pane', 'group', 'edit', 'custom']);

/** GTK 4 measures a window or popover inside its border, and scales only by whole numbers. */
export function projectGtk4(
  own: Rect,
  window: Pick<PlacedWindow, 'bounds' | 'area' | 'kind'>,
  scales = GTK4_SCALES,
): Projection | undefined {
  for (const scale of scales) {
    for (const { x, y, width, height } of [window.bounds, window.area]) {
      const border = (width / scale - own.width) / 2;
      // A drop-down list also has a margin above it.
      const top = height / scale - own.height - border;
      const fits =
        window.kind === 'popup' && !border ? top >= 0 && top <= MAX_BORDER : Math.abs(top - border) <= 1;
      if (border < 0 || border > MAX_BORDER || !fits) continue;
      return { scale, origin: { x: x + (border - own.x) * scale, y: y + (top - own.y) * scale } };
    }
  }
  return undefined;
}

/** GTK 4.8 names a nameless widget by its class, keeps a mnemonic's mark, and may say a label twice. */
export function namingInGtk4(given: string, role: Role): { name: string; className?: string } {
  if (role === 'text') return { name: given === 'GtkLabel' ? '' : given };
  if (TOOLKIT_CLASS.test(given) || (unlabelled.has(role) && ANY_CLASS.test(given)))
    return { name: '', className: given };
  const marked = ['button', 'check box', 'radio button', 'menu item'].includes(role);
  const plain = marked ? given.replace(/^([^_]*)_(?=\p{L}[^_]*$)/u, '$1') : given;
  return { name: marked ? plain.replace(/^(.+) \1$/, '$1') : given };
}

async function* labelsWithin(node: Accessible, depth = LABEL_DEPTH): AsyncGenerator<[Accessible, string]> {
  for (const child of depth ? await node.children() : []) {
    const states = await child.states();
    if (!states.has('showing')) continue;
    if ((await child.stableFacts(states)).role !== 'label') yield* labelsWithin(child, depth - 1);
    else {
      const text = await child.name();
      if (text && !TOOLKIT_CLASS.test(text)) yield [child, text];
    }
  }
}

/** The first label that shows inside a widget, which GTK 4 often leaves without a name. */
export async function labelWithin(node: Accessible): Promise<string> {
  for await (const [, text] of labelsWithin(node)) return text;
  return '';
}

/** What a drop-down shows as chosen. In a row of libadwaita's that follows the titles, or is the last of them. */
export async function choiceWithin(node: Accessible): Promise<string> {
  let subtitle = '';
  for await (const [label, text] of labelsWithin(node)) {
    const id = await label.get<string>('Accessible', 'AccessibleId').catch(() => '');
    if (id === 'subtitle') subtitle = text;
    else if (id !== 'title') return text;
  }
  return subtitle;
}

/**
 * GTK 4 calls an entry that hides its text an ordinary one. Up to 4.14 it gives that text away, and its layout has
 * the dots; later its text is the dots.
 */
export async function hidesText(node: Accessible): Promise<boolean> {
  const BY_CHARACTER = 0;
  const [drawn, held] = await Promise.all([
    node.ask<string>('Text', 'GetStringAtOffset', 'iu', 0, BY_CHARACTER),
    node.ask<string>('Text', 'GetText', 'ii', 0, 1),
  ]).catch(() => []);
  if (!drawn || !held) return false;
  if (!drawn.startsWith(held)) return true;
  if (!MASK_CHARACTER.test(held) || (await node.states()).has('multiline')) return false;
  const length = await node.get<number>('Text', 'CharacterCount');
  return MASKED.test(await node.ask<string>('Text', 'GetText', 'ii', 0, Math.min(length, MASK_SAMPLE)));
}

/** While it is empty, such an entry is like any other in all that GTK tells. */
export function mayHideText({ role, multiline, value }: Control): boolean {
  return role === 'edit' && !multiline && value === '';
}

/** A stack's page keeps its size once it has been shown. Only the stack's hit test tells that another is in front. */
export async function isBackPage(node: Accessible): Promise<boolean> {
  const [stack, [, ownParent]] = await Promise.all([
    node.parent(),
    node.get<Reference>('Accessible', 'Parent'),
  ]);
  // A stack lists its pages' widgets as its children, but they name another object as their parent.
  const area = stack && stack.path !== ownParent && (await stack.extents());
  let link = area ? await stack.childAt(centre(area)) : undefined;
  for (let depth = 0; link && link.path !== node.path && depth < MAX_PAGE_DEPTH; depth++) {
    link = await link.parent();
    if (link?.path === stack?.path) return true;
  }
  return false;
}
