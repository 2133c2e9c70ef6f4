import { CsvError, parse } from 'csv-parse/sync';
import { decodeText, NotText } from '../../base/decode-text.ts';
import { mistake } from '../language/mistake.ts';
import { ChoiceNeeded } from './choice-needed.ts';
import {
  HEADER_WITHIN_LINES,
  isFilled,
  likeliestHeader,
  requireFewEnough,
  type HeaderSigns,
  type Line,
  type Table,
} from './table.ts';

const delimiters = [',', ';', '\t', '|'];
const MAX_DELIMITERS_A_LINE = 100_000;
const ENCODING_HINT =
  'Save the sheet as .xlsx or "CSV UTF-8", or name its encoding. Excel\'s plain "CSV" needs --encoding windows-1252 in Western Europe and the Americas.';

/** `openQuote` is the line below the last whole one, if the file ends inside quotes. */
function split(text: string, delimiter: string, to?: number, ltrim = false) {
  const lines: Line[] = [];
  let ended = 0;
  const keep = (record: string[], { lines: last }: { lines: number }) => {
    ended = last;
    const width = record.findLastIndex(isFilled) + 1;
    if (!width) return null;
    // A spreadsheet's way of keeping leading zeros: ="007".
    const cells = record.map((cell) => cell.replace(/^="(.*)"$/s, '$1'));
    lines.push({ cells, number: last + 1 - record.join().split('\n').length });
    if (to === undefined) requireFewEnough(lines.length, width);
    return record;
  };
  try {
    parse(text, {
      delimiter,
      to,
      ltrim,
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      on_record: keep,
    });
    return { lines };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { lines, openQuote: text.split('\n').findIndex((line, at) => at >= ended && line) + 1 };
  }
}

function textOf(bytes: Uint8Array, encoding?: string): string {
  try {
    const text = decodeText(bytes, { encoding, subject: 'the rows', hint: ENCODING_HINT });
    if (!text.includes('\0')) return text.replace(/\r\n?/g, '\n');
  } catch (error) {
    throw error instanceof NotText ? new ChoiceNeeded('encoding', error.message, error.hint) : error;
  }
  throw new ChoiceNeeded('encoding', 'The rows are not text: they hold a NUL.', ENCODING_HINT);
}

/** The parser gives a line only once it has all its cells, which for millions takes minutes. */
function requireNoEndlessLine(text: string): void {
  for (const line of text.split('\n'))
    if (
      line.length >= MAX_DELIMITERS_A_LINE &&
      line.split(/[,;\t|]/, MAX_DELIMITERS_A_LINE).length === MAX_DELIMITERS_A_LINE
    )
      requireFewEnough(0, Infinity);
}

/** Takes the delimiter that gives the likeliest header. */
export function csvTable(bytes: Uint8Array, signs: HeaderSigns, encoding?: string): Table {
  const text = textOf(bytes, encoding);
  requireNoEndlessLine(text);
  const tops = delimiters.flatMap((delimiter) =>
    split(text, delimiter, HEADER_WITHIN_LINES).lines.map((line) => ({ ...line, delimiter })),
  );
  const { delimiter = ',', cells = [], number } = likeliestHeader(tops, signs) ?? {};
  // A header typed as "a, b, c" shows that the spaces after the delimiters are not part of the values.
  const spaced = cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' '));
  const { lines, openQuote } = split(text, delimiter, undefined, spaced);
  if (openQuote !== undefined) {
    throw mistake(
      `Line ${openQuote} opens a quote that is never closed.`,
      'Remove the stray ", or save the sheet from a spreadsheet.',
    );
  }
  const header = lines.find((line) => line.number === number);
  if (!header) throw mistake('The sheet is empty.');
  return { unit: 'Line', delimiter, header, lines };
}
