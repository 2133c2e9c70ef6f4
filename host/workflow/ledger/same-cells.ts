import type { Item } from '../batch/rows.ts';
import { parseDecimal } from '../language/decimal.ts';

/** A spreadsheet that saves a file again turns 001 into 1, and 1.50 into 1.5. */
export const asSaved = (text: string): string =>
  (text.length < 100 ? parseDecimal(text)?.toFixed() : undefined) ?? text.trim();

/** It also writes a date in its own way. Which of 01/02 is the month cannot be told, so only a leading year frees the order. */
function isSameDate(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) =>
    /^(\d{1,4})[-./](\d\d?)[-./](\d{1,4})$/.exec(text.trim())?.slice(1),
  );
  if (!first || !second) return false;
  const anyOrder = (first[0]?.length === 4) !== (second[0]?.length === 4);
  const [one, other] = [first, second].map((parts) => {
    const numbers = parts.map((part) => Number(part) % 100);
    return String(anyOrder ? numbers.sort((x, y) => x - y) : numbers);
  });
  return one === other;
}

export function haveSameCells(a: Item['params'], b: Item['params'], columns: readonly string[]): boolean {
  return columns.every((name) => {
    const [one, other] = [a[name] ?? '', b[name] ?? ''];
    return one === other || asSaved(one) === asSaved(other) || isSameDate(one, other);
  });
}
