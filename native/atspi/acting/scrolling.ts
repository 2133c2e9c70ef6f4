import { centre, type InputEvent, type Point, type Rect } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { isGrid, readRange } from '../reading/describe.ts';
import { Grid } from '../reading/grid.ts';
import { toScreen } from '../objects/projection.ts';
import type { Located, MatchedWindow } from '../reading/window-family.ts';
import { placeAt, Sheet } from '../reading/sheet.ts';
import { search } from '../reading/search.ts';

/** The way to the X server, for what Qt 5 offers in no other way. */
export interface Poster {
  post(match: MatchedWindow, events: InputEvent[]): Promise<void>;
  hasOpenPopup(match: MatchedWindow): Promise<boolean>;
}

type Axis = 'horizontal' | 'vertical';

const SCROLL_ANYWHERE = 6;
const STEPS_A_NOTCH = 3;
const MAX_CORRECTIONS = 12;
/** From the edge of a Qt view to the middle of its scroll bar or of an arrow, and a bar's width. */
const QT_BAR = { middle: 8, width: 14 };

function isQtView(node: Accessible): Promise<boolean> | false {
  return node.app.toolkit === 'qt' && node.stableFacts().then((stableFacts) => isGrid(node, stableFacts));
}

/** The nearest scroll bar that moves this object, with the object that holds the bar. */
async function scrollBarOf(
  chain: Accessible[],
  axis: Axis,
): Promise<{ bar: Accessible; pane: Accessible } | undefined> {
  for (const pane of chain) {
    const stableFacts = await pane.stableFacts();
    if (isGrid(pane, stableFacts)) continue;
    let children = await pane.children();
    // Qt keeps each bar in a holder of its own.
    if (pane.app.toolkit === 'qt') children = (await Promise.all(children.map(holderContent))).flat();
    for (const bar of children) {
      if ((await bar.stableFacts()).role !== 'scroll bar') continue;
      const [states, place] = await Promise.all([bar.states(), bar.extents()]);
      const upright =
        states.has('vertical') || (!states.has('horizontal') && place && place.height > place.width);
      if (Boolean(upright) === (axis === 'vertical') && (pane.app.toolkit !== 'qt' || states.has('showing')))
        return { bar, pane };
    }
  }
  return undefined;
}

async function holderContent(node: Accessible): Promise<Accessible[]> {
  return (await node.stableFacts()).role === 'filler' ? node.children() : [];
}

async function moveBar(bar: Accessible, to: (value: number, max: number) => number): Promise<boolean> {
  const { value, min, max } = await readRange(bar);
  return bar.setValue(Math.max(min, Math.min(max, to(value, max))));
}

export async function scroll(located: Located, dx: number, dy: number, poster: Poster): Promise<boolean> {
  const chain = [located.node, ...located.ancestors];
  for (const view of chain.slice(0, 2)) {
    if (await isQtView(view)) return !dx && new QtBar(view, located.match, poster).step(dy * STEPS_A_NOTCH);
  }
  const wanted = Object.entries({ horizontal: dx, vertical: dy }).filter(([, notches]) => notches);
  const bars = await Promise.all(wanted.map(([axis]) => scrollBarOf(chain, axis as Axis)));
  if (bars.includes(undefined)) return false;
  for (const [index, [, notches]] of wanted.entries()) {
    const bar = bars[index]?.bar;
    const step = (await bar?.get<number>('Value', 'MinimumIncrement').catch(ifUnanswered)) || 20;
    if (bar) await moveBar(bar, (value) => value + notches * step * STEPS_A_NOTCH);
  }
  return true;
}

export async function scrollIntoView({ node, ancestors, match }: Located, poster: Poster): Promise<boolean> {
  const [parent] = ancestors;
  if (parent && isGrid(parent, await parent.stableFacts())) {
    // The list of a Qt combo box has no scroll bar, and a click at its edge would choose an option.
    if (node.app.toolkit === 'qt' && (await ancestors[1]?.role()) === 'combo box') return false;
    const grid = await Grid.of(parent);
    if (Sheet.of(grid)) return goToCell(match, await node.name());
    return scrollToRow(
      grid,
      (await grid.placeOf(node)).row,
      { node: parent, ancestors: ancestors.slice(1), match },
      poster,
    );
  }
  if (!['gtk3', 'qt'].includes(node.app.toolkit))
    return node.act('Component', 'ScrollTo', 'u', SCROLL_ANYWHERE);
  let moved = false;
  for (const axis of ['vertical', 'horizontal'] as const) {
    const found = await scrollBarOf(ancestors, axis);
    const view = await found?.pane.extents();
    const place = await node.extents();
    if (!found || !view || !place) continue;
    const side = axis === 'vertical' ? 'y' : 'x';
    moved = (await moveBar(found.bar, (value) => value + centre(place)[side] - centre(view)[side])) || moved;
  }
  return moved;
}

