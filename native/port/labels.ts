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
const MAX_LISTED = 40;

function quoteStart(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** The items with this label. An exact match wins over a plain one. */
export function withLabel<Item extends { name: string }>(items: readonly Item[], label: string): Item[] {
  const exact = items.filter((item) => item.name === label);
  return exact.length ? exact : items.filter((item) => plainLabel(item.name) === plainLabel(label));
}

/** The one item with this label. */
export function pickByLabel<Item extends { name: string }>(
  items: readonly Item[],
  label: string,
  where: string,
): Item {
  const [match, ...others] = withLabel(items, label);
  const quoted = quoteStart(label);
  if (!match) {
    const names = listed(items);
    throw new DeskhandError('not_found', `There is no ${quoted} in ${where}.`, {
      hint: names ? `It has ${names}.` : 'It is empty.',
    });
  }
  if (others.length) {
    throw new DeskhandError('ambiguous', `${others.length + 1} items in ${where} are called ${quoted}.`, {
      hint: 'Open it and click the one that you mean.',
    });
  }
  return match;
}

/** Whether an option's name starts with `label`. The start of a number is another number: "Port 1" is not "Port 12". */
export function beginsWithLabel(name: string, label: string): boolean {
  const [whole, start] = [plainLabel(name), plainLabel(label)];
  const cutsNumber = /\d$/.test(start) && /^[.,]?\d/.test(whole.slice(start.length));
  return start !== '' && whole.startsWith(start) && !cutsNumber;
}

/** The option with this label, or else the only one that begins with it. */
export function pickOption<Item extends { name: string }>(
  options: readonly Item[],
  label: string,
  where: string,
): Item {
  const begun = withLabel(options, label).length
    ? []
    : options.filter(({ name }) => beginsWithLabel(name, label));
  if (begun.length < 2) return begun[0] ?? pickByLabel(options, label, where);
  throw new DeskhandError(
    'ambiguous',
    `${begun.length} options of ${where} begin with ${quoteStart(label)}.`,
    {
      hint: `They are ${listed(begun)}.`,
    },
  );
}

function listed(items: readonly { name: string }[]): string {
  const names = items.filter((item) => item.name).map((item) => quoteStart(item.name.trim()));
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  return names.slice(0, MAX_LISTED).join(', ') + more;
}
