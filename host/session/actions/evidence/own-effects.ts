import type { ControlId, ControlNode } from '../../../contract/index.ts';
import { stillLooksFor, stillMsFor, type ChangeHistory } from '../../shown/change-history.ts';
import { movedBetween } from '../../shown/changes.ts';
import {
  differencesBetween,
  gapsAmong,
  isClockTick,
  isWindowOrMenu,
  onlyDigitsDiffer,
  onlyShowsOtherwise,
  type Difference,
} from '../../shown/differences.ts';

/** An effect may come in two stages, as "Saving" and then "Saved" do. */
const MAX_STAGES = 2;

interface Watched {
  difference: Difference;
  changes: number;
  stillAt: number;
  /** How many more readings must find it unchanged. */
  looksLeft: number;
  late: boolean;
}

interface Setting {
  history: ChangeHistory;
  before: ControlNode;
  target?: ControlId;
  /** The same for each repeat of the action. */
  actionKey: string;
  /** In a browser, whose own controls change for reasons of their own, the page that was worked. */
  page?: ReadonlySet<ControlId>;
  /** Its applications do nothing later, so there is nothing to watch for. */
  reactsAtOnce: boolean;
}

/** Tells what an action did to a window from what the window was doing anyway, over the readings that follow it. */
export class OwnEffects {
  /** What changed, and proves nothing. */
  readonly discounted = new Map<string, ControlNode>();
  /** The target became the selected one, and has ceased to be. */
  isTakenBack = false;
  readonly #setting: Setting;
  readonly #known: ReturnType<ChangeHistory['beforeAction']>;
  readonly #animated: ReadonlySet<ControlId>;
  readonly #watched = new Map<string, Watched>();
  readonly #gaps: Map<string, Difference>;
  readonly #wasFruitless: boolean;
  #previous: ControlNode;
  #shown = false;
  #selectedTarget = false;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#known = setting.history.beforeAction();
    this.#animated = setting.history.animated;
    this.#gaps = new Map(setting.history.gaps);
    this.#wasFruitless = setting.history.fruitless.has(setting.actionKey);
    this.#previous = setting.before;
  }

  /** When the next change that is in doubt will have kept still for long enough, if any is. */
  get decidedAt(): number | undefined {
    const times = [...this.#watched.values()].map(({ stillAt }) => stillAt);
    return this.#shown || !times.length ? undefined : Math.min(...times);
  }

  /** Whether the action has shown an effect by the reading `after`, which was begun at `readAt`. */
  showIn(after: ControlNode, readAt: number): boolean {
    const { history, before, actionKey } = this.#setting;
    const late = this.#previous !== before;
    const differences = differencesBetween(this.#previous, after).map((one) => this.#acrossGap(one));
    for (const [place, gap] of gapsAmong(differences)) this.#gaps.set(place, gap);
    this.#previous = after;
    history.see(after, Infinity);
    for (const difference of new Map(differences.map((one) => [one.slot, one])).values())
      this.#weigh(difference, late);
    for (const watched of this.#watched.values()) {
      if (watched.looksLeft-- > 0 || watched.stillAt > readAt) continue;
      history.conclude(watched.difference, watched.late ? 'answers late' : 'steady');
      this.#shown = true;
    }
    history.fruitless[this.#shown ? 'delete' : 'add'](actionKey);
    return this.#shown;
  }

  /** As scrolling and dragging do. */
  movedIn(after: ControlNode): boolean {
    return movedBetween(this.#setting.before, after).some((id) => !this.#animated.has(id));
  }

  /** A text that comes where one has just gone has replaced it. */
  #acrossGap(difference: Difference): Difference {
    const { place = '', parent, now } = difference;
    const gap = now && this.#gaps.get(place);
    if (!gap) return difference;
    this.#gaps.delete(place);
    this.#watched.delete(gap.slot);
    return { slot: place, parent, was: gap.was, now };
  }

  #weigh(difference: Difference, late: boolean): void {
    const { history, target, page, reactsAtOnce } = this.#setting;
    const { slot, was, now } = difference;
    const watched = this.#watched.get(slot);
    const known = this.#known(difference);
    const isTarget = !!target && was?.id === target;
    if (isTarget && was?.id === now?.id) {
      this.#selectedTarget ||= !was?.selected && !!now?.selected;
      this.isTakenBack = this.#selectedTarget && !now?.selected;
    }
    const isLateNumber = late && !isTarget && onlyDigitsDiffer(difference) && known !== 'answers late';
    const stillAt = performance.now() + stillMsFor(difference);
    const looksLeft = stillLooksFor(difference);
    const discount = () => {
      const node = now ?? was;
      if (node) this.discounted.set(slot, node);
      this.#watched.delete(slot);
    };
    if (watched) {
      const keepsChanging = ++watched.changes > (onlyDigitsDiffer(difference) ? 1 : MAX_STAGES);
      Object.assign(watched, { stillAt, looksLeft });
      if (!keepsChanging) return;
      history.conclude(difference, 'restless');
      return discount();
    }
    const isBesidePage = !!page && !page.has(was?.id ?? difference.parent ?? '') && now?.role !== 'document';
    if (isWindowOrMenu(difference)) this.#shown = true;
    // But for a new tab.
    else if (isBesidePage && (was || now?.role !== 'tab item')) return;
    else if (known === 'restless' || this.discounted.has(slot)) discount();
    else if (isClockTick(difference) || (isLateNumber && this.#wasFruitless)) discount();
    else if (isTarget || reactsAtOnce || !onlyShowsOtherwise(difference)) this.#shown = true;
    else if (known !== 'unknown' && !isLateNumber && !looksLeft) this.#shown = true;
    else this.#watched.set(slot, { difference, changes: 1, stillAt, looksLeft, late: isLateNumber });
  }
}
