import { distance } from 'fastest-levenshtein';

const MAX_COMPARED_LENGTH = 80;

/** Each unknown name is compared with the same few known ones, many times over. */
const recentWords = new Map<string, string[]>();
const MAX_RECENT_NAMES = 1000;

/** `onFailure`, `On-Failure` and `on failures` are all "on", "failure". */
export function wordsOf(name: string): string[] {
  if (recentWords.size >= MAX_RECENT_NAMES) recentWords.clear();
  const words = recentWords.get(name) ?? split(name);
  recentWords.set(name, words);
  return words;
}

function split(name: string): string[] {
  const plain = name
    .slice(0, MAX_COMPARED_LENGTH)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase();
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) =>
    word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : word,
  );
}

const sorted = (text: string) => [...text].sort().join('');

/** One slip of the fingers apart: letter case, punctuation, a plural, one letter, or two letters swapped. */
export function isSlipOf(written: string, known: string): boolean {
  const [a, b] = [wordsOf(written).join(''), wordsOf(known).join('')];
  if (a === b) return a !== '';
  if (Math.max(a.length, b.length) < 4 || Math.abs(a.length - b.length) > 1) return false;
  // "rate" and "date" are two words, and fingers seldom miss the first letter.
  if (a.length <= 5 && a[0] !== b[0] && sorted(a) !== sorted(b)) return false;
  const apart = distance(a, b);
  if (apart !== 2 || sorted(a) !== sorted(b)) return apart === 1;
  // Fingers swap letters that are close together: "owner" is no slip of "or_new".
  const differing = [...a].flatMap((letter, index) => (letter === b[index] ? [] : index));
  return Math.max(...differing) - Math.min(...differing) <= 2;
}

/** Looser than a slip: `run_once` for `once`, `precond` for `precondition`, `Amount (EUR)` for `amount`. */
export function resembles(written: string, known: string): boolean {
  const [words, wanted] = [wordsOf(written), wordsOf(known)];
  const [a, b] = [words.join(''), wanted.join('')];
  if (!a || !b) return false;
  return (
    isSlipOf(written, known) ||
    wanted.every((word) => words.some((other) => isSlipOf(other, word))) ||
    (a.length >= 4 && b.startsWith(a)) ||
    (b.length >= 5 && a.startsWith(b)) ||
    (b.length >= 8 && Math.abs(a.length - b.length) <= 2 && distance(a, b) <= 2)
  );
}

/** "Order No", "order-no" and "order_no" are one name. */
export const plainName = (name: string): string =>
  name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
