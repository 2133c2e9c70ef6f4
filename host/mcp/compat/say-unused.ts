import { quote } from '../../base/text.ts';

const MAX_NAMED = 10;

export function sayUnused(names: readonly string[]): string {
  const listed = names.slice(0, MAX_NAMED).map((name) => quote(name, 40));
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return `These arguments had no effect: ${listed.join(', ')}${more}.`;
}