/** Neither its scroll bars nor ScrollTo move a sheet. The box that shows the current cell's address does. */
export async function goToCell({ top }: MatchedWindow, address: string): Promise<boolean> {
  const box = await search(top, async (node, states) => {
    const { role, actions } = await node.stableFacts(states);
    if (role !== 'text' || !actions.includes('activate') || !states.has('showing')) return false;
    return (await node.ask<string>('Text', 'GetText', 'ii', 0, -1)).split(':').every(placeAt);
  });
  if (!box || !(await box.act('EditableText', 'SetTextContents', 's', address))) return false;
  return box.act('Action', 'DoAction', 'i', (await box.stableFacts()).actions.indexOf('activate'));
}

export async function scrollToRow(grid: Grid, row: number, table: Located, poster: Poster): Promise<boolean> {
  const view = await grid.node.extents();
  if (!view) return false;
  const qtBar = (await isQtView(grid.node)) ? new QtBar(grid.node, table.match, poster) : undefined;
  const bar = qtBar ? undefined : (await scrollBarOf(table.ancestors, 'vertical'))?.bar;
  const share = row / Math.max(1, grid.rows - 1);
  let lastFirst: number | undefined;
  for (let tries = 0; tries < MAX_CORRECTIONS; tries++) {
    const rows = await grid.rowsIn(view);
    const [first = 0] = rows;
    const last = rows.at(-1) ?? 0;
    // A row at the edge may be half hidden, unless the view can go no further.
    const stuck = first === lastFirst;
    if ((row > first + 1 && row < last) || (stuck && rows.includes(row)) || rows.length === grid.rows)
      return true;
    if (stuck && tries > 2) break;
    lastFirst = first;
    const away = row - Math.round((first + last) / 2);
    if (qtBar) await (tries === 0 && Math.abs(away) > 100 ? qtBar.jump(share) : qtBar.step(away));
    else if (!bar) return rows.includes(row);
    else await moveBar(bar, (value, max) => (tries ? value + (away * max) / grid.rows : share * max));
  }
  return (await grid.rowsIn(view)).includes(row);
}

/** Qt 5 shows no scroll bar of a table or list to accessibility, so clicks are posted to where it is. */
class QtBar {
  constructor(
    private readonly view: Accessible,
    private readonly match: MatchedWindow,
    private readonly poster: Poster,
  ) {}

  async jump(share: number): Promise<boolean> {
    const bar = await this.#place();
    const margin = QT_BAR.width + 2;
    return (
      bar !== undefined &&
      this.#click({ x: bar.x, y: bar.y + margin + share * (bar.height - 2 * margin) }, 'middle', 1)
    );
  }

  async step(rows: number): Promise<boolean> {
    const bar = await this.#place();
    if (!bar) return false;
    const y = rows < 0 ? bar.y + QT_BAR.middle : bar.y + bar.height - QT_BAR.middle;
    return this.#click({ x: bar.x, y }, 'left', Math.min(Math.abs(rows), 500));
  }

  /** The bar's centre line. Nothing if all rows show, for then a click there would select one. */
  async #place(): Promise<Rect | undefined> {
    const [view, grid] = await Promise.all([this.view.extents(), Grid.of(this.view)]);
    if (!view || (await grid.rowsIn(view)).length >= grid.rows) return undefined;
    const [left, right] = await Promise.all(
      [0, grid.columns - 1].map(async (column) => (await grid.cell(0, column))?.extents()),
    );
    const wide = left && right && right.x + right.width - left.x > view.width - QT_BAR.width;
    return {
      ...view,
      x: view.x + view.width - QT_BAR.middle,
      height: view.height - (wide ? QT_BAR.width : 0),
    };
  }

  async #click(point: Point, button: 'left' | 'middle', count: number): Promise<boolean> {
    const to = centre(toScreen(this.match.projection, { ...point, width: 1, height: 1 }));
    const click: InputEvent[] = [true, false].map((down) => ({ type: 'button', button, down }));
    await this.poster.post(this.match, [
      { type: 'move', to },
      ...Array.from({ length: count }, () => click).flat(),
    ]);
    return true;
  }
}

/** The table that is this object, or that it wraps. */
export async function gridIn(node: Accessible): Promise<Grid | undefined> {
  const table = await search(node, async (other) => (await other.stableFacts()).interfaces.includes('Table'));
  return table && Grid.of(table);
}
