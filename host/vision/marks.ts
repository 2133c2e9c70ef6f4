import { intersection, subtract, type Frame, type Rect } from '../../native/port/index.ts';
import { grown, moved } from './grey.ts';

interface Mark {
  /** On the screen. */
  box: Rect;
  number: number;
}

/** Each digit is five rows of three dots, a row to an octal digit. No font has to be installed. */
const digits = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];
const colours = [
  [190, 18, 60],
  [29, 78, 216],
  [21, 128, 61],
  [147, 51, 234],
  [180, 83, 9],
];
const WHITE = [255, 255, 255];

/** A copy of `frame` with each box outlined and numbered, legibly once it is shrunk by `scale`. */
export function drawMarks(frame: Frame, marks: readonly Mark[], scale: number): Frame {
  const { width, height, source } = frame;
  const pixels = Buffer.from(frame.pixels);
  const dot = Math.round(2 / scale);
  const fill = (box: Rect, colour: number[] = WHITE) => {
    const part = intersection(box, { x: 0, y: 0, width, height });
    for (let row = 0; part && row < part.height; row++) {
      const from = ((part.y + row) * width + part.x) * 4;
      pixels.fill(Uint8Array.of(...colour, 255), from, from + part.width * 4);
    }
  };
  const placed = marks.map(({ box, number }) => ({
    box: moved(box, -source.x, -source.y),
    text: String(number),
    colour: colours[number % colours.length],
  }));
  for (const { box, colour } of placed)
    for (const side of subtract(grown(box, dot >> 1), box)) fill(side, colour);
  for (const { box, text, colour } of placed) {
    const size = { width: (4 * text.length + 1) * dot, height: 7 * dot };
    // Mostly outside its box, so that it hides little of the label.
    const x = Math.max(0, Math.min(width - size.width, box.x - (size.width >> 1)));
    const y = Math.max(0, Math.min(height - size.height, box.y - 5 * dot));
    fill({ x, y, ...size }, colour);
    [...text].forEach((digit, place) => {
      for (let index = 0; index < 15; index++) {
        if (!(((digits[Number(digit)] ?? 0) >> (14 - index)) & 1)) continue;
        const [column, row] = [1 + 4 * place + (index % 3), 1 + Math.floor(index / 3)];
        fill({ x: x + column * dot, y: y + row * dot, width: dot, height: dot });
      }
    });
  }
  return { ...frame, pixels };
}
