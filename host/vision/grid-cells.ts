// Where the cells of a painted grid are, by its pixels alone, so that no mark in one goes unnoticed.
import { union, type Bitmap, type Rect } from '../../native/port/index.ts';
import type { Grey } from './grey.ts';

/** The least steps in brightness at the side of a letter, and of a rule or a stripe. */
const STEP = { ink: 40, rule: 6 };
/** The share of a grid's width or height that a rule runs through. */
const RULE_SHARE = 0.7;
/** An upright edge that is longer is a border or a cursor. */
const MAX_STROKE = 1.4;
const MIN_LINE_HEIGHT = 5;
const ATLAS_MARGIN = 16;

type Run = [start: number, end: number];

export interface PaintedCell {
  /** One for each line of text. */
  lines: Rect[];
  /** Its text runs into its border, so a part may be hidden. */
  isCut: boolean;
}

export interface PaintedRow {
  top: number;
  bottom: number;
  cells: PaintedCell[];
}

/** The stretches in which `has` holds, across gaps of up to `gap`. */
function runsOf(length: number, has: (at: number) => unknown, gap = 0): Run[] {
  const runs: Run[] = [];
  for (let at = 0; at < length; at++) {
    if (!has(at)) continue;
    const last = runs.at(-1);
    if (last && at - last[1] <= gap) last[1] = at + 1;
    else runs.push([at, at + 1]);
  }
  return runs;
}

function countOf([start, end]: Run, has: (at: number) => unknown): number {
  let count = 0;
  for (let at = start; at < end; at++) if (has(at)) count++;
  return count;
}

const median = (numbers: number[]) => numbers.toSorted((one, other) => one - other)[numbers.length >> 1] ?? 0;

/** Its rows from the top, of which the first is its headers. Rows with nothing in them are not seen. */
export function findGridCells({ values, width, height }: Grey): PaintedRow[] {
  const step = (x: number, y: number, dx: number, dy: number) =>
    x < dx || y < dy ? 0 : Math.abs((values[y * width + x] ?? 0) - (values[(y - dy) * width + x - dx] ?? 0));
  // Rules and stripes have no sides, and every letter has.
  const ink = Uint8Array.from(
    values,
    (_, at) => +(step(at % width, Math.floor(at / width), 1, 0) >= STEP.ink),
  );
  const eraseStrokes = (longest: number) => {
    for (let x = 0; x < width; x++)
      for (const [start, end] of runsOf(height, (y) => step(x, y, 1, 0) >= STEP.rule))
        for (let y = start; end - start > longest && y < end; y++) ink[y * width + x] = 0;
  };
  const findLines = () => runsOf(height, (y) => countOf([0, width], (x) => ink[y * width + x]) > 0, 1);
  const busyLines = runsOf(
    height,
    (y) =>
      countOf(
        [0, width],
        (x) => ink[y * width + x] && !ink[(y - 4) * width + x] !== !ink[(y + 4) * width + x],
      ) > 2,
    2,
  );
  const lineHeight = Math.max(8, median(busyLines.map(([top, bottom]) => bottom - top)));
  eraseStrokes(MAX_STROKE * lineHeight);
  const inked = findLines().filter(
    ([top, bottom]) => bottom - top >= MIN_LINE_HEIGHT || top === 0 || bottom === height,
  );
  const span: Run = [inked[0]?.[0] ?? 0, inked.at(-1)?.[1] ?? 0];
  const isRuleAt = (x: number) =>
    countOf(span, (y) => step(x, y, 1, 0) >= STEP.rule) >=
    Math.max(2 * lineHeight, 0.85 * (span[1] - span[0]));
  const rules = runsOf(width, isRuleAt, 2);
  for (const [start, end] of rules)
    for (let y = 0; y < height; y++) ink.fill(0, y * width + start, y * width + end);
  const lines = findLines().filter(([top, bottom]) => bottom - top >= MIN_LINE_HEIGHT);

  const hasInk = (x: number, among = lines) => among.some((line) => countOf(line, (y) => ink[y * width + x]));
  const inner = rules.filter(([start, end]) => start > lineHeight && end < width - lineHeight);
  const columns = inner.length
    ? runsOf(width, (x) => !rules.some(([start, end]) => x >= start && x < end)).filter(
        (run) => run[1] - run[0] > lineHeight / 2,
      )
    : underHeaders(
        runsOf(width, (x) => hasInk(x), lineHeight),
        (run) => lines.map((line) => countOf(run, (x) => hasInk(x, [line])) > 0),
      );

  function cellAt([left, right]: Run, own: Run[]): PaintedCell {
    const boxes = own.flatMap(([top, bottom]) => {
      const across = runsOf(right - left, (x) => hasInk(left + x, [[top, bottom]]), Infinity)[0];
      const down = runsOf(
        bottom - top,
        (y) => countOf([left, right], (x) => ink[(top + y) * width + x]),
        Infinity,
      )[0];
      return across && down
        ? { x: left + across[0], y: top + down[0], width: across[1] - across[0], height: down[1] - down[0] }
        : [];
    });
    const box = boxes.length ? boxes.reduce(union) : undefined;
    const [from, to] = inner.length ? [left, right] : [0, width];
    return { lines: boxes, isCut: !!box && (box.x <= from || box.x + box.width >= to) };
  }
  const isParted = (y: number) =>
    countOf([0, width], (x) => step(x, y, 0, 1) >= STEP.rule) >=
    RULE_SHARE * ((columns.at(-1)?.[1] ?? width) - (columns[0]?.[0] ?? 0));
  const parted = lines.map(([top], at) => !at || countOf([lines[at - 1]?.[1] ?? 0, top], isParted) > 0);
  // Where rules or stripes part the rows, two lines with nothing between them are one row.
  const isRuled = parted.filter(Boolean).length > 0.6 * lines.length;
  const rows: Run[][] = [];
  lines.forEach((line, at) => (isRuled && !parted[at] ? rows.at(-1)?.push(line) : rows.push([line])));
  const found = rows.map((own) => ({
    top: own[0]?.[0] ?? 0,
    bottom: own.at(-1)?.[1] ?? 0,
    cells: columns.map((column) => cellAt(column, own)),
  }));
  // A title may stand above the headers.
  const isTitle = ({ cells }: PaintedRow) =>
    columns.length > 2 && cells.filter(({ lines }) => lines.length).length < 2;
  return found.slice(
    Math.max(
      0,
      found.findIndex((row) => !isTitle(row)),
    ),
  );
}

