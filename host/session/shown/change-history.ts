import { flatten, type ControlId, type ControlNode } from '../../../native/port/index.ts';
import { movedBetween } from './changes.ts';
import {
  differencesBetween,
  gapsAmong,
  isClearing,
  onlyDigitsDiffer,
  wordingOf,
  type Difference,
} from './differences.ts';

/** A place that has kept still for this long holds no clock of seconds and no spinner. */
const STILL_MS = 1200;
/** A number must keep still for longer, since a counter may be slow or late. */
const NUMBER_STILL_MS = 2200;
/** A spinner has few frames, so that fewer looks than this may all meet the same one. A counter never comes round. */
const STILL_LOOKS = 7;
/** After this long without a change, a place is no longer held to change by itself. */
const SETTLED_MS = 10_000;
/** A busy machine can hold a counter still for seconds, so one that is known is not trusted for this long. */
const COUNTER_KNOWN_MS = 5 * 60_000;
/** A label that has changed by itself less often may only have answered late. */
const COUNTS_OF_A_COUNTER = 4;
const MAX_REMEMBERED = 2000;
/** More than this move together only when something is scrolled. */
const MAX_ANIMATED = 3;

export function stillMsFor(difference: Difference): number {
  return onlyDigitsDiffer(difference) ? NUMBER_STILL_MS : STILL_MS;
}

export function stillLooksFor(difference: Difference): number {
  const { was, now } = difference;
  const words = (node: ControlNode) => node.name.replace(/[^\p{L}\p{N}]/gu, '');
  const maySpin = !!was && !!now && was.name !== now.name && words(was) === words(now);
  return maySpin ? STILL_LOOKS : 0;
}

interface Slot {
  changedAt: number;
  /** How often it has changed with nothing done to cause that. */
  unprompted: number;
  /** It has been seen to keep still, and has not changed by itself since. */
  steady: boolean;
  /** It has been seen to answer an action late, and then to keep still. */
  answersLate?: boolean;
}

/** What one session has seen one window do, so that what changes by itself is never taken for an effect. */
export class ChangeHistory {
  /** The controls that moved by themselves between the last two readings. */
  animated: ReadonlySet<ControlId> = new Set();
  /** The texts that went by themselves between the last two readings. */
  gaps: ReadonlyMap<string, Difference> = new Map();
  /** The actions that did nothing when they were last tried. */
  readonly fruitless = new Set<string>();
  readonly #firstSeenAt = performance.now();
  readonly #slots = new Map<string, Slot>();
  /** By their wording, how often labels have counted by themselves, and when they last did. */
  readonly #counters = new Map<string, { counts: number; at: number }>();
  #newNodes = new Map<ControlId, number>();
  #drifted = new Set<string>();
  #last?: { root: ControlNode; at: number };

  /** `causedUntil` is when anyone last did something to the desktop. What changed after that, changed by itself. */
  see(root: ControlNode, causedUntil: number): void {
    const last = this.#last;
    if (last?.root === root) return;
    const at = performance.now();
    this.#last = { root, at };
    if (!last) return;
    if (this.#slots.size > MAX_REMEMBERED) this.#slots.clear();
    if (this.#counters.size > MAX_REMEMBERED) this.#counters.clear();
    if (this.fruitless.size > MAX_REMEMBERED) this.fruitless.clear();
    const byItself = causedUntil < last.at;
    const differences = differencesBetween(last.root, root);
    this.gaps = new Map(byItself ? gapsAmong(differences) : []);
    const drift = byItself ? differences.filter((one) => !isClearing(one)) : [];
    this.#drifted = new Set(drift.map(({ slot }) => slot));
    for (const difference of drift.filter(onlyDigitsDiffer)) this.#noteCounting(difference, 1);
    // A list that gains rows by itself also loses some.
    for (const { parent, now } of drift) this.#drifted.add(`${parent}/removed ${now?.role}`);
    const moved = byItself ? movedBetween(last.root, root) : [];
    this.animated = new Set(moved.length <= MAX_ANIMATED ? moved : []);
    for (const difference of new Map(differences.map((one) => [one.slot, one])).values()) {
      const old = this.#slots.get(difference.slot);
      const stillMs = last.at - this.#stillSince(difference);
      const drifted = this.#drifted.has(difference.slot);
      this.#slots.set(difference.slot, {
        changedAt: at,
        unprompted: (stillMs < SETTLED_MS ? (old?.unprompted ?? 0) : 0) + Number(drifted),
        steady: !drifted && (!!old?.steady || stillMs >= stillMsFor(difference)),
        answersLate: !drifted && old?.answersLate,
      });
    }
    this.#newNodes = new Map([...this.#newNodes].filter(([, born]) => at - born < SETTLED_MS));
    for (const { was, now } of differences)
      if (now && was?.id !== now.id) for (const { id } of flatten(now)) this.#newNodes.set(id, at);
  }

  /** What is known of each place as an action begins. Later readings do not change the answers. */
  beforeAction(): (difference: Difference) => 'restless' | 'steady' | 'answers late' | 'unknown' {
    const [slots, drifted, newNodes] = [new Map(this.#slots), this.#drifted, new Map(this.#newNodes)];
    const [counters, gaps] = [new Map(this.#counters), this.gaps];
    const began = performance.now();
    return (difference) => {
      const counter = counters.get(wordingOf(difference) ?? '');
      if (counter && counter.counts >= COUNTS_OF_A_COUNTER && began - counter.at < COUNTER_KNOWN_MS)
        return 'restless';
      const slot = slots.get(difference.slot);
      const stillMs = began - this.#stillSince(difference, slots, newNodes);
      const hasHabit = (slot?.unprompted ?? 0) > 1 && stillMs < SETTLED_MS;
      if (drifted.has(difference.slot) || hasHabit) return 'restless';
      if (gaps.has(difference.slot)) return 'unknown';
      if (slot?.answersLate) return 'answers late';
      return slot?.steady || stillMs >= stillMsFor(difference) ? 'steady' : 'unknown';
    };
  }

  /** What watching a place after an action has shown. */
  conclude(difference: Difference, finding: 'restless' | 'steady' | 'answers late'): void {
    if (finding === 'restless') this.#noteCounting(difference, 2);
    this.#slots.set(difference.slot, {
      changedAt: performance.now(),
      unprompted: finding === 'restless' ? 2 : 0,
      steady: finding !== 'restless',
      answersLate: finding === 'answers late',
    });
  }

  #noteCounting(difference: Difference, counts: number): void {
    const wording = wordingOf(difference);
    if (!wording) return;
    const [old, at] = [this.#counters.get(wording), performance.now()];
    const earlier = old && at - old.at < COUNTER_KNOWN_MS ? old.counts : 0;
    this.#counters.set(wording, { counts: earlier + counts, at });
  }

  #stillSince({ slot, parent, was }: Difference, slots = this.#slots, newNodes = this.#newNodes): number {
    const times = [slots.get(slot)?.changedAt, newNodes.get(parent ?? ''), newNodes.get(was?.id ?? '')];
    return Math.max(this.#firstSeenAt, ...times.map((time) => time ?? -Infinity));
  }
}
