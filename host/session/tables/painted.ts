// A grid that its program only paints, read from the window's picture.
import { hash } from 'node:crypto';
import {
  centre,
  DeskhandError,
  intersection,
  type Control,
  type DrawnPart,
  type Point,
  type Rect,
  type TextWord,
} from '../../contract/index.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { cut, moved, toGrey, type Grey } from '../../vision/grey.ts';
import { atlasOf, findGridCells, type PaintedRow } from '../../vision/grid-cells.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { columnOf } from './columns.ts';
import type { OpenTable } from './open-table.ts';
import { ScrolledTable, type Surface } from './scrolled.ts';
import type { Scroller } from './scroller.ts';
import { notWhole } from './source.ts';
import { FAR, Wheel } from './wheel.ts';

const SURE = 0.85;
/** How far OCR's idea of where a text starts and ends may be from its ink. */
const SLACK = 4;
/** The sweep moves by half of this many notches. */
const VIEW_NOTCHES = 4;

/** With `columns`, the others are left empty, so that their symbols do not fail it. */
export async function openPainted(
  scroller: Scroller,
  table: Placed,
  tree: WindowTree,
  columns?: readonly string[],
): Promise<OpenTable> {
  const { control, holder } = table;
  const isBar = ({ role, bounds }: (typeof tree)['root']) => role === 'scroll bar' && bounds;
  const box =
    control.bounds && !control.offscreen && intersection(control.shown ?? control.bounds, holder.bounds);
  if (!box) throw new DeskhandError('target_unavailable', `${controlLabel(control)} is not on the screen.`);
  const over = tree
    .nodes()
    .filter((node) => node.bounds && !node.offscreen && intersection(node.bounds, box));
  if (over.some(({ password }) => password))
    throw new DeskhandError(
      'hard_denied',
      `${controlLabel(control)} has a password field in it, which is never read.`,
    );
  for (const { bounds: bar = box } of over.filter(isBar)) {
    if (bar.height > bar.width) box.width = Math.min(box.width, bar.x > box.x ? bar.x - box.x : Infinity);
    else box.height = Math.min(box.height, bar.y > box.y ? bar.y - box.y : Infinity);
  }
  const surface = new PaintedSurface(scroller, table, box, columns);
  if (scroller.isAllowed) await surface.requireAllColumns();
  return { table, source: new ScrolledTable(scroller, table, surface, await surface.look()) };
}

class PaintedSurface implements Surface {
  readonly tellsPlaces = false;
  readonly mayGrow = false;
  readonly #scroller: Scroller;
  readonly #table: Placed;
  readonly #box: Rect;
  readonly #columns?: readonly string[];
  readonly #wheel: Wheel;
  #headers?: string[];

  constructor(scroller: Scroller, table: Placed, box: Rect, columns?: readonly string[]) {
    this.#columns = columns;
    this.#scroller = scroller;
    this.#table = table;
    this.#box = box;
    this.#wheel = new Wheel(scroller, table, box, () => this.#marks());
  }

