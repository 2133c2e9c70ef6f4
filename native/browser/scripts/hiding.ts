/** The computed styles that `hidingOf` reads, in this order. */
export const HIDING_STYLES = ['visibility', 'opacity', 'overflow', 'position', 'left', 'top'];

/** A box this far up or to the left has been put where no scrolling reaches. */
const OFF_PAGE_PIXELS = -999;

/** An element as it is laid out. */
export interface Look {
  tag: string;
  /** Its `role`, or else an input's `type`. */
  kind?: string;
  styles: string[];
  width: number;
  height: number;
}

/** `clipped` ends at a descendant that is placed outside the flow. */
export type Hiding = 'clipped' | 'hidden' | undefined;

/** How a page hides an element that it still lays out, given how it hides the parent. */
export function hidingOf(look: Look, parent: Hiding): Hiding {
  const [, opacity, overflow, position, left = '', top = ''] = look.styles;
  const isPlaced = position === 'absolute' || position === 'fixed';
  if (parent === 'hidden' || (parent === 'clipped' && !isPlaced)) return parent;
  if (standsBehindPicture(look) || look.tag === 'HTML' || look.tag === 'BODY') return undefined;
  const isOffPage = isPlaced && Math.min(parseFloat(left), parseFloat(top)) <= OFF_PAGE_PIXELS;
  if (opacity === '0' || isOffPage) return 'hidden';
  return (!look.width || !look.height) && !!overflow && overflow !== 'visible' ? 'clipped' : undefined;
}

/** Pages put these out of sight, and show a label or a picture of their own that works them. */
function standsBehindPicture({ tag, kind = '' }: Look): boolean {
  return (
    tag === 'SELECT' ||
    (tag === 'INPUT' && /^(file|checkbox|switch|radio|range|slider|combobox)$/i.test(kind))
  );
}
