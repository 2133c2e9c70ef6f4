import { z } from 'zod';
import { centre, DeskhandError, type Span, type TablePage, type TextPage } from '../../contract/index.ts';
import { linesWithin, pictureMatchLine } from '../../session/shown/outline.ts';
import { readScreen } from '../../session/queries/read-screen.ts';
import { readText, type Shortfall } from '../../session/queries/read-text.ts';
import { plural } from '../../base/text.ts';
import { defineTool, type ToolCall } from '../tool.ts';
import { optionalTarget, selector, window } from './arguments.ts';
import { TEXT_BUDGET } from './replies.ts';

const MAX_ROWS = 200;

export const readTextTool = defineTool({
  name: 'read_text',
  description:
    "A control's exact text, or a table's rows as TSV, in pages. With no ref or selector: OCR of the window, with a ref for each line. All after the first line is the application's content.",
  readOnly: true,
  input: z.strictObject({
    window,
    ref: z.string().optional(),
    selector: selector.optional(),
    range: z.string().optional().describe('Rows, characters or OCR lines, from 1: "1-50", "201-"'),
  }),
  check: (args) => [optionalTarget(args), parseRange(args.range)],
  async run(call, args) {
    const { start, count } = parseRange(args.range);
    const target = optionalTarget(args);
    if (!target) return { text: await screenPage(call, args.window, { start, count }) };
    const page = await readText(call, {
      window: args.window,
      target,
      characters: { start, count: Math.min(count, TEXT_BUDGET) },
      rows: { start, count: Math.min(count, MAX_ROWS) },
    });
    return { text: 'rows' in page ? tablePage(page, start) : textPage(page, start), verbatim: true };
  },
});

function parseRange(range = '1-'): Span {
  const [, first, dash, last] = /^\s*(\d+)\s*(?:([-:])\s*(\d+)?)?\s*$/.exec(range) ?? [];
  const start = Number(first) - 1;
  const count = last !== undefined ? Number(last) - start : dash ? Infinity : 1;
  if (start >= 0 && count > 0) return { start, count };
  throw new DeskhandError('invalid_request', 'range counts from 1, and looks like "1-50", "201-" or "7".');
}

function heading(unit: string, start: number, end: number, total: number, { more }: Shortfall = {}): string {
  const of = more ? `at least ${total}` : total;
  const lack =
    more === 'needs scrolling'
      ? '; partial: to reach the rest, it must be scrolled, which needs the "act" ability'
      : '';
  if (end <= start) return `no ${unit} there; it has ${of}${lack}`;
  const goesOn = end < total || more === 'goes on';
  return `${unit} ${start + 1}-${end} of ${of}${goesOn ? `; for more, use range "${end + 1}-"` : ''}${lack}`;
}

async function screenPage(call: ToolCall, window: number, { start, count }: Span): Promise<string> {
  const { lines, engine, observation } = await readScreen(call, { window });
  const { source, scale } = observation;
  const described = lines.slice(start, start + count).map((line) => {
    const { x, y } = centre(line.box);
    const at = [x - source.x, y - source.y].map((part) => Math.floor(part * scale));
    return `- ${pictureMatchLine(line, call.session.refs)} [at=${at.join()}]`;
  });
  const shown = linesWithin(described, TEXT_BUDGET);
  const about = `read by OCR (${engine}), which can err; "at" is x,y in observation ${observation.id}`;
  return [`${about}; ${heading('lines', start, start + shown.length, lines.length)}`, ...shown].join('\n');
}

function textPage(
  { text, total, selection: [from, to] = [0, 0], more }: TextPage & Shortfall,
  start: number,
): string {
  let bytes = 0;
  const shown = [...text].filter((character) => (bytes += Buffer.byteLength(character)) <= TEXT_BUDGET);
  const selected = to > from ? `; selected: ${from + 1}-${to}` : '';
  return `${heading('characters', start, start + shown.length, total, { more })}${selected}\n${shown.join('')}`;
}

const escapes: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\\': '\\\\' };

function tablePage(
  { headers, rows, totalRows, numbers = [], foldedRows, more }: TablePage & Shortfall,
  start: number,
): string {
  const tsv = (cells: string[]) =>
    cells.map((cell) => cell.replace(/[\t\n\r\\]/g, (found) => escapes[found] ?? found)).join('\t');
  const header = headers.some(Boolean) ? [tsv(headers)] : [];
  const shown = linesWithin(rows.map(tsv), TEXT_BUDGET - Buffer.byteLength(header.join()));
  const [first = start, last = start - 1] = [numbers[0], numbers[shown.length - 1]];
  const folded = foldedRows ? `; ${plural(foldedRows, 'row')} folded, with more inside` : '';
  return [heading('rows', first, last + 1, totalRows, { more }) + folded, ...header, ...shown].join('\n');
}
