import {
  familyOf,
  isOnScreen,
  MAX_TREE_DEPTH,
  sameProcess,
  type Rect,
  type WindowInfo,
} from '../../port/index.ts';
import type { PlacedWindow } from '../objects/placed-window.ts';
import { windowGone } from '../../port/window-gone.ts';
import { Accessible, controlGone, ifUnanswered } from '../objects/accessible.ts';
import { ROOT_PATH, type Application } from '../objects/application.ts';
import { GTK4_SCALES, projectGtk4 } from '../objects/gtk4.ts';
import { Grid } from './grid.ts';
import { itemAt } from './java-items.ts';
import { IDENTITY, project, projectInsideFrame, type Projection } from '../objects/projection.ts';
import type { Registry } from '../objects/registry.ts';
import { Sheet } from './sheet.ts';
import { search } from './search.ts';

/** A window with the top-level object that stands for it. */
export interface MatchedWindow {
  window: PlacedWindow;
  top: Accessible;
  projection: Projection;
  /** Its application has a menu or a list open. */
  hasOpenPopup: boolean;
}

/** An object, where it stands, and the objects above it, nearest first. */
export interface Located {
  node: Accessible;
  match: MatchedWindow;
  ancestors: Accessible[];
}

/** A window with its open dialogs and popups, as they are during one call. */
export class WindowFamily {
  private constructor(
    readonly window: PlacedWindow,
    /** Topmost first. */
    readonly windows: PlacedWindow[],
    /** Popups whose items hang under a menu or combo box are not among them. */
    readonly matches: MatchedWindow[],
    /** For a popup, the windows that own it, which may hold its items. */
    readonly owners: MatchedWindow[],
  ) {}

  static async of(
    asked: WindowInfo,
    layout: PlacedWindow[],
    registry: Registry | undefined,
    signal: AbortSignal,
  ): Promise<WindowFamily> {
    const window = layout.find(
      ({ handle, process }) => handle === asked.handle && sameProcess(process, asked.process),
    );
    if (!window) throw windowGone(asked.handle);
    const members = familyOf(window, layout);
    const family = layout.filter(
      (other) => other === window || (members.includes(other) && isOnScreen(other)),
    );
    const owning = layout.filter(
      (other) => window.kind === 'popup' && other !== window && familyOf(other, layout).includes(window),
    );
    const matchAll = async (windows: PlacedWindow[]) => {
      const matches = windows.map(async (member) => registry && matchOf(member, layout, registry, signal));
      const found = (await Promise.all(matches)).filter((match) => match !== undefined);
      for (const { top, window: own } of found) {
        const related = layout.filter(({ owner, process }) => owner || process.pid === own.process.pid);
        top.app.windows = related.map(({ handle }) => handle);
        top.app.dropsPosts = !!own.dropsPosts;
      }
      return found;
    };
    const [matches, owners] = await Promise.all([matchAll(family), matchAll(owning)]);
    const popups = layout.filter(
      ({ grabsInput, process }) => grabsInput && process.pid === window.process.pid,
    );
    for (const match of window.knowsNoPlace ? [...matches, ...owners] : [])
      match.projection = { ...match.projection, popups };
    return new WindowFamily(window, family, matches, owners);
  }

  matchOf(handle: number): MatchedWindow | undefined {
    return this.matches.find((match) => match.window.handle === handle);
  }

  /** An id from any other window is as good as gone. */
  async locate(id: string): Promise<Located> {
    const [, tableId = id, address] = /^(.*)@([^@]+)$/.exec(id) ?? [];
    if (address) {
      const { node: table, match, ancestors } = await this.locate(tableId);
      const cell = await (table.app.toolkit === 'java'
        ? itemAt(table, address)
        : Sheet.of(await Grid.of(table))?.cellAt(address));
      if (!cell) throw controlGone();
      return { node: cell, match, ancestors: [table, ...ancestors] };
    }
    const [, name, path] = /^(:[\d.]+)((?:\/\w+)+)$/.exec(id) ?? [];
    const matches = [...this.matches, ...this.owners].filter(({ top }) => top.app.name === name);
    const node = path ? matches[0]?.top.at(path) : undefined;
    const chain: Accessible[] = [];
    for (
      let link = node;
      node && link && chain.length < MAX_TREE_DEPTH;
      link = await link.parent().catch(ifUnanswered)
    ) {
      chain.push(link);
      const { path: reached, app } = link;
      const match = matches.find(({ top }) => top.path === reached);
      if (match) return { node, match, ancestors: chain.slice(1) };
      if ([...app.tops.values()].includes(reached)) break;
    }
    throw controlGone();
  }
}

