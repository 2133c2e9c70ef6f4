import type { ControlNode } from '../../contract/index.ts';
import type { Sight } from '../seeing/sight.ts';
import { plainClick, type Deed } from './deed.ts';
import { menusIn, menusOpened, wayTo } from './menus.ts';

/** A menu that the person has opened. What they do in it becomes steps only if they choose something. */
export class OpenMenu {
  /** What opened it, and then each click or key in it. */
  readonly trail: [Deed, ...Deed[]];
  readonly #ids: Set<string>;

  constructor(opener: Deed) {
    this.trail = [opener];
    this.#ids = new Set(menusOpened(opener.before, opener.after).map(({ id }) => id));
  }

  /** The window before it opened. */
  get base(): Sight {
    return this.trail[0].before;
  }

  /** Whether it shows, or another that the pointer has since slid over to. */
  showsIn(sight: Sight | undefined): boolean {
    return menusOpened(this.base, sight).length > 0;
  }

  /** Whether a later sight is without it, as after a click in another window. */
  hasClosedBy(sight: Sight): boolean {
    return sight.from > (this.trail[0].after?.from ?? Infinity) && !this.showsIn(sight);
  }

  /** Whether it is still there, as a page's menu may be for good. */
  staysIn(sight: Sight | undefined): boolean {
    return !!sight && menusIn(sight).some(({ id }) => this.#ids.has(id));
  }
}

/** The steps for choosing `item`, which `deed` did. */
export function choosing(item: ControlNode, deed: Deed, menu?: OpenMenu): Deed[] {
  const { time, before, after } = deed;
  const { items, fromBar } = wayTo(before, item);
  if (fromBar) {
    const path = items.map(({ name }) => name.replace(/\t.*$/s, '').trim());
    return [{ act: { type: 'menu', path }, time, before: menu?.base ?? before, after }];
  }
  const click = (control: ControlNode) => ({
    act: plainClick(),
    time,
    before,
    control,
    after: control === item ? after : before,
  });
  const isPopup = before.tree.holderOf(item).kind === 'popup';
  return [...(menu?.trail.slice(0, isPopup ? 1 : undefined) ?? []), ...items.map(click)];
}
