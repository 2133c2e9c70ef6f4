// These functions are sent to the page as text, so each must stand alone.
import type { Span, TablePage } from '../../port/index.ts';

export interface Row {
  element: HTMLElement;
  /** From 0, in the whole table where its rows are numbered, and otherwise among those that are drawn. */
  index: number;
  /** By column. A cell that spans rows is in each; `null` is where one goes on from the left. */
  cells: (HTMLElement | null | undefined)[];
}

/** The rows of a table, list or editor. One that draws only what is in view leaves gaps. */
export interface Cells {
  root: HTMLElement;
  headers: (string | undefined)[];
  headerRows: HTMLElement[];
  rows: Row[];
  /** Empty elements that hold the place of rows which are not drawn. */
  spacers: HTMLElement[];
  isNumbered: boolean;
  totalRows?: number;
  textsOf(row: Row): (string | undefined)[];
}

/** Nothing, if the node is no table, list or editor, and does not hold just one. */
export function cellsOf(node: Node, secretFields: string): Cells | undefined {
  const TABLE = 'table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]';
  const LIST = 'ul, ol, select, [role=list], [role=listbox], [role=tree]';
  const ITEM = 'li, option, [role=listitem], [role=option], [role=treeitem]';
  const ROW = 'tr, [role=row]';
  const CELL = 'td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]';
  const FIELD = 'input:not([type=hidden], [type=button], [type=submit]), select, textarea';
  const shows = (one: Element) =>
    one.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(one).display === 'contents' && [...one.children].some(shows));
  /** The elements below `outer` that fit, but none that is inside a `barrier`. */
  const below = (outer: Element, wanted: string, barrier: string) =>
    [...outer.querySelectorAll<HTMLElement>(wanted)].filter((one) => {
      const around = one.parentElement?.closest(barrier);
      return !around || around.contains(outer);
    });
  const given = node === document ? document.body : node;
  if (!(given instanceof HTMLElement)) return undefined;
  const inner =
    given.matches(`${TABLE}, ${LIST}`) || given.isContentEditable
      ? [given]
      : below(given, TABLE, TABLE).filter(shows);
  const root = inner.length === 1 ? inner[0] : undefined;
  if (!root) return undefined;

  const wordsOf = (one: HTMLElement) =>
    (one.checkVisibility({ contentVisibilityAuto: true }) ? one.innerText : (one.textContent ?? '')).trim();
  function textOf(cell: HTMLElement): string {
    const fields = [...cell.querySelectorAll<HTMLInputElement>(FIELD)];
    const isBox = ({ type }: HTMLInputElement) => type === 'checkbox' || type === 'radio';
    const values = fields
      .filter((field) => !isBox(field) && !field.matches(secretFields) && shows(field))
      .map((field: HTMLElement) =>
        field instanceof HTMLSelectElement
          ? [...field.selectedOptions].map(({ label }) => label).join(', ')
          : (field as HTMLInputElement).value,
      );
    if (values.length) return values.join(' ');
    const words = wordsOf(cell);
    if (words) return words;
    const box =
      fields.find(isBox)?.checked ?? cell.querySelector('[role=checkbox], [role=switch]')?.ariaChecked;
    return String(box ?? cell.querySelector('img')?.alt ?? '');
  }
  const oneColumn = (elements: HTMLElement[], spacers: HTMLElement[], text: typeof textOf): Cells => ({
    root,
    headers: [],
    headerRows: [],
    rows: elements.map((element, index) => ({ element, index, cells: [element] })),
    spacers,
    isNumbered: false,
    textsOf: ({ element }) => [text(element)],
  });
  const inDrawnOrder = (elements: HTMLElement[]) => {
    const isPlaced = elements[0] && getComputedStyle(elements[0]).position === 'absolute';
    if (!isPlaced) return elements;
    const tops = new Map(elements.map((one) => [one, one.getBoundingClientRect().top]));
    return elements.toSorted((one, other) => (tops.get(one) ?? 0) - (tops.get(other) ?? 0));
  };

  if (!root.matches(TABLE) && root.isContentEditable) {
    const blocks = [...root.children] as HTMLElement[];
    const spacers = blocks.filter((one) => !one.firstChild && one.matches('div'));
    const lines = blocks.filter((one) => one.isContentEditable && !spacers.includes(one));
    return oneColumn(lines, spacers, (line) => line.textContent ?? '');
  }
  if (!root.matches(TABLE)) {
    const all = root.matches('[role=tree]')
      ? [...root.querySelectorAll<HTMLElement>('[role=treeitem]')]
      : below(root, ITEM, ITEM);
    const ownText = (item: HTMLElement) => {
      const nested = item.querySelector<HTMLElement>('[role=group]');
      const [whole, rest] = [textOf(item), nested && shows(nested) ? wordsOf(nested) : ''];
      return rest && whole.endsWith(rest) ? whole.slice(0, -rest.length).trim() : whole;
    };
    return oneColumn(inDrawnOrder(all.filter((item) => item.matches('option') || shows(item))), [], ownText);
  }

  const all = root instanceof HTMLTableElement ? [...root.rows] : below(root, ROW, CELL);
  const drawn = all.filter((row) => shows(row) && row.ariaHidden !== 'true');
  const own = new Map(
    drawn.map((row) => {
      const marked = row instanceof HTMLTableRowElement ? [...row.cells] : below(row, CELL, CELL);
      return [row, (marked.length ? marked : ([...row.children] as HTMLElement[])).filter(shows)];
    }),
  );
  const cellsIn = (row: HTMLElement) => own.get(row) ?? [];
  const isBlank = (one: HTMLElement) => !one.textContent?.trim();
  const heads = (cell: HTMLElement) => cell.matches('th:not([scope=row], [role]), [role=columnheader]');
  const hasHead = drawn.some((row) => row.parentElement?.matches('thead'));
  const first = drawn.findIndex((row, at) => {
    if (hasHead) return !row.parentElement?.matches('thead');
    const cells = cellsIn(row);
    const filters =
      at > 0 && isBlank(row) && row.parentElement === drawn[0]?.parentElement && !!row.querySelector(FIELD);
    return !(cells.some(heads) && cells.every((cell) => heads(cell) || isBlank(cell))) && !filters;
  });
  // A grid with pinned columns draws one row in several parts.
  const leading = first < 0 ? drawn : drawn.slice(0, first);
  const headerNumbers = new Set(leading.map((row) => row.ariaRowIndex).filter(Boolean));
  const headerRows = drawn.filter((row, at) => at < leading.length || headerNumbers.has(row.ariaRowIndex));
  const headerCount = headerNumbers.size ? Math.max(...[...headerNumbers].map(Number)) : headerRows.length;
  const body = drawn.filter((row) => !headerRows.includes(row));
  const widest = drawn.reduce((most, row) => Math.max(most, cellsIn(row).length), 0);
  const isSpacer = (row: HTMLElement) =>
    !row.ariaRowIndex &&
    cellsIn(row).length <= 1 &&
    isBlank(row) &&
    !row.querySelector(`${FIELD}, img`) &&
    (widest > 1 || row.offsetHeight > 100 || !row.offsetHeight);
  const records = body.filter((row) => !isSpacer(row));
  // A filter that only hides rows leaves their numbers unused.
  const isFiltered = all.some((row) => row.ariaRowIndex && row.ariaHidden !== 'true' && !own.has(row));
  const isNumbered = !isFiltered && records.length > 0 && records.every((row) => row.ariaRowIndex);

  function laidOut(elements: HTMLElement[], numberOf?: (row: HTMLElement) => number): Row[] {
    const rows = new Map<number, Row>();
    elements.forEach((element, at) => {
      const index = numberOf?.(element) ?? at;
      if (!rows.has(index)) rows.set(index, { element, index, cells: [] });
    });
    elements.forEach((element, at) => {
      const index = numberOf?.(element) ?? at;
      const { cells = [] } = rows.get(index) ?? {};
      let column = 0;
      for (const cell of cellsIn(element)) {
        if (cell.ariaColIndex) column = Number(cell.ariaColIndex) - 1;
        else while (cells[column] !== undefined) column++;
        const { rowSpan = Number(cell.ariaRowSpan) || 1, colSpan = Number(cell.ariaColSpan) || 1 } =
          cell as Partial<HTMLTableCellElement>;
        for (let down = 0; down < (rowSpan || Infinity); down++) {
          const row = rows.get(index + down);
          if (!row || (!numberOf && row.element.parentElement !== element.parentElement)) break;
          for (let right = 0; right < colSpan; right++) row.cells[column + right] = right ? null : cell;
        }
        column += colSpan;
      }
    });
    return [...rows.values()].sort((one, other) => one.index - other.index);
  }
  const numberOf = (row: HTMLElement) => Number(row.ariaRowIndex) - headerCount - 1;
  const top = laidOut(headerRows, headerNumbers.size ? numberOf : undefined);
  let rows = isNumbered ? laidOut(records, numberOf) : laidOut(inDrawnOrder(records));
  // A cell that spans "all" columns may say any large number.
  const width = [...top, ...rows].reduce(
    (most, { cells }) => Math.max(most, cells.findLastIndex(Boolean) + 1),
    0,
  );
  for (const { cells } of [...top, ...rows]) cells.length = Math.min(cells.length, width);
  const onlySaysNone =
    rows.length === 1 && width > 1 && rows[0]?.cells.filter((cell) => cell === null).length === width - 1;
  if (onlySaysNone) rows = [];

  const paths = Array.from({ length: top.length ? width : 0 }, (_, column) => {
    const over = top.flatMap(({ cells }) =>
      cells[column] === undefined ? [] : (cells.slice(0, column + 1).findLast(Boolean) ?? []),
    );
    return over.length
      ? [...new Set(over)].map((cell) => wordsOf(cell).replace(/\s+/g, ' ')).filter(Boolean)
      : undefined;
  });
  const isShared = (path: string[]) => paths.filter((other) => other?.at(-1) === path.at(-1)).length > 1;
  const told = Number(root.ariaRowCount) - headerCount;
  return {
    root,
    headers: paths.map((path) => path && (isShared(path) ? path.join(' ') : (path.at(-1) ?? ''))),
    headerRows,
    rows,
    spacers: body.filter(isSpacer),
    isNumbered,
    totalRows: !isFiltered && told > 0 ? Math.min(told, 2 ** 31) : undefined,
    textsOf: ({ cells }) =>
      Array.from(cells, (cell) => (cell === undefined ? undefined : cell ? textOf(cell) : '')),
  };
}

export function tablePage(
  { headers, rows, totalRows = 0, textsOf }: Cells,
  { start, count }: Span,
): TablePage {
  const MAX_ROWS = 10_000;
  const byIndex = new Map(rows.map((row) => [row.index, row]));
  const total = Math.max(totalRows, (rows.at(-1)?.index ?? -1) + 1);
  const length = Math.max(0, Math.min(count ?? MAX_ROWS, MAX_ROWS, total - start));
  return {
    headers: headers.map((header) => header ?? ''),
    rows: Array.from({ length }, (_, offset) => {
      const row = byIndex.get(start + offset);
      return row ? textsOf(row).map((text) => text ?? '') : ['(not drawn: scroll to this row)'];
    }),
    totalRows: total,
  };
}

export function cellAmong(
  { rows }: Cells,
  { row, column }: { row: number; column: number },
): Node | undefined {
  const { cells } = rows.find(({ index }) => index === row) ?? {};
  return cells?.[column] === undefined
    ? undefined
    : (cells.slice(0, column + 1).findLast(Boolean) ?? undefined);
}