async function matchOf(
  window: PlacedWindow,
  layout: PlacedWindow[],
  registry: Registry,
  signal: AbortSignal,
): Promise<MatchedWindow | undefined> {
  const { handle, process } = window;
  const hasOpenPopup = layout.some((other) => other.grabsInput && other.process.pid === process.pid);
  for (const app of registry.known(process.pid)) {
    for (const old of app.tops.keys())
      if (!layout.some((other) => other.handle === old)) app.tops.delete(old);
    const path = app.tops.get(handle);
    const top = path && new Accessible(app, path, signal);
    const projection = top && (await place(top, window));
    if (top && projection) return { window, top, projection, hasOpenPopup };
    app.tops.delete(handle);
  }
  const apps = await registry.applicationsOf(process.pid);
  const candidates = (await Promise.all(apps.map((app) => candidatesOf(app, window, signal)))).flat();
  const rated = await Promise.all(candidates.map((top) => rate(top, window).catch(ifUnanswered)));
  const [best, next] = rated.filter((rating) => rating !== undefined).sort((a, b) => b.score - a.score);
  // Two that fit equally may be two documents; to pick one would be a guess.
  if (!best || best.score === next?.score) return undefined;
  const { top, projection } = best;
  if (best.certain) top.app.tops.set(handle, top.path);
  if (top.app.toolkit === 'chromium') await wake(top);
  return { window, top, projection, hasOpenPopup };
}

async function place(top: Accessible, window: PlacedWindow): Promise<Projection | undefined> {
  const extents = await extentsOfTop(top);
  return extents && projectionOf(top, extents, window);
}

/** Java tells no place for a frame, and adds its owner's to a dialog's. The pane that fills either is right. */
async function extentsOfTop(top: Accessible): Promise<Rect | undefined> {
  if (top.app.toolkit !== 'java') return top.extents();
  return (await top.find('Accessible', 'GetChildAtIndex', 'i', 0))?.extents();
}

function projectionOf({ app }: Accessible, extents: Rect, window: PlacedWindow): Projection | undefined {
  if (app.toolkit === 'gtk4') return projectGtk4(extents, window);
  return (
    (app.toolkit === 'qt' && window.knowsNoPlace && projectInsideFrame(extents, window)) ||
    project(extents, window)
  );
}

/** A GTK 4 popover hangs under the widget that opened it, and has the size of its window. */
async function popoverOf(tops: Accessible[], window: PlacedWindow): Promise<Accessible[]> {
  // At a larger scale, some small widget nearly always fits too.
  for (const scale of GTK4_SCALES) {
    const fits = async (node: Accessible) => {
      const extents = !tops.includes(node) && (await node.extents());
      return Boolean(extents && projectGtk4(extents, window, [scale]));
    };
    const found = (await Promise.all(tops.map((top) => search(top, fits)))).filter(
      (one) => one !== undefined,
    );
    if (found.length) return found;
  }
  return [];
}

async function candidatesOf(
  app: Application,
  window: PlacedWindow,
  signal: AbortSignal,
): Promise<Accessible[]> {
  const root = new Accessible(app, ROOT_PATH, signal);
  const listed = (await root.children().catch(ifUnanswered)) ?? [];
  if (window.kind === 'popup' && app.toolkit === 'gtk4')
    return window.grabsInput ? popoverOf(listed, window) : [];
  // Qt lists no popup, but announces each as it appears.
  const announced = window.kind === 'popup' && app.toolkit === 'qt' ? app.lastShown : [];
  const paths = new Set([...listed.map(({ path }) => path), ...announced]);
  for (const [handle, taken] of app.tops) if (handle !== window.handle) paths.delete(taken);
  return [...paths].map((path) => root.at(path));
}

async function rate(top: Accessible, window: PlacedWindow) {
  const [name, states, extents, role] = await Promise.all([
    top.name(),
    top.states(),
    extentsOfTop(top),
    top.role(),
  ]);
  const projection = extents && projectionOf(top, extents, window);
  const inPlace = projection !== undefined && Math.hypot(projection.origin.x, projection.origin.y) <= 3;
  const named = name !== '' && window.title.includes(name);
  const showing = states.has('showing') === isOnScreen(window);
  if (window.kind === 'popup') {
    const fits = showing && (inPlace || ((top.app.toolkit === 'gtk4' || window.knowsNoPlace) && projection));
    // A Qt combo box's list is read under the combo box.
    if (
      !fits ||
      (top.app.toolkit === 'qt' && role !== 'popup menu' && role !== 'tool tip' && !(await isLoose(top)))
    )
      return undefined;
  } else if (!named && !projection) return undefined;
  const clues = [
    // A splash screen that has been hidden may still have the window's title.
    inPlace && showing,
    name === window.title,
    inPlace,
    named,
    Boolean(projection),
    showing,
    states.has('active') === window.active,
  ];
  const score = clues.reduce((sum, clue) => 2 * sum + Number(clue), 0);
  return {
    top,
    score,
    projection: projection ?? IDENTITY,
    certain: inPlace || ((named || window.kind === 'popup') && Boolean(projection)),
  };
}

async function isLoose(node: Accessible): Promise<boolean> {
  const parent = await node.parent();
  return !parent || (await parent.role()) !== 'combo box';
}

/** Chromium builds its tree only once a client has asked these of it. */
async function wake(top: Accessible): Promise<void> {
  const asked = ['GetAttributes', 'GetRelationSet'].map((member) => top.ask('Accessible', member));
  await Promise.all(asked).catch(ifUnanswered);
}