  async look(): Promise<DrawnPart> {
    const picture = await this.#picture();
    const [head, ...body] = findGridCells(picture);
    if (!head) throw notWhole(this.#table.control, 'its picture shows no text');
    // The headers may hide a part of the first row, and the lower edge a part of the last.
    const isCut = ({ bottom }: PaintedRow, at: number) =>
      bottom >= picture.height - 1 || (!at && this.#wheel.y > this.#wheel.top && body.length > 3);
    const whole = body.filter((row, at) => !isCut(row, at));
    const [headers = [], ...rows] = await this.#read(picture, [head, ...whole]);
    this.#headers ??= headers;
    if (headers.join() !== this.#headers.join())
      throw notWhole(
        this.#table.control,
        'its headers or columns do not stay as it is scrolled',
        'Name a control that holds the headers too.',
      );
    return {
      headers,
      rows: rows.map((cells, index) => ({ index, cells, top: 0, bottom: 0 })),
      isNumbered: false,
      partial: true,
      busy: false,
      view: { x: 0, y: this.#wheel.y, width: 1, height: VIEW_NOTCHES },
      room: { top: this.#wheel.top, bottom: FAR, right: 0 },
    };
  }

  moveTo({ y }: Point): Promise<void> {
    return this.#wheel.moveTo(y);
  }

  cell(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async requireAllColumns(): Promise<void> {
    const headers = async () => JSON.stringify(findGridCells(await this.#picture())[0]?.cells);
    for (const dx of [1, -1]) {
      if (!(await this.#wheel.turn(dx, 0, headers))) continue;
      await this.#wheel.turn(-dx, 0, headers);
      throw notWhole(
        this.#table.control,
        'some of its columns are out of view',
        'Make the window wider first.',
      );
    }
  }

  /** Of its texts alone, since a blinking caret is no movement. */
  async #marks(): Promise<string> {
    const picture = await this.#picture();
    const lines = findGridCells(picture).flatMap(({ cells }) => cells.flatMap((cell) => cell.lines));
    return lines.map((line) => `${line.y} ${hash('sha1', cut(picture.values, picture.width, line))}`).join();
  }

  async #picture(): Promise<Grey> {
    const frame = await new WindowReader(this.#scroller.step).frame();
    const box = moved(
      intersection(this.#box, frame.source) ?? frame.source,
      -frame.source.x,
      -frame.source.y,
    );
    return toGrey({ ...box, pixels: cut(frame.pixels, frame.width, box, 4) });
  }

  /** Every cell's text. One that OCR doubts, or of which it has passed over a mark, fails the reading. */
  async #read(picture: Grey, rows: PaintedRow[]): Promise<string[][]> {
    const { step } = this.#scroller;
    const boxes = rows.flatMap(({ cells }) => cells.flatMap(({ lines }) => lines));
    const { image, places } = atlasOf(picture, boxes);
    // The system's own engine does not say how sure it is.
    const { page } = await step.session.context.vision.read(image, step.progress.signal, undefined);
    step.check();
    const words = page.flat();
    const readLine = (line: Rect) => {
      const place = places[boxes.indexOf(line)] ?? line;
      const own = words.filter(
        ({ box }) => centre(box).y >= place.y - SLACK && centre(box).y < place.y + place.height + SLACK,
      );
      return { words: own.sort((one, other) => one.box.x - other.box.x), place };
    };
    const [head = [], ...body] = rows.map(({ cells }) =>
      cells.map(({ lines, isCut }) => {
        const read = lines.map(readLine);
        const own = read.flatMap((line) => line.words);
        const text = own.map((word) => word.text).join(' ');
        const isWhole = !isCut && !/(\.{3}|…)$/.test(text) && read.every(isAllRead);
        return { text, isWhole, isSure: own.every(({ confidence = 0 }) => confidence >= SURE) };
      }),
    );
    const headers = head.map(({ text }) => text);
    const { control } = this.#table;
    const wanted =
      this.#columns?.map((column) => columnOf({ headers, rows: [] }, column, control)) ?? headers.keys();
    const isWanted = new Set(wanted);
    // A header may have an arrow beside it, and one that was asked for by name has been read rightly.
    const doubtedHeader = this.#columns ? -1 : head.findIndex(({ isSure }) => !isSure);
    if (doubtedHeader >= 0) throw doubt(control, 'a header', headers, doubtedHeader);
    const texts = body.map((cells) => {
      const row = cells.map(({ text }) => text);
      const at = cells.findIndex(
        ({ isWhole, isSure }, column) => isWanted.has(column) && !(isWhole && isSure),
      );
      if (at >= 0)
        throw doubt(control, `a cell under ${quote(headers[at] || `Column ${at + 1}`, 60)}`, row, at);
      return row.map((text, column) => (isWanted.has(column) ? text : ''));
    });
    return [headers, ...texts];
  }
}

function isAllRead({ words, place }: { words: TextWord[]; place: Rect }): boolean {
  let reached = place.x;
  for (const [at, { box }] of words.entries()) {
    if (box.x - reached > (at ? 1.5 * place.height : SLACK)) return false;
    reached = box.x + box.width;
  }
  return words.length > 0 && place.x + place.width - reached <= SLACK;
}

function doubt(grid: Control, what: string, row: string[], column: number): DeskhandError {
  return new DeskhandError(
    'target_unavailable',
    `In ${controlLabel(grid)}, OCR is not sure of ${what}. It reads ${quote(row[column] ?? '')} in the row ${quote(row.join(' | '))}.`,
    { hint: 'Widen that column, make the text larger, or list the "columns" that you need.' },
  );
}
