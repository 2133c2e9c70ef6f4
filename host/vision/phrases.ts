import { distance } from 'fastest-levenshtein';
import { union, type Rect, type TextWord } from '../../native/port/index.ts';

const SURE = 0.9;
const LIKELY = 0.5;

/** Words that stand together on one line. */
export interface Phrase {
  text: string;
  box: Rect;
  words: TextWord[];
}

export function phraseOf(words: TextWord[]): Phrase {
  return {
    text: words.map(({ text }) => text).join(' '),
    box: words.map(({ box }) => box).reduce(union),
    words,
  };
}

export function isUnsure({ words }: Phrase): boolean {
  return words.some(({ confidence = 1 }) => confidence < LIKELY);
}

/** Phrases side by side, left to right, in rows from the top. */
export function inRows<Kind extends Phrase>(phrases: readonly Kind[]): Kind[][] {
  const middle = ({ box }: Phrase) => box.y + box.height / 2;
  const rows: Kind[][] = [];
  for (const phrase of phrases.toSorted((a, b) => middle(a) - middle(b))) {
    const row = rows.at(-1);
    const first = row?.[0];
    if (first && middle(phrase) - middle(first) < Math.min(first.box.height, phrase.box.height) / 2)
      row.push(phrase);
    else rows.push([phrase]);
  }
  return rows.map((row) => row.sort((a, b) => a.box.x - b.box.x));
}

/** Without what OCR often gets wrong: case, spacing, punctuation, and letters that look alike. */
export function folded(text: string): string {
  // A minus sign is no punctuation, so it is set apart from the hyphens.
  const signed = text.normalize('NFKC').replace(/(?<![\p{L}\p{N}])[-–](?=\p{Sc}?\d)/gu, '−');
  const plain = signed.toLowerCase().replace(/\s/g, '');
  // Between digits a mark changes the number; alone, it is all that there is.
  const bare = plain.replace(/(?<!\d)\p{P}|\p{P}(?!\d)/gu, '') || plain;
  return bare.replace(/[i|]/g, 'l');
}

/**
 * Where `wanted` is written, best first. Only the best kind of match is given: a whole label, else whole words,
 * else part of a word, else a doubtful reading that is one letter in eight off. Digits are never guessed.
 */
export function findPhrase(lines: readonly Phrase[], wanted: string, { wholeWords = false } = {}): Phrase[] {
  const key = folded(wanted);
  if (!key) return [];
  const whole = lines.filter((line) => folded(line.text) === key);
  if (whole.length) return whole;
  const runs = inRows(lines).flatMap(joinNeighbours);
  const digits = (text: string) => text.replace(/[^\d.,−]/g, '');
  const tests = [
    (text: string) => text === key,
    (text: string) => !wholeWords && text.includes(key),
    (text: string, { words }: Phrase) =>
      words.some(isDoubtful) &&
      digits(text) === digits(key) &&
      distance(text, key) <= Math.floor(key.length / 8),
  ];
  const maxWords = wanted.split(/\s+/).length + 2;
  for (const fits of tests) {
    const found = runs.flatMap((words) => shortestSpans(words, maxWords, fits));
    if (found.length) return found;
  }
  return [];
}

/** What OCR is sure of is another word, such as another person's name. */
function isDoubtful({ confidence = 0 }: TextWord): boolean {
  return confidence < SURE;
}

/** A wide space may have parted one label in two. */
function joinNeighbours(row: Phrase[]): TextWord[][] {
  const runs: TextWord[][] = [];
  row.forEach(({ box, words }, index) => {
    const before = row[index - 1]?.box;
    if (before && box.x - before.x - before.width < 2 * box.height) runs.at(-1)?.push(...words);
    else runs.push([...words]);
  });
  return runs;
}

function shortestSpans(
  words: TextWord[],
  maxWords: number,
  fits: (text: string, span: Phrase) => boolean,
): Phrase[] {
  const spans: Phrase[] = [];
  for (let from = 0, end = 1; end <= words.length; end++) {
    for (let start = end - 1; start >= Math.max(from, end - maxWords); start--) {
      const span = phraseOf(words.slice(start, end));
      if (!fits(folded(span.text), span)) continue;
      spans.push(span);
      from = end;
    }
  }
  return spans;
}
