// A grid that its program only paints, read from the window's picture.
import {
  centre,
  DeskhandError,
  intersection,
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
import type { OpenTable } from './open-table.ts';
import { ScrolledTable, type Surface } from './scrolled.ts';
import type { Scroller } from './scroller.ts';
import { notWhole } from './source.ts';

const SURE = 0.85;
/** How far OCR's idea of where a text starts and ends may be from its ink. */
const SLACK = 4;
const REPAINTS_MS = 1000;
const LOOK_AGAIN_MS = 50;
const FAR = 1e6;
/** The sweep moves by half of this many notches. */
const VIEW_NOTCHES = 4;
const NOTCHES_TO_START = 20;

export async function openPainted(scroller: Scroller, table: Placed, tree: WindowTree): Promise<OpenTable> {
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
  const surface = new PaintedSurface(scroller, table, box);
  if (scroller.isAllowed && !scroller.step.may('input'))
    throw new DeskhandError(
      'permission_denied',
      `Only the wheel can show whether ${controlLabel(control)} has more rows, and that needs the "input" ability.`,
      { facts: { needsInputIn: holder.process.app } },
    );
  if (scroller.isAllowed) await surface.requireAllColumns();
  return { table, source: new ScrolledTable(scroller, table, surface, await surface.look()) };
}

/** Its places are notches of the wheel, counted from where it was found. */
class PaintedSurface implements Surface {
  readonly tellsPlaces = false;
  readonly mayGrow = false;
  readonly #scroller: Scroller;
  readonly #table: Placed;
  readonly #box: Rect;
  #y = 0;
  #top = -FAR;
  #headers?: string[];

  constructor(scroller: Scroller, table: Placed, box: Rect) {
    this.#scroller = scroller;
    this.#table = table;
    this.#box = box;
  }

  async look(): Promise<DrawnPart> {
    const picture = await this.#picture();
    const [head, ...body] = findGridCells(picture);
    if (!head) throw notWhole(this.#table.control, 'its picture shows no text');
    // The headers may hide a part of the first row, and the lower edge a part of the last.
    const isCut = ({ bottom }: PaintedRow, at: number) =>
      bottom >= picture.height - 1 || (!at && this.#y > this.#top && body.length > 3);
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
      view: { x: 0, y: this.#y, width: 1, height: VIEW_NOTCHES },
      room: { top: this.#top, bottom: FAR, right: 0 },
    };
  }

  async moveTo({ y }: Point): Promise<void> {
    if (y > -FAR) {
      const notches = Math.sign(y - this.#y) * Math.ceil(Math.abs(y - this.#y));
      if (await this.#turn(0, notches)) this.#y += notches;
      return;
    }
    while (await this.#turn(0, -NOTCHES_TO_START)) this.#y -= NOTCHES_TO_START;
    this.#top = this.#y;
  }

  cell(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  async requireAllColumns(): Promise<void> {
    for (const dx of [1, -1]) {
      if (!(await this.#turn(dx, 0, ([head]) => head?.cells))) continue;
      await this.#turn(-dx, 0);
      throw notWhole(
        this.#table.control,
        'some of its columns are out of view',
        'Make the window wider first.',
      );
    }
  }

  /** False if the grid's text stays where it was. A blinking caret is no movement. */
  async #turn(dx: number, dy: number, part = (rows: PaintedRow[]): unknown => rows): Promise<boolean> {
    const { step } = this.#scroller;
    const { holder } = this.#table;
    const actor = this.#scroller.prepare(this.#table);
    const marks = async () => {
      const picture = await this.#picture();
      const rows = findGridCells(picture);
      const boxes = dx ? [] : rows.flatMap(({ cells }) => cells.flatMap(({ lines }) => lines));
      return (
        JSON.stringify(part(rows)) +
        boxes
          .map((box) =>
            cut(picture.values, picture.width, box).reduce((sum, value, at) => sum + value * at, 0),
          )
          .join()
      );
    };
    const aim = { point: centre(this.#box), holder };
    let before = '';
    await actor.input(holder, 'auto', async (sender) => {
      await sender.reach(aim);
      await sender.send([{ type: 'move', to: aim.point }], aim);
      before = await marks();
      await sender.send([{ type: 'wheel', dx, dy }], aim);
    });
    const deadline = performance.now() + REPAINTS_MS;
    for (let last = before; ;) {
      await step.progress.pause(LOOK_AGAIN_MS);
      const now = await marks();
      if ((now !== before && now === last) || performance.now() > deadline) return now !== before;
      last = now;
    }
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
    const texts: string[][] = [];
    for (const { cells } of rows) {
      const read = cells.map(({ lines }) => lines.map(readLine));
      const row = read.map((lines) => lines.flatMap((line) => line.words.map(({ text }) => text)).join(' '));
      const doubted = read.findIndex(
        (lines, at) => cells[at]?.isCut || /(\.{3}|…)$/.test(row[at] ?? '') || !lines.every(isSure),
      );
      if (texts.length && doubted >= 0)
        throw doubt(this.#table, texts[0]?.[doubted] || `column ${doubted + 1}`, row, doubted);
      texts.push(row);
    }
    return texts;
  }
}

function isSure({ words, place }: { words: TextWord[]; place: Rect }): boolean {
  let reached = place.x;
  for (const [at, { box, confidence = 0 }] of words.entries()) {
    if (confidence < SURE || box.x - reached > (at ? 1.5 * place.height : SLACK)) return false;
    reached = box.x + box.width;
  }
  return words.length > 0 && place.x + place.width - reached <= SLACK;
}

function doubt({ control }: Placed, header: string, row: string[], column: number): DeskhandError {
  return new DeskhandError(
    'target_unavailable',
    `OCR is not sure of a cell of ${controlLabel(control)}, under ${quote(header, 60)}. It reads ${quote(row[column] ?? '')} in the row ${quote(row.join(' | '))}.`,
    { hint: 'Widen that column, or make the text larger.' },
  );
}