/** A header at the left and its numbers at the right are one column, though a gap runs between them. */
function underHeaders(runs: Run[], linesWithInk: (run: Run) => boolean[]): Run[] {
  const columns: Run[] = [];
  for (const run of runs) {
    const last = columns.at(-1);
    const [before, own] = [last && linesWithInk(last), linesWithInk(run)];
    const isOnlyHeader = (lines: boolean[]) => lines.lastIndexOf(true) === 0;
    const goTogether = before && ((isOnlyHeader(before) && !own[0]) || (!before[0] && isOnlyHeader(own)));
    if (last && goTogether) last[1] = run[1];
    else columns.push([...run]);
  }
  return columns;
}

/** These boxes one below another, dark on white and far apart, with the place of each. */
export function atlasOf(
  { values, width, height }: Grey,
  boxes: readonly Rect[],
): { image: Bitmap; places: Rect[] } {
  let y = ATLAS_MARGIN;
  const places = boxes.map((box) => ({
    ...box,
    x: ATLAS_MARGIN,
    y: (y += box.height + ATLAS_MARGIN) - box.height - ATLAS_MARGIN,
  }));
  const size = { width: 2 * ATLAS_MARGIN + Math.max(0, ...boxes.map((box) => box.width)), height: y };
  const pixels = new Uint8Array(4 * size.width * size.height).fill(255);
  boxes.forEach((box, at) => {
    const shade = (dx: number, dy: number) =>
      values[
        Math.max(0, Math.min(height - 1, box.y + dy)) * width + Math.max(0, Math.min(width - 1, box.x + dx))
      ] ?? 0;
    const paper = median(
      Array.from({ length: 2 * box.width }, (_, x) => shade(x >> 1, x % 2 ? -1 : box.height)),
    );
    let contrast = 1;
    const each = (work: (dx: number, dy: number) => void) => {
      for (let dy = -1; dy <= box.height; dy++) for (let dx = -1; dx < box.width; dx++) work(dx, dy);
    };
    each((dx, dy) => (contrast = Math.max(contrast, Math.abs(shade(dx, dy) - paper))));
    each((dx, dy) => {
      const to = 4 * (((places[at]?.y ?? 0) + dy) * size.width + ATLAS_MARGIN + dx);
      pixels.fill(255 - (255 * Math.abs(shade(dx, dy) - paper)) / contrast, to, to + 3);
    });
  });
  return { image: { ...size, pixels }, places };
}
