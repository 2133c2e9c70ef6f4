import { DeskhandError } from './errors.ts';

/** A label as a person would say it: no mnemonic marks, shortcut, trailing dots or letter case. */
export function plainLabel(label: string): string {
  return label
    .replace(/\t.*$/s, '')
    .replace(/[&_]/g, '')
    .trim()
    .replace(/(\.{3}|…)$/, '')
    .trim()
    .toLowerCase();
}

const MAX_QUOTED = 80;

function quoteStart(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** The one item with this label. An exact match wins over a plain one. */
export function pickByLabel<Item extends { name: string }>(
  items: readonly Item[],
  label: string,
  where: string,
): Item {
  const exact = items.filter((item) => item.name === label);
  const [match, ...others] = exact.length
    ? exact
    : items.filter((item) => plainLabel(item.name) === plainLabel(label));
  const quoted = quoteStart(label);
  if (!match) {
    const names = items.filter((item) => item.name).map((item) => quoteStart(item.name.trim()));
    throw new DeskhandError('not_found', `There is no ${quoted} in ${where}.`, {
      hint: names.length ? `It has ${names.slice(0, 40).join(', ')}.` : 'It is empty.',
    });
  }
  if (others.length) {
    throw new DeskhandError('ambiguous', `${others.length + 1} items in ${where} are called ${quoted}.`, {
      hint: 'Open it and click the one that you mean.',
    });
  }
  return match;
}
