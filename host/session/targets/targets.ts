import { ownerChain } from '../../authority/grant.ts';
import {
  centre,
  contains,
  DeskhandError,
  flatten,
  hasCode,
  isOnScreen,
  sameProcess,
  type Control,
  type ControlNode,
  type Point,
  type WindowInfo,
} from '../../contract/index.ts';
import { isTargetId, profilesOf } from './session-profiles.ts';
import {
  bestSelector,
  nearestMatches,
  parseSelector,
  queryAll,
  wantedName,
  type Selector,
} from '../../selector/index.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { homePoint } from '../shown/observations.ts';
import { controlLine, pictureMatchLine, rowLabel } from '../shown/outline.ts';
import { pixelsOnlyError } from '../pipeline/pixels-only.ts';
import { isSameControl, type KnownControl } from '../shown/refs.ts';
import { PictureSearch, type PictureQuery } from '../reading/picture-search.ts';
import type { Step } from '../pipeline/step.ts';
import { dialogLabel } from '../reading/titles.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { pictureMatchLabel, type PictureMatch } from '../shown/picture-match.ts';

export type Target =
  /** From a snapshot, or a profile's `profile/surface/target`. */
  | { ref: string }
  /** It must fit one control. */
  | { selector: string }
  | { pixel: Point; observation: string }
  /** A place on the screen, which must be on the bound window or its dialogs. */
  | { screen: Point }
  /** Found in the window's picture. It must show once, unless `nth`, from 0, says which is meant. */
  | (PictureQuery & { nth?: number })
  /** For callers with their own way of naming controls. `undefined` is "not there yet". */
  | {
      pick: (tree: WindowTree, reader: WindowReader) => Promise<Placed | undefined>;
      description: string;
    };

/** A control as it is now, and the earlier tree that it was found in. */
interface Recalled {
  placed: Placed;
  foundIn: ControlNode;
}

/** A target, found. Where it was given as a point, `control` is what lies under it, if anything does. */
export interface Located extends Partial<Placed> {
  holder: WindowInfo;
  point?: Point;
  /** What was seen at the point. */
  pictureMatch?: PictureMatch;
}

export const READY_TIMEOUT_MS = 3000;
const MAX_LISTED = 8;

/** Finds a target without asking that it be usable. `tree` is the window as it is now. */
export async function locate(step: Step, target: Target, tree: WindowTree): Promise<Located | DeskhandError> {
  if ('ref' in target) {
    const { refs } = step.session;
    if (isTargetId(target.ref)) {
      const found = await profilesOf(step.session).locate(step, target.ref, tree);
      return 'box' in found ? atPictureMatch(found) : found;
    }
    const seen = refs.pictureMatchOf(target.ref);
    if (seen) return atPictureMatch(await new PictureSearch(step, tree).recall(seen, target.ref));
    return recall(step, refs.lookUp(target.ref), target.ref, tree);
  }
  if ('text' in target || 'template' in target) return matchInPicture(step, target, tree);
  if ('selector' in target && step.pixels) throw pixelsOnlyError('selectors');
  if ('selector' in target) return selectOne(step, target.selector, tree);
  if ('pick' in target) {
    const placed = await target.pick(tree, new WindowReader(step));
    return placed ?? new DeskhandError('not_found', `Nothing fits ${target.description}.`);
  }
  const { point, holder } = placePoint(step, target);
  const control = tree.unavailable ? undefined : await new WindowReader(step).controlAt(holder, point);
  return { point, holder, control };
}

export function requireControl(located: Located | undefined): Placed {
  if (located?.control) return { control: located.control, holder: located.holder };
  throw new DeskhandError('invalid_target', 'There is no control at that target.', {
    hint: 'Name it by ref or selector.',
  });
}

function atPictureMatch(pictureMatch: PictureMatch): Located {
  return {
    point: centre(pictureMatch.box),
    holder: pictureMatch.holder,
    control: pictureMatch.control,
    pictureMatch,
  };
}

async function matchInPicture(
  step: Step,
  target: Extract<Target, PictureQuery>,
  tree: WindowTree,
): Promise<Located | DeskhandError> {
  await step.need('see');
  const found = await new PictureSearch(step, tree).find(target);
  const label = pictureMatchLabel('text' in target ? target : { match: { search: target } });
  if (found.length > 1 && target.nth === undefined) {
    const listed = found.slice(0, MAX_LISTED).map((one) => `\n- ${pictureMatchLine(one, step.session.refs)}`);
    throw new DeskhandError('ambiguous', `The ${label} shows ${found.length} times:${listed.join('')}`, {
      hint: 'Say which one is meant.',
    });
  }
  const pictureMatch = found[target.nth ?? 0];
  return pictureMatch
    ? atPictureMatch(pictureMatch)
    : new DeskhandError('not_found', `The window does not show the ${label}.`);
}

