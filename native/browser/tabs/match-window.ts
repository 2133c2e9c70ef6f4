import { DeskhandError, type Rect, type WindowInfo } from '../../port/index.ts';

/** The pages of one window, as the browser knows it. `bounds` are in its own, scaled, pixels. */
export interface PageGroup<Page extends { title: string }> {
  id: string;
  bounds?: Rect;
  pages: Page[];
}

type Seen = Pick<WindowInfo, 'title' | 'bounds'>;

/** A frame and a title bar are counted on one side and not on the other. */
const FRAME_SLACK = 100;

export function fitsTitle(window: Pick<Seen, 'title'>, title: string): boolean {
  return !!title && window.title.startsWith(title);
}

function distance({ bounds }: Seen, other: Rect | undefined): number {
  if (!other?.width) return Infinity;
  const scale = Math.max(1, Math.round((4 * bounds.width) / other.width) / 4);
  const parts = (['x', 'y', 'width', 'height'] as const).map((part) => bounds[part] / scale - other[part]);
  return parts.reduce((sum, part) => sum + Math.abs(part), 0);
}

/** The group that a window shows: by title, and then by place. Two that fit alike are never guessed between. */
export function matchWindow<Group extends PageGroup<{ title: string }>>(
  window: Seen,
  groups: readonly Group[],
): Group | undefined {
  const titled = groups.filter(({ pages }) => pages.some(({ title }) => fitsTitle(window, title)));
  const near = groups.filter(({ bounds }) => distance(window, bounds) < FRAME_SLACK);
  const both = titled.filter((group) => near.includes(group));
  const [best, next] = ([both, near, titled].find((some) => some.length) ?? [])
    .map((group) => ({ group, off: distance(window, group.bounds) }))
    .sort((a, b) => a.off - b.off);
  if (!next || next.off !== best?.off) return best?.group;
  throw new DeskhandError('ambiguous', 'Two windows of this browser have the same title and place.', {
    hint: 'One of them must be moved first.',
  });
}
