import { DeskhandError } from '../../native/port/index.ts';
import { quote } from '../base/text.ts';

/** As long as any path, title or address can be. */
const MAX_NAME_LENGTH = 32_767;
/** Each control is compared with what is sought. */
const MAX_SOUGHT_LENGTH = 100_000;

/** Arguments that carry data, with all that is inside them. Only the size of a request limits these. */
const data = /^(text|values?|content|yaml|params|steps|expression|template|(expected|verify)_text)$/;

/** Throws for a text that is longer than anything that it could name, before any work is spent on it. */
export function requireModestArguments(tool: string, args: unknown, readOnly: boolean): void {
  const check = (value: unknown, name: string, limit: number): void => {
    if (typeof value === 'string' && value.length > limit) {
      throw new DeskhandError(
        'invalid_request',
        `${tool}: ${quote(name, 40)} may have at most ${limit} characters.`,
      );
    }
    if (Array.isArray(value)) return value.forEach((item) => check(item, name, limit));
    for (const [key, item] of typeof value === 'object' && value ? Object.entries(value) : []) {
      check(key, "an argument's name", MAX_NAME_LENGTH);
      const forData = readOnly && key !== 'template' ? MAX_SOUGHT_LENGTH : Infinity;
      check(item, key, data.test(key) ? forData : limit);
    }
  };
  check(args, 'the arguments', MAX_NAME_LENGTH);
}
