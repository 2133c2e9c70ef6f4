import { contains, type Control, type Point } from '../port/index.ts';
import { controlGone, ifUnanswered, type Accessible } from './accessible.ts';
import {
  clipsChildren,
  describe,
  isGrid,
  readFacts,
  settingBelow,
  type Description,
  type Setting,
} from './describe.ts';
import { Grid } from './grid.ts';
import { isHidden } from './hiding.ts';
import { dialogOver } from './inner-dialogs.ts';
import { fromScreen, toScreen } from './projection.ts';
import type { Located, Scene, Stage } from './scene.ts';
import { placeAt, Sheet } from './sheet.ts';
import type { States } from './vocabulary.ts';
import { search } from './search.ts';

export type Reading = Located & Description & { states: States };

export async function settingOf({ stage, ancestors }: Located): Promise<Setting> {
  const { projection, window } = stage;
  const levels = ancestors.toReversed().map(async (node) => {
    const { role } = await node.traits();
    const extents = clipsChildren(node, role) ? await node.extents() : undefined;
    return { node, role, bounds: extents && toScreen(projection, extents) };
  });
  return (await Promise.all(levels)).reduce<Setting>(
    (setting, { node, role, bounds }) => settingBelow(setting, node, role, bounds),
    { projection, clip: window.bounds },
  );
}

export async function readLocated(located: Located, fresh = true): Promise<Reading> {
  const { node, ancestors } = located;
  const asked = node.app.moment;
  const asking = node.states();
  const [states, setting, facts] = await Promise.all([
    asking,
    settingOf(located),
    readFacts(node, asking, fresh),
  ]);
  if (states.has('defunct')) throw controlGone();
  const [description, hidden, dialog] = await Promise.all([
    describe(node, states, setting, facts),
    fresh && isHidden(node, states, ancestors),
    fresh && node.app.toolkit === 'gtk4' ? dialogOver(node, ancestors) : undefined,
  ]);
  if (hidden) Object.assign(description.control, { hidden, offscreen: true });
  if (dialog !== undefined) description.control.behindDialog = dialog;
  const [parent] = ancestors;
  if (parent && description.control.role !== 'header item' && isGrid(parent, await parent.traits())) {
    const [grid, { control }] = [await Grid.of(parent), description];
    // A sheet has more cells than an index can count, and selecting one there does not move the cursor.
    if (Sheet.of(grid)) {
      Object.assign(control, { id: `${parent.id}@${control.name}`, cell: placeAt(control.name), can: [] });
      control.value ??= '';
      delete control.selected;
    } else control.cell = await grid.placeOf(node);
  }
  if (fresh) node.app.lastRead = { ...asked, id: node.id, found: { ...description, states } };
  return { ...located, ...description, states };
}

/** The host has just read the control that it acts on. That holds unless something has been heard or done since. */
export async function readToAct(located: Located): Promise<Reading> {
  const { app, id } = located.node;
  const last = app.lastRead;
  return last?.id === id && app.holds(last) ? { ...located, ...last.found } : readLocated(located);
}

/** Where the focus was last seen is tried first, so that between two keys this costs a few calls. */
export async function focusedIn(scene: Scene): Promise<Control | undefined> {
  const hasFocus = (states?: States) => Boolean(states?.has('focused') && states.has('showing'));
  const active = scene.stages.filter(({ window }) => window.active);
  for (const { top } of active.length ? active : scene.stages) {
    const { app } = top;
    const hint = app.lastFocused === undefined ? undefined : top.at(app.lastFocused);
    const hinted =
      hint &&
      hasFocus(await hint.states().catch(ifUnanswered)) &&
      (await scene.locate(hint.id).catch(() => undefined));
    let located = hinted && !(await holdsFocus(hinted.node)) ? hinted : undefined;
    if (!located) {
      const found = await deepestFocused(top, hasFocus);
      app.lastFocused = found?.path;
      located = found && (await scene.locate(found.id));
    }
    if (located) return (await readLocated(located, false)).control;
  }
  return undefined;
}

/** A page, a Qt tab bar or the panel around a LibreOffice document may count as focused while the keys go to something else. */
async function holdsFocus(node: Accessible): Promise<boolean> {
  const { role } = await node.traits();
  if (role === 'panel') return node.app.toolkit === 'gtk3';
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
  { top, projection, window }: Stage,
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
  if (node.app.toolkit !== 'gtk3' || (await node.traits()).role !== 'page tab list') return undefined;
  const tab = await node.find('Selection', 'GetSelectedChild', 'i', 0);
  const [page] = (await tab?.children()) ?? [];
  const extents = await page?.extents();
  return extents && contains(extents, at) ? page : undefined;
}