export function placePoint(
  step: Step,
  target: Extract<Target, { pixel: Point } | { screen: Point }>,
): { point: Point; holder: WindowInfo } {
  if ('pixel' in target) {
    const observation = step.session.observations.get(target.observation, step.window.handle);
    return homePoint(observation, target.pixel, step.call.counted, step.family);
  }
  const point = target.screen;
  const holder = step.family.find((member) => isOnScreen(member) && contains(member.bounds, point));
  if (holder) return { point, holder };
  throw new DeskhandError('invalid_target', `${point.x},${point.y} is outside window ${step.window.handle}.`);
}

/** Waits until the target is there, enabled and not behind a modal dialog. With `wantsTree`, a ref comes with one. */
export async function whenReady(
  step: Step,
  target: Target,
  timeoutMs = READY_TIMEOUT_MS,
  wantsTree = true,
): Promise<{ located: Located; tree?: WindowTree }> {
  // A selector can probe what the window holds.
  if ('selector' in target) await step.need('see');
  const ready = await step.until<{ located: Located; tree?: WindowTree }>(timeoutMs, async () => {
    const known = 'ref' in target && !wantsTree && (await recallAlone(step, target.ref));
    if (known) {
      step.foundIn = known.foundIn;
      return obstacleTo(step, known.placed) ?? { located: known.placed };
    }
    let tree = await new WindowReader(step).treeBeforeActing();
    step.foundIn = tree.root;
    const located = await locate(step, target, tree);
    if (located instanceof DeskhandError) return located;
    const { control } = located;
    // It has appeared since that reading, and what came with it would pass for the action's effect.
    if ('selector' in target && control && !control.offscreen && !tree.find(control.id)) {
      step.waits++;
      tree = await new WindowReader(step).treeBeforeActing();
      step.foundIn = tree.root;
    }
    return obstacleTo(step, located) ?? { located, tree };
  });
  return orThrow(ready);
}

export function obstacleTo(step: Step, { control, holder, point }: Located): DeskhandError | undefined {
  const modal = modalOver(step, holder);
  if (modal) step.session.permissions.requireUnprotected(modal, step.all);
  const inWindow = point ? undefined : control?.behindDialog;
  const dialog = modal
    ? dialogLabel(step.session, modal, step.all)
    : inWindow === undefined
      ? undefined
      : `dialog ${quote(inWindow, 80)}`;
  if (dialog !== undefined) {
    const what = control ? controlLabel(control) : 'The window';
    return new DeskhandError('target_covered', `${what} is behind the ${dialog}.`, {
      hint: 'Deal with that dialog first.',
    });
  }
  if (control?.hidden && !point) {
    return new DeskhandError('not_found', `${controlLabel(control)} is hidden by the application.`, {
      hint: 'Do first what shows it.',
    });
  }
  if (control && step.desktop.buttons.isStillDown(control)) {
    return new DeskhandError(
      'target_unavailable',
      `${controlLabel(control)} is still down from its last press.`,
    );
  }
  if (!control || control.enabled || point) return undefined;
  return new DeskhandError('target_unavailable', `${controlLabel(control)} is disabled.`, {
    hint: 'Do first what enables it.',
  });
}

/** Not merely scrolled away: it has no place on the screen. A menu's items and a table's rows need none. */
function isUnplaced({ offscreen, bounds, role, cell }: Control): boolean {
  return offscreen && !bounds && !cell && role !== 'menu item';
}

/** Applications keep controls that they never show or read, so what such a one holds is no evidence. */
export async function staysHidden(step: Step, located: Located | undefined): Promise<boolean> {
  if (!located?.control || !isUnplaced(located.control)) return false;
  const now = await new WindowReader(step)
    .read(located.holder, located.control.id)
    .catch(() => step.progress.check());
  return !now || isUnplaced(now);
}

/** The topmost modal dialog that blocks `window`. */
export function modalOver({ all }: Step, window: WindowInfo): WindowInfo | undefined {
  return all.find(
    (other) =>
      other.modal &&
      isOnScreen(other) &&
      ownerChain(other, all).some((owner) => owner !== other && owner.handle === window.handle),
  );
}

/**
 * Reads only the ref's own control, where the rest of the window has no bearing: it has no popup that may now hold the
 * control, no document, whose address or other paragraphs count, and the control is in no row.
 */
