import { quote } from '../../base/text.ts';
import type { Workflow } from '../format/schema.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { plainName, resembles, wordsOf } from '../language/spelling.ts';
import { ChoiceNeeded } from './choice-needed.ts';

type Param = Workflow['params'][number];

export interface ColumnChoices {
  key: string;
  /** By a column's name, the param that it fills; an empty one leaves the column unused. */
  columns?: Record<string, string>;
  /** The params that have one value for all rows. */
  given?: readonly string[];
}

/** The param that each column fills. */
export function paramsOfColumns(
  header: string[],
  params: Param[],
  choices: ColumnChoices,
): (Param | undefined)[] {
  const names = header.map(plainName);
  const chosen = chosenParams(header, params, choices);
  const taken = new Set(chosen.values());
  const byName = new Map(
    params.filter((param) => !taken.has(param)).map((param) => [plainName(param.name), param]),
  );
  const filling = names.map((name) => (chosen.has(name) ? chosen.get(name) : byName.get(name)));

  const key = plainName(choices.key);
  const seen = new Set<Param | string>();
  names.forEach((name, column) => {
    const use = filling[column] ?? (name === key ? name : undefined);
    if (use && seen.has(use)) {
      throw mistake(
        names.indexOf(name) < column
          ? `The rows have two columns called ${quote(header[column] ?? '')}.`
          : `Two columns fill the param ${quote(filling[column]?.name ?? '')}.`,
        'Rename or remove one of them.',
      );
    }
    if (use) seen.add(use);
  });

  for (const param of params.filter((one) => !seen.has(one) && !choices.given?.includes(one.name))) {
    const near = header.find(
      (cell, column) =>
        !filling[column] &&
        !chosen.has(plainName(cell)) &&
        (resembles(cell, param.name) || (names[column] !== key && shortens(cell, param.name))),
    );
    if (near === undefined) continue;
    throw new ChoiceNeeded(
      'columns',
      `The column ${quote(near)} nearly names the param ${quote(param.name)}, which nothing fills.`,
      `If it is that param, add --column ${quote(`${near}=${param.name}`)}. If not, add --column ${quote(`${near}=`)}.`,
    );
  }
  return filling;
}

function chosenParams(header: string[], params: Param[], { columns = {} }: ColumnChoices) {
  const chosen = new Map<string, Param | undefined>();
  for (const [column, name] of Object.entries(columns)) {
    if (!header.some((cell) => plainName(cell) === plainName(column)))
      throw mistake(
        `--column names ${quote(column)}, but the rows have no such column.`,
        suggest(column, header),
      );
    const param = params.find((one) => plainName(one.name) === plainName(name));
    if (name && !param) {
      const names = params.map((one) => one.name);
      throw mistake(
        `--column names ${quote(name)}, but the workflow has no such param.`,
        suggest(name, names),
      );
    }
    chosen.set(plainName(column), param);
  }
  return chosen;
}

/** `Customer` for `customer_name`, `Qty` for `quantity`, and the other way round. */
function shortens(column: string, param: string): boolean {
  const isWithin = (words: string[], others: string[]) =>
    words.length > 0 && words.every((word) => others.some((other) => abbreviates(word, other)));
  const [words, wanted] = [wordsOf(column), wordsOf(param)];
  return (
    isWithin(words, wanted) ||
    isWithin(wanted, words) ||
    (wanted.length === 1 && isWithin(words.slice(0, 1), wanted))
  );
}

function abbreviates(short: string, long: string): boolean {
  if (short.length < 3 || short[0] !== long[0]) return short === long;
  let found = 0;
  for (const letter of long) if (letter === short[found]) found++;
  return found === short.length;
}
