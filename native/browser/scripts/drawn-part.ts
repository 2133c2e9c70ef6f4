// These functions are sent to the page as text, so each must stand alone.
import type { DrawnPart, Point } from '../../port/index.ts';
import type { Cells } from './tables.ts';

/** What moves a table's rows, up and down and sideways. */
export interface Scrolled extends Cells {
  upright: Element;
  sideways: Element;
}

export function withScrollers(cells: Cells): Scrolled {
  const { root, rows } = cells;
  const middle = rows[rows.length >> 1];
  const start = middle?.cells.filter(Boolean).at(-1)?.parentElement ?? root;
  const nearest = (axis: 'X' | 'Y') => {
    let part: Element | null | undefined = start;
    for (
      ;
      part && !part.matches('html, body');
      part = part.parentElement ?? (part.parentNode as ShadowRoot | null)?.host
    ) {
      const room = axis === 'X' ? part.scrollWidth - part.clientWidth : part.scrollHeight - part.clientHeight;
      if (room > 1 && /auto|scroll/.test(getComputedStyle(part)[`overflow${axis}`])) return part;
    }
    return document.scrollingElement ?? document.documentElement;
  };
  return { ...cells, upright: nearest('Y'), sideways: nearest('X') };
}

export function drawnPart(table: Scrolled, withRows: boolean): DrawnPart {
  const { root, upright, sideways, headers, isNumbered, totalRows } = table;
  const isPage = upright === document.scrollingElement;
  const [y, height] = [upright.scrollTop, upright.clientHeight];
  const origin = (isPage ? 0 : upright.getBoundingClientRect().top + upright.clientTop) - y;
  const extentOf = (element: Element) => {
    const { top, bottom } = (
      element.getClientRects().length ? element : (element.firstElementChild ?? element)
    ).getBoundingClientRect();
    return { top: top - origin, bottom: bottom - origin };
  };
  const lengthOf = (element: Element) => element.textContent?.replace(/\s/g, '').length ?? 0;
  const holdsNoMore = !isPage && (root.contains(upright) || lengthOf(upright) <= lengthOf(root));
  const region = holdsNoMore ? { top: 0, bottom: upright.scrollHeight } : extentOf(root);
  const mostY = upright.scrollHeight - height;
  const within = (place: number) => Math.max(0, Math.min(mostY, place));
  const room = {
    top: within(region.top),
    bottom: within(region.bottom - height),
    right: sideways.scrollWidth - sideways.clientWidth,
  };

  const rows = table.rows.map((row) => ({ row, ...extentOf(row.element) }));
  const rowHeight = rows.reduce((least, { top, bottom }) => Math.min(least, bottom - top || least), height);
  // Where a table shares its scroller, its caption or padding would pass for a row.
  const leastGap = holdsNoMore ? 0.9 * rowHeight : Math.max(100, 3 * rowHeight);
  const spacers = table.spacers
    .map(extentOf)
    .filter(({ top, bottom }) => bottom - top >= (root.isContentEditable ? 1 : leastGap));
  const filled = [...table.headerRows.map(extentOf), ...rows];
  const lastBottom = filled.reduce((lowest, { bottom }) => Math.max(lowest, bottom), region.top);
  const headerHeight = table.headerRows.reduce((sum, row) => sum + row.offsetHeight, 0);
  const blankAbove = (rows[0]?.top ?? region.top) - region.top - headerHeight;
  const hasBlank = !root.isContentEditable && Math.max(blankAbove, region.bottom - lastBottom) >= leastGap;
  const lacksRows =
    totalRows === undefined ? mostY > 0 && (hasBlank || spacers.length > 0) : rows.length < totalRows;
  const lacksColumns =
    room.right > 0 && Number(root.ariaColCount) > headers.filter((one) => one !== undefined).length;

  // An editor or a list keeps the row with the focus, however far away it is.
  const runs: (typeof rows)[] = [];
  rows.forEach((row, at) => {
    const end = rows[at - 1]?.bottom ?? -Infinity;
    const isApart =
      row.top - end > height || spacers.some(({ top, bottom }) => top >= end - 1 && bottom <= row.top + 1);
    if (!at || (lacksRows && !isNumbered && isApart)) runs.push([]);
    runs.at(-1)?.push(row);
  });
  const inView = ({ top = 0, bottom = 0 }) => Math.min(bottom, y + height) - Math.max(top, y);
  const seen = (run: typeof rows) => inView({ top: run[0]?.top, bottom: run.at(-1)?.bottom });
  const [run = []] = runs.sort((one, other) => seen(other) - seen(one));

  const world = globalThis as { rowKeys?: WeakMap<Element, string> };
  const keys = (world.rowKeys ??= new WeakMap());
  const keyOf = (element: Element) =>
    keys.get(element) ?? keys.set(element, String(Math.random())).get(element);
  const isTree = root.matches('[role=tree], [role=treegrid]');
  const stateOf = (element: Element, name: 'ariaExpanded' | 'ariaSelected') =>
    element[name] && element[name] === 'true';
  return {
    headers: headers.map((header) => header ?? null),
    rows: (withRows ? run : []).map(({ row, top, bottom }) => {
      const { element, index, cells } = row;
      const folding = cells.findIndex((cell) => cell && stateOf(cell, 'ariaExpanded') === false);
      const selected =
        element instanceof HTMLOptionElement ? element.selected : stateOf(element, 'ariaSelected');
      return {
        index,
        key: lacksRows && !isNumbered ? keyOf(element) : undefined,
        cells: table.textsOf(row).map((text) => text ?? null),
        top,
        bottom,
        foldedAt:
          isTree && (folding >= 0 || stateOf(element, 'ariaExpanded') === false)
            ? Math.max(0, folding)
            : undefined,
        selected: typeof selected === 'boolean' ? selected : undefined,
      };
    }),
    isNumbered,
    totalRows,
    partial: lacksRows || lacksColumns,
    busy:
      !!root.closest('[aria-busy=true]') ||
      !!root.querySelector('[aria-busy=true]') ||
      (lacksRows &&
        inView(region) > height / 2 &&
        (!rows.some((row) => inView(row) > 0) || spacers.some((one) => inView(one) > 1))),
    view: { x: sideways.scrollLeft, y, width: sideways.clientWidth, height },
    room,
  };
}

/** Resolves once the page has had a frame in which to draw what has come into view. */
export function scrollPartTo({ upright, sideways }: Scrolled, { x, y }: Point): Promise<unknown> {
  upright.scrollTo({ top: y, behavior: 'instant' });
  sideways.scrollTo({ left: x, behavior: 'instant' });
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(resolve));
    setTimeout(resolve, 200);
  });
}
