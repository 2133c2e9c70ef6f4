import { flatten, type ControlId, type ControlNode } from '../../../native/port/index.ts';
import { appearance, changesBetween, index, onlyFocusChanged } from './changes.ts';

/** One thing that is different between two readings of a window, and that could be the effect of an action. */
export interface Difference {
  /** Where it is. A page replaces a text's node each time, so this outlasts the node. */
  slot: string;
  /** Of a control that only came or only went, the slot that it would have as one replaced by another. */
  place?: string;
  parent?: ControlId;
  was?: ControlNode;
  now?: ControlNode;
}

const neverEffects = new Set(['tool tip', 'progress bar', 'scroll bar']);

/** Each node's parent, and its place among nodes of its role after the last sibling that outlasts both trees. */
function placesIn(root: ControlNode, tops: ReadonlySet<ControlNode>) {
  const places = new Map<ControlNode, { parent: ControlId; slot: string }>();
  for (const { id: parent, children } of tops.size ? flatten(root) : []) {
    let [anchor, offset] = ['', 0];
    for (const child of children) {
      if (tops.has(child))
        places.set(child, { parent, slot: [parent, anchor, offset, child.role].join('/') });
      if (tops.has(child) || child.role === 'text') offset++;
      else [anchor, offset] = [child.id, 0];
    }
  }
  return places;
}

function looks(top: ControlNode): string {
  return JSON.stringify(flatten(top).map((node) => [appearance(node), node.bounds, node.window]));
}

/** The parents whose children are in another order, as a table's are once it has been sorted. */
export function reordered(before: ControlNode, after: ControlNode): (Difference & { now: ControlNode })[] {
  const old = index(before);
  const parents = [...index(after).values()].filter(({ children }) => children.length > 1);
  return parents.flatMap((now) => {
    const was = old.get(now.id);
    if (!was || now.window !== undefined) return [];
    if (now.children.every(({ id }, place) => id === was.children[place]?.id)) return [];
    const places = new Map(was.children.map(({ id }, place) => [id, place]));
    const kept = now.children.flatMap(({ id }) => places.get(id) ?? []);
    return kept.some((place, index) => place < (kept[index - 1] ?? 0))
      ? [{ slot: `${now.id}/order`, was, now }]
      : [];
  });
}

/** Leaves out the focus, tool tips and progress bars, and a part that was rebuilt just as it was. */
export function differencesBetween(before: ControlNode, after: ControlNode): Difference[] {
  const { added, removed, changed } = changesBetween(before, after);
  const unlike = (tops: ControlNode[], others: ControlNode[]) => {
    const twins = new Set(tops.length === others.length ? others.map(looks) : []);
    return new Set(twins.size ? tops.filter((top) => !twins.has(looks(top))) : tops);
  };
  const gone = new Map(
    [...placesIn(before, unlike(removed, added))].map(([was, { slot, parent }]) => [slot, { was, parent }]),
  );
  const came = [...placesIn(after, unlike(added, removed))].map(([now, { slot, parent }]): Difference => {
    const was = gone.get(slot)?.was;
    gone.delete(slot);
    return was
      ? { slot, parent, was, now }
      : { slot: `${parent}/added ${now.role}`, place: slot, parent, now };
  });
  const all: Difference[] = [
    ...changed.filter((one) => !onlyFocusChanged(one)).map((one) => ({ slot: one.now.id, ...one })),
    ...came,
    ...reordered(before, after),
    ...[...gone].map(([place, { was, parent }]) => ({
      slot: `${parent}/removed ${was.role}`,
      place,
      parent,
      was,
    })),
  ];
  return all.filter(({ was, now }) => !neverEffects.has((now ?? was)?.role ?? ''));
}

/** By their places, the texts that went. A reading can miss both a text that is being replaced and its successor. */
export function gapsAmong(differences: readonly Difference[]): [string, Difference][] {
  return differences.flatMap((one) => (one.place && one.was?.role === 'text' ? [[one.place, one]] : []));
}

const wordsOf = (top: ControlNode) =>
  flatten(top)
    .map((node) => appearance({ ...node, focused: false }))
    .join('\n');

/** As a counter or a clock changes. */
export function onlyDigitsDiffer({ was, now }: Difference): boolean {
  const shape = (node: ControlNode) => wordsOf(node).replace(/\d+/g, '#');
  return !!was && !!now && shape(was) === shape(now) && wordsOf(was) !== wordsOf(now);
}

/** What a counter keeps as it counts, wherever it shows and however often it is rebuilt. A bare number has none. */
export function wordingOf({ was, now }: Difference): string | undefined {
  const labels = [was, now].filter((node) => node !== undefined);
  const wordings = new Set(labels.map(({ name }) => name.replace(/\d+/g, '#')));
  const [wording = ''] = wordings;
  const isLabel = labels.every(
    ({ name, can, children }) => /\d/.test(name) && !can.length && !children.length,
  );
  return isLabel && wordings.size === 1 && /\p{L}/u.test(wording) ? wording : undefined;
}

/** A time of day in a label moves on too seldom for anyone to watch it do so. */
export function isClockTick(difference: Difference): boolean {
  const { was, now } = difference;
  if (!was || !now || now.can.length || !onlyDigitsDiffer(difference)) return false;
  const withoutTimes = (node: ControlNode) => wordsOf(node).replace(/\d?\d(:\d\d){1,2}/g, '');
  return withoutTimes(was) === withoutTimes(now);
}

/** A message that fades says nothing of whether the next one will come by itself. */
export function isClearing({ now }: Difference): boolean {
  return !now || (!now.name && !now.value && !now.children.length && !now.can.length);
}

export function isWindowOrMenu({ was, now }: Difference): boolean {
  const node = was && now ? undefined : (now ?? was);
  return !!node && (node.window !== undefined || node.role === 'dialog' || node.role === 'menu');
}

/** Only words or numbers on display are different: no control came, went or changed its state. */
export function onlyShowsOtherwise(difference: Difference): boolean {
  const { was, now } = difference;
  if (was && was.id === now?.id) {
    return (['enabled', 'checked', 'selected', 'expanded'] as const).every((key) => was[key] === now[key]);
  }
  const isPassive = (top?: ControlNode) => !top || flatten(top).every(({ can }) => !can.length);
  return onlyDigitsDiffer(difference) || (isPassive(was) && isPassive(now));
}
