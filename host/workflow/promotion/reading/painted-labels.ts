// Where a program paints its fields, their labels are only in the picture.
import { Transformer } from '@napi-rs/image';
import { resolveHome } from '../../../base/home.ts';
import {
  centre,
  contains,
  flatten,
  frameFile,
  intersection,
  type ControlNode,
  type Moment,
  type Point,
  type Rect,
} from '../../../contract/index.ts';
import type { Trajectory } from '../../../recording/index.ts';
import { isPainted } from '../../../session/actions/text/painted-grid.ts';
import { isUnsure, phraseOf } from '../../../vision/phrases.ts';
import { Vision } from '../../../vision/vision.ts';
import { isByPixel, type Move } from './move.ts';

interface Words {
  text: string;
  box: Rect;
}
type Frame = NonNullable<Moment['frame']>;

const READ_TIMEOUT_MS = 30_000;
const MAX_PICTURES = 30;
const HEADER_MARGIN = 3;

/** The editor that a painted grid has over its current cell. */
export function editorIn(
  root: ControlNode | undefined,
  grid: ControlNode | undefined,
): ControlNode | undefined {
  if (!grid || !isPainted(grid)) return undefined;
  const isOver = ({ role, offscreen, bounds }: ControlNode) =>
    role === 'edit' && !offscreen && !!bounds && !!grid.bounds && contains(grid.bounds, centre(bounds));
  const [editor, another] = root ? flatten(root).filter(isOver) : [];
  return another ? undefined : editor;
}

/** The headers of a grid, from that of the editor's column on. */
function headersFrom(editor: Rect, words: Words[]): Words[] {
  const headers = words.filter(({ box }) => centre(box).x > editor.x).sort((a, b) => a.box.x - b.box.x);
  return headers[0] && headers[0].box.x < editor.x + editor.width ? headers : [];
}

/** The text to the left on the same line, or else the nearest above. */
function labelAt({ x, y }: Point, words: Words[]): Words[] {
  const left = words.filter(({ box }) => box.x + box.width <= x && Math.abs(centre(box).y - y) < box.height);
  const over = words.filter(({ box, text }) => text.endsWith(':') && box.y + box.height < y && box.x <= x);
  return [...left.sort((a, b) => b.box.x - a.box.x), ...over.sort((a, b) => b.box.y - a.box.y)].slice(0, 1);
}

/** Reads parts of a recording's pictures, in the screen's coordinates. */
class Pictures {
  readonly vision = new Vision({ home: resolveHome(), languages: () => ['eng'] });
  readonly #trajectory: Trajectory;
  readonly #read = new Map<string, Words[]>();

  constructor(trajectory: Trajectory) {
    this.#trajectory = trajectory;
  }

  /** Pictures of the same `place` are taken to have the same labels. */
  async wordsIn(
    place: string,
    frame: Frame | undefined,
    area = frame?.provenance.source_rect,
  ): Promise<Words[]> {
    const part = frame && area && intersection(area, frame.provenance.source_rect);
    if (!part || this.#read.has(place) || this.#read.size >= MAX_PICTURES) return this.#read.get(place) ?? [];
    const { sha256, source_rect: source, scale } = frame.provenance;
    const [x, y, width, height] = [part.x - source.x, part.y - source.y, part.width, part.height].map(
      (length) => Math.floor(length * scale),
    );
    const bytes = await new Transformer(await this.#trajectory.file(frameFile(sha256)))
      .crop(x ?? 0, y ?? 0, width ?? 0, height ?? 0)
      .png();
    const { page } = await this.vision.read(
      { name: 'A picture of the recording', bytes },
      AbortSignal.timeout(READ_TIMEOUT_MS),
    );
    const words = page
      .map(phraseOf)
      .filter((phrase) => !isUnsure(phrase) && /\p{L}{2}/u.test(phrase.text))
      .map(({ text, box }) => ({
        text,
        box: {
          x: part.x + box.x / scale,
          y: part.y + box.y / scale,
          width: box.width / scale,
          height: box.height / scale,
        },
      }));
    this.#read.set(place, words);
    return words;
  }
}

async function labelsOf(move: Move, previous: Move | undefined, pictures: Pictures): Promise<Words[]> {
  const { control, before, step, asked } = move;
  const frame = step.before?.frame;
  const editor = editorIn(before, control)?.bounds;
  if (editor && control?.bounds) {
    const strip = {
      ...control.bounds,
      y: control.bounds.y - editor.height - HEADER_MARGIN,
      height: editor.height + HEADER_MARGIN,
    };
    // The grid may have scrolled sideways since the last cell.
    return headersFrom(editor, await pictures.wordsIn(`${control.id} ${editor.x}`, frame, strip));
  }
  const { point } = isByPixel(move)
    ? step
    : !asked.target && previous?.verb === 'click' && (isByPixel(previous) || !previous.control)
      ? previous.step
      : {};
  return point && !asked.seen
    ? labelAt(point, await pictures.wordsIn(`${step.window?.handle} ${step.window?.title}`, frame))
    : [];
}

export async function addPaintedLabels(moves: Move[], trajectory: Trajectory): Promise<void> {
  const pictures = new Pictures(trajectory);
  try {
    for (const [at, move] of moves.entries()) {
      const { verb, control } = move;
      if (verb === 'type' && !move.painted && (!control || isPainted(control) || control.role === 'window'))
        move.painted = (await labelsOf(move, moves[at - 1], pictures)).map(({ text }) => text);
    }
  } finally {
    await pictures.vision.close();
  }
}
