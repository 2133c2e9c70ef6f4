// What a window paints without telling its tree, read from its picture.
import { DeskhandError, intersection, type Frame, type WindowInfo } from '../../contract/index.ts';
import { paint } from '../../image/picture.ts';
import { cut, grown, moved, toGrey, type Grey } from '../../vision/grey.ts';
import { isUnsure } from '../../vision/phrases.ts';
import { findTextRegions } from '../../vision/text-regions.ts';
import type { Step } from '../pipeline/step.ts';
import type { PaintedArea } from '../shown/painted-lines.ts';
import { untoldAreas, type UntoldArea } from '../shown/untold-areas.ts';
import type { WindowTree } from '../shown/window-tree.ts';
import { PictureSearch } from './picture-search.ts';
import { WindowReader } from './window-reader.ts';

/** A reply waits no longer for OCR. */
const READING_MS = 12_000;
/** A letter that touches the edge of an image is not found. */
const MARGIN = 4;
/** Borders and shadows lie along the edge. */
const RIM = MARGIN + 4;
const MIN_STEP = 24;
const MAX_CORNERS = 3;
/** OCR reads an icon as a few letters of which it is unsure. */
const MAX_ICON_LETTERS = 3;

/** The areas that are not simply empty. `holders` narrows it to some of the window's dialogs. */
export async function readPaintedAreas(
  step: Step,
  tree: WindowTree,
  { frame, holders }: { frame?: Frame; holders?: readonly WindowInfo[] } = {},
): Promise<PaintedArea[]> {
  if (step.pixels) return [];
  const areas = untoldAreas(tree, step.family).filter(({ holder }) => holders?.includes(holder) ?? true);
  if (!areas.length) return [];
  // A window that cannot be pictured, such as a minimised one, is still answered for.
  const whole = frame ?? (await new WindowReader(step).frame().catch(() => void step.check()));
  const deadline = performance.now() + READING_MS;
  const painted: PaintedArea[] = [];
  // Fields come before canvases, which may use up the time.
  for (const area of areas.toReversed()) {
    const part = whole && partOf(whole, area);
    const grey = part && toGrey(part);
    if (!part || !grey || (!area.isCanvas && isEven(grey))) continue;
    const phrases = findTextRegions(grey).length ? await wordsIn(step, tree, part, deadline) : [];
    painted.push({ box: area.box, holder: area.holder, phrases });
  }
  return painted.sort((a, b) => a.box.y - b.box.y || a.box.x - b.box.x);
}

async function wordsIn(step: Step, tree: WindowTree, part: Frame, deadline: number) {
  const left = deadline - performance.now();
  if (left <= 0) return undefined;
  const late = () => new DeskhandError('timeout', 'OCR is taking too long.');
  const read = (signal: AbortSignal) => new PictureSearch(step, tree).read({ signal }, part);
  const text = await step.progress.limited(left, late, read).catch(() => void step.check());
  return text?.lines.filter((phrase) => phrase.text.length > MAX_ICON_LETTERS || !isUnsure(phrase));
}

/** The area's own pixels, with its background around them and in place of what covers it. */
function partOf(frame: Frame, { box, covered }: UntoldArea): Frame | undefined {
  const shown = intersection(box, frame.source);
  if (!shown) return undefined;
  const own = cut(frame.pixels, frame.width, moved(shown, -frame.source.x, -frame.source.y), 4);
  const background = commonest(new Uint32Array(own.buffer));
  const source = grown(shown, MARGIN);
  const colours = new Uint32Array(source.width * source.height).fill(background);
  const pixels = Buffer.from(colours.buffer);
  paint(pixels, source, frame, shown);
  const hidden = [...covered, ...frame.redactions.map(({ rect }) => rect)];
  for (const cover of hidden.flatMap((one) => intersection(grown(one, 1), source) ?? [])) {
    for (let row = cover.y - source.y; row < cover.y - source.y + cover.height; row++) {
      const start = row * source.width + cover.x - source.x;
      colours.fill(background, start, start + cover.width);
    }
  }
  return { ...frame, width: source.width, height: source.height, source, pixels };
}

function commonest(colours: Uint32Array): number {
  const stride = Math.ceil(colours.length / 97);
  const samples = Array.from({ length: colours.length / stride }, (_, index) => colours[index * stride] ?? 0);
  const count = (colour: number) => samples.filter((other) => other === colour).length;
  return samples.reduce((best, colour) => (count(colour) > count(best) ? colour : best), samples[0] ?? 0);
}

/** With hardly a corner: a plain colour, a gradient, straight rules, or the end of a frame. */
function isEven({ values, width, height }: Grey): boolean {
  let corners = 0;
  for (let y = RIM; y < height - RIM; y++) {
    for (let at = y * width + RIM, end = at + width - 2 * RIM; at < end; at++) {
      const value = values[at] ?? 0;
      const stepsFrom = (other: number) => Math.abs(value - (values[other] ?? 0)) >= MIN_STEP;
      if (value !== values[at - 1] && stepsFrom(at - 1) && stepsFrom(at - width) && ++corners > MAX_CORNERS)
        return false;
    }
  }
  return true;
}
