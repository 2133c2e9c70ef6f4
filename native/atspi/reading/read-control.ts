import { contains, type Control, type Point } from '../../port/index.ts';
import { controlGone, ifUnanswered, type Accessible } from '../objects/accessible.ts';
import {
  clipsChildren,
  describe,
  isGrid,
  readFacts,
  surroundingsBelow,
  type Description,
  type Surroundings,
} from './describe.ts';
import { Grid } from './grid.ts';
import { isHidden } from './hiding.ts';
import { dialogOver } from './inner-dialogs.ts';
import { untilIdle } from '../objects/idle.ts';
import { fromScreen, toScreen } from '../objects/projection.ts';
import type { Located, WindowFamily, MatchedWindow } from './window-family.ts';
import { projectionFor } from './popup-places.ts';
import { placeAt, Sheet } from './sheet.ts';
import type { States } from '../objects/vocabulary.ts';
import { search } from './search.ts';

export type Reading = Located & Description & { states: States };

export async function surroundingsOf({ match, ancestors }: Located): Promise<Surroundings> {
  const { projection, window } = match;
  const levels = ancestors.toReversed().map(async (node) => {
    const { role } = await node.stableFacts();
    const extents = clipsChildren(node, role) || projection.popups?.length ? await node.extents() : undefined;
    return { node, role, extents };
  });
  let surroundings: Surroundings = { projection, clip: window.bounds };
  for (const { node, role, extents } of await Promise.all(levels)) {
    const own = (await projectionFor(node, role, extents, surroundings)) ?? surroundings.projection;
    surroundings = surroundingsBelow(
      { ...surroundings, projection: own },
      node,
      role,
      extents && toScreen(own, extents),
    );
  }
  return surroundings;
}

export async function readLocated(located: Located, fresh = true): Promise<Reading> {
  const { node, ancestors } = located;
  const asking = node.states();
  const [states, surroundings, facts] = await Promise.all([
    asking,
    surroundingsOf(located),
    readFacts(node, asking, fresh),
  ]);
  if (states.has('defunct')) throw controlGone();
  const [description, hidden, dialog] = await Promise.all([
    describe(node, states, surroundings, facts),
    fresh && isHidden(node, states, ancestors),
    fresh && node.app.toolkit === 'gtk4' ? dialogOver(node, ancestors) : undefined,
  ]);
  if (hidden) Object.assign(description.control, { hidden, offscreen: true });
  if (node.app.toolkit === 'qt') Object.assign(description.control, await asOptionInQt(located));
  if (dialog !== undefined) description.control.behindDialog = dialog;
  const [parent] = ancestors;
  if (parent && description.control.role !== 'header item' && isGrid(parent, await parent.stableFacts())) {
    const [grid, { control }] = [await Grid.of(parent), description];
    // A sheet has more cells than an index can count, and selecting one there does not move the cursor.
    if (Sheet.of(grid)) {
      Object.assign(control, {
        id: `${parent.id}@${control.name}`,
        cell: placeAt(control.name),
        can: [],
        faithful: [],
      });
      control.value ??= '';
      delete control.selected;
    } else control.cell = await grid.placeOf(node);
  }
  return { ...located, ...description, states };
}

/** Qt says that an option shows and is enabled, whatever its combo box is. */
async function asOptionInQt({ ancestors: [, box, ...above], match }: Located): Promise<Partial<Control>> {
  if (!box || (await box.stableFacts()).role !== 'combo box') return {};
  const states = await box.states();
  return {
    ...(!states.usable && { enabled: false }),
    ...(!match.hasOpenPopup && { offscreen: true }),
    ...((await isHidden(box, states, above)) && { hidden: true }),
  };
}

/** Where the focus was last seen is tried first, so that between two keys this costs a few calls. */
export async function focusedIn(family: WindowFamily): Promise<Control | undefined> {
  const hasFocus = (states?: States) => Boolean(states?.has('focused') && states.has('showing'));
  const active = family.matches.filter(({ window }) => window.active);
  for (const { top } of active.length ? active : family.matches) {
    const { app } = top;
    // An application may move the focus to a password field only once it has nothing else to do.
    if (app.knowsPasswordField()) await untilIdle(top);
    const { lastFocused } = app;
    const hint = lastFocused === undefined ? undefined : top.at(lastFocused);
    const hinted =
      hint &&
      hasFocus(await hint.states().catch(ifUnanswered)) &&
      (await family.locate(hint.id).catch(() => undefined));
    let located = hinted && !(await holdsFocus(hinted.node)) ? hinted : undefined;
    if (!located) {
      const found = await deepestFocused(top, hasFocus);
      // Only an event tells of a cell's editor, which is in no tree, and shows a frame after it has the focus.
      if (found && app.lastFocused === lastFocused) app.lastFocused = found.path;
      located = found && (await family.locate(found.id));
    }
    if (located) return (await readLocated(located, false)).control;
  }
  return undefined;
}

/** After a command of a closed menu, GTK 3 says of no control that it has the focus, although the focus has not moved. */
export async function keepFocusInMind(family: WindowFamily): Promise<void> {
  const app = family.matches[0]?.top.app;
  if (app?.toolkit === 'gtk3' && (await focusedIn(family))) app.silentFocus = app.lastFocused;
}

/** A page, a Qt tab bar or the panel around a LibreOffice document may count as focused while the keys go to something else. */
async function holdsFocus(node: Accessible): Promise<boolean> {
  const { role } = await node.stableFacts();
  if (role === 'panel' || role === 'document presentation') return node.app.toolkit === 'gtk3';
  return role === 'document web' || role === 'frame' || (role === 'page tab' && node.app.toolkit === 'qt');
}

async function deepestFocused(
  top: Accessible,
  hasFocus: (states: States) => boolean,
): Promise<Accessible | undefined> {
  let fallback: Accessible | undefined;
  const found = await search(top, async (node, states) => {
    if (node === top || !hasFocus(states)) return false;
    if (!(await holdsFocus(node))) return true;
    fallback = node;
    return false;
  });
  return found ?? fallback;
}

/** By the toolkit's own hit test, which knows what overlaps what. */
export async function hitTest(
  { top, projection, window }: MatchedWindow,
  point: Point,
): Promise<Accessible | undefined> {
  if (!contains(window.bounds, point)) return undefined;
  const at = fromScreen(projection, point);
  const seen = new Set<string>();
  let node = top;
  while (!seen.has(node.path)) {
    seen.add(node.path);
    node = (await node.childAt(at)) ?? (await pageOf(node, at)) ?? node;
  }
  return node;
}

/** GTK hangs a notebook's page under its tab, which its hit test does not enter. */
async function pageOf(node: Accessible, at: Point): Promise<Accessible | undefined> {
  if (node.app.toolkit !== 'gtk3' || (await node.stableFacts()).role !== 'page tab list') return undefined;
  const tab = await node.find('Selection', 'GetSelectedChild', 'i', 0);
  const [page] = (await tab?.children()) ?? [];
  const extents = await page?.extents();
  return extents && contains(extents, at) ? page : undefined;
}
