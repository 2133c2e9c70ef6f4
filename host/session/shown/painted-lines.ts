import type { Rect, WindowInfo } from '../../../native/port/index.ts';
import { plural, quote } from '../../base/text.ts';
import type { ImageGeometry } from '../../image/picture.ts';
import { inRows, isUnsure } from '../../vision/phrases.ts';
import { Neighbours, textOf } from './field-labels.ts';
import type { TextMatch } from './picture-match.ts';
import type { Refs } from './refs.ts';
import type { WindowTree } from './window-tree.ts';

export interface PaintedArea {
  box: Rect;
  holder: WindowInfo;
  /** Absent where it has words that could not be read, or not in time. */
  phrases?: TextMatch[];
}

const MAX_ROWS = 40;
/** A smaller area without words is an icon. */
const MIN_CANVAS = 100;
const MIN_RULER = 250;

/** Where a box is in an observation's image, in the pixels that a target's `x` and `y` take. */
export function placeIn({ source, scale }: ImageGeometry, box: Rect): string {
  const [x, y, width, height] = [box.x - source.x, box.y - source.y, box.width, box.height].map((part) =>
    Math.round(part * scale),
  );
  return `${width}x${height} at ${x},${y}`;
}

export function paintedLines(
  areas: readonly PaintedArea[],
  { tree, refs, image }: { tree: WindowTree; refs: Refs; image: ImageGeometry },
): string[] {
  if (!areas.length) return [];
  const neighbours = new Map<WindowInfo, Neighbours>();
  const labelOf = ({ holder, box }: PaintedArea) => {
    const inHolder = () => tree.nodes().filter((node) => tree.holderOf(node).handle === holder.handle);
    const around = neighbours.get(holder) ?? new Neighbours(inHolder());
    neighbours.set(holder, around);
    const label = around.labelOf(box);
    return label && !label.labels ? ` ${quote(textOf(label), 60)}` : '';
  };
  const rowText = (row: TextMatch[]) =>
    row
      .map(
        (phrase) =>
          `${quote(phrase.text)} [ref=${refs.refOfPictureMatch(phrase)}]${isUnsure(phrase) ? ' [unsure]' : ''}`,
      )
      .join(' | ');
  let icons = 0;
  const lines = areas.flatMap((area) => {
    const label = labelOf(area);
    const head = `- area${label} [${placeIn(image, area.box)}]`;
    if (!area.phrases) return `${head}: its words were not read; use read_text`;
    const isIcon = Math.min(area.box.width, area.box.height) < MIN_CANVAS;
    // OCR takes many an icon for a letter or two.
    const isGlyphs = isIcon && !label && area.phrases.every(({ text }) => text.length <= 2);
    const rows = isGlyphs || isRuler(area) ? [] : inRows(area.phrases);
    const [only] = rows;
    if (only && rows.length === 1) return `${head}: ${rowText(only)}`;
    if (!only && isIcon) icons++;
    if (!only) return isIcon ? [] : `${head}: a picture or canvas`;
    const more = rows.length > MAX_ROWS ? [`(${rows.length - MAX_ROWS} more rows: use read_text)`] : [];
    return [head, ...[...rows.slice(0, MAX_ROWS).map(rowText), ...more].map((row) => `  - ${row}`)];
  });
  const pictures = `${plural(icons, 'small picture')}, which an image shows`;
  // One or two are a grip or a logo.
  if (!lines.length) return icons > 2 ? [`painted, and not in the tree: ${pictures}`] : [];
  return [
    'painted, and not in the tree (words are read by OCR, which can err):',
    ...lines,
    ...(icons ? [`- ${pictures}`] : []),
  ];
}

/** A long strip of numbers, or of ticks that OCR takes for letters. */
function isRuler({ box: { width, height }, phrases = [] }: PaintedArea): boolean {
  const [length, breadth] = [Math.max(width, height), Math.min(width, height)];
  if (length < Math.max(MIN_RULER, 8 * breadth)) return false;
  const words = phrases.flatMap((phrase) => phrase.words);
  const isNumbers = words.length > 3 && !words.some(({ text }) => /\p{L}{2}/u.test(text));
  return isNumbers || (phrases.length > 1 && phrases.every(({ text }) => text.length <= 3));
}