async function recallAlone(step: Step, ref: string): Promise<Recalled | undefined> {
  const { refs, observations } = step.session;
  const foundIn = observations.lastTrees.get(step.window.handle);
  if (!foundIn || step.pixels || step.family.length > 1 || isTargetId(ref) || refs.pictureMatchOf(ref))
    return undefined;
  const known = refs.lookUp(ref);
  const nodes = flatten(foundIn);
  if (known.row || !nodes.some(({ id }) => id === known.id) || nodes.some(({ role }) => role === 'document'))
    return undefined;
  return { placed: await recall(step, known, ref), foundIn };
}

async function recall(step: Step, known: KnownControl, ref: string, tree?: WindowTree): Promise<Placed> {
  const stale = (what: string) =>
    new DeskhandError('stale_observation', `${ref}, ${controlLabel(known)}, ${what}.`, {
      hint: 'Take a new snapshot.',
    });
  const holder = tree?.find(known.id)?.holder ?? step.family.find((member) => member.handle === known.holder);
  if (!holder && step.all.some((window) => window.handle === known.holder)) {
    throw new DeskhandError(
      'invalid_target',
      `${ref} is in window ${known.holder}, not ${step.window.handle}.`,
    );
  }
  if (!holder || !sameProcess(holder.process, known.process)) throw stale('is gone');
  const control = await new WindowReader(step).read(holder, known.id).catch((error) => {
    throw hasCode(error, 'stale_observation') ? stale('is gone') : error;
  });
  if (control.hidden) throw stale('has been hidden by the application');
  if (!isSameControl(known, control)) throw stale(`has become ${controlLabel(control)}`);
  if (known.row && tree?.showsAnother(known.id, known.row))
    throw stale(`was in the row ${rowLabel(known.row.texts)}, which now shows another record`);
  const { label } = tree?.find(known.id)?.control ?? {};
  return { control: label ? { ...control, label } : control, holder };
}

/** What is showing is meant first; then closed menus and other tabs; then rows off the screen. */
async function selectOne(step: Step, text: string, showing: WindowTree): Promise<Placed | DeskhandError> {
  const selector = parseSelector(text);
  const reader = new WindowReader(step);
  const matchesIn = (tree: WindowTree) => [
    ...new Set(queryAll(tree.root, selector, { leading: 'descendants' })),
  ];
  let tree = showing;
  if (!matchesIn(tree).length && !tree.unavailable) tree = await reader.tree({ hidden: true });
  if (tree !== showing && matchesIn(tree).length) {
    // What is meant may have appeared since, and must not be counted along with hidden controls.
    const since = await reader.tree();
    if (matchesIn(since).length) tree = since;
  }
  const matches = matchesIn(tree);
  const [control] = matches;
  const { refs } = step.session;
  if (matches.length > 1) {
    const listed = matches
      .slice(0, MAX_LISTED)
      .map(
        (node) =>
          `\n- ${controlLine(node, tree.holderOf(node), refs)} ${quote(bestSelector(tree.root, node), 300)}`,
      );
    throw new DeskhandError(
      'ambiguous',
      `${quote(text)} fits ${matches.length} controls:${listed.join('')}`,
      {
        hint: 'Use one of these refs or selectors.',
      },
    );
  }
  if (control) return { control, holder: tree.holderOf(control) };
  const [row] = await rowsOffScreen(reader, tree, selector);
  if (row) return row;
  const near = nearestMatches(tree.root, selector).slice(0, 3);
  const nearest = near.map((node) => controlLine(node, tree.holderOf(node), refs)).join('; ');
  return new DeskhandError('not_found', `Nothing fits ${quote(text)}.`, {
    hint: tree.unavailable ?? (nearest ? `Nearest: ${nearest}` : 'Take a snapshot to see what is there.'),
  });
}

/** For each table or list with rows that the tree left out, its row of this name, if it has one. */
export async function rowsNamed(
  reader: WindowReader,
  tree: WindowTree,
  name: string,
): Promise<(Placed & { list: string })[]> {
  const rows = [];
  for (const list of tree.nodes().filter((node) => node.grid && node.omitted)) {
    const holder = tree.holderOf(list);
    const control = await reader.findItem({ control: list, holder }, name);
    if (control) rows.push({ control, holder, list: list.id });
  }
  return rows;
}

/** Rows that the tree left out and that the whole selector would fit, were they in it. */
export async function rowsOffScreen(
  reader: WindowReader,
  tree: WindowTree,
  selector: Selector,
): Promise<Placed[]> {
  const name = wantedName(selector);
  if (name === undefined) return [];
  return (await rowsNamed(reader, tree, name)).filter(({ control, list }) => {
    const row = { ...control, children: [] };
    const graft = (node: WindowTree['root']): WindowTree['root'] => ({
      ...node,
      children: node.id === list ? [...node.children, row] : node.children.map(graft),
    });
    return queryAll(graft(tree.root), selector, { leading: 'descendants' }).includes(row);
  });
}
