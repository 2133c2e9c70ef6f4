import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';

/** JSON as people write it, with comments and trailing commas. With a `problem`, `value` is what could be made out. */
export function parseJsonc(text: string): { value: unknown; problem?: string } {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return { value };
  const cause = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  return { value, problem: `Line ${text.slice(0, first.offset).split('\n').length} is not JSON: ${cause}.` };
}
