import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  Parser,
  visit,
  type Document,
  type Node,
  type Pair,
  type YAMLMap,
} from 'yaml';
import { decodeText, NotText } from '../../base/decode-text.ts';
import { messageOf, type Finding } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { mistake } from '../language/mistake.ts';
import { misreadSelectors } from './misread-selectors.ts';
import { limits } from '../language/limits.ts';

export type Path = readonly PropertyKey[];
export type Note = Pick<Finding, 'message' | 'suggestion' | 'fix'> & {
  severity?: Finding['severity'];
  atKey?: boolean;
};

const MAX_FINDINGS_A_TEXT = 20;

const formatPath = (path: Path): string =>
  path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');

/** One YAML text: its value, and the findings about places in it. */
export class Source {
  readonly file: string;
  /** With "\n" line ends and no byte order mark, however it was saved. */
  readonly text: string = '';
  readonly findings: Finding[] = [];
  /** Every scalar is the text that was written, so `007` and `1.50` keep their zeros. Absent after an error. */
  readonly value?: unknown;
  readonly document?: Document;
  readonly #lines = new LineCounter();
  readonly #aliased = new Map<Node, Node | undefined>();
  readonly #pairs = new Map<YAMLMap, Map<unknown, Pair>>();

  constructor(file: string, content: string | Uint8Array) {
    this.file = file;
    try {
      const text = typeof content === 'string' ? content.replace(/^\uFEFF/, '') : decodeText(content);
      this.text = text.replace(/\r\n?/g, '\n');
      if (text.length > limits.fileBytes) throw mistake('The file is over the limit of 1 MB.');
      requireShallow(text);
      const options = { schema: 'failsafe', merge: true, prettyErrors: false, logLevel: 'silent' } as const;
      this.document = parseDocument(this.text, {
        ...options,
        customTags: ['null'],
        // The library's own check takes time by the square of a map's size.
        uniqueKeys: false,
        lineCounter: this.#lines,
      });
      const [error] = this.document.errors;
      const nul = this.text.indexOf('\0');
      if (nul >= 0) {
        this.#add([nul, nul + 1], [], {
          message: 'This is not UTF-8 text: it holds a NUL.',
          suggestion: 'Save the file as UTF-8.',
        });
      } else if (error)
        this.#add(error.pos, [], {
          message: `${error.message.split(';')[0]}.`,
          suggestion: unseenCause(this.text),
        });
      else {
        const value = withinLimits(this.document.toJS({ maxAliasCount: 2000 })) ?? {};
        this.#index(this.document);
        if (!this.failed) this.value = value;
      }
    } catch (error) {
      if (error instanceof NotText) {
        const place = { file, line: error.line, col: 1, end_col: 2, path: '', source: '' };
        this.findings.push({ severity: 'error', ...place, message: error.message, suggestion: error.hint });
        return;
      }
      const bomb = /alias count/i.test(messageOf(error));
      this.#add([0, 1], [], {
        message: bomb ? 'Aliases are expanded more than the limit of 2000 times.' : messageOf(error),
      });
    }
  }

  get failed(): boolean {
    return this.findings.some((finding) => finding.severity === 'error');
  }

  aliased(alias: Node): Node | undefined {
    return this.#aliased.get(alias);
  }

  /** Checks the parts of one text until a few are wrong: each finding costs time, and nobody reads thousands. */
  checkEach<Part>(parts: Iterable<Part>, check: (part: Part) => void): void {
    const enough = this.findings.length + MAX_FINDINGS_A_TEXT;
    for (const part of parts) if (this.findings.length < enough) check(part);
  }

  /** What YAML says of a selector without quotes is no help, and often stands at another place. */
  explainMisreadSelectors(): void {
    const misread = this.failed && this.document ? misreadSelectors(this.text) : [];
    if (!misread.length) return;
    const lines = new Set(misread.map(({ range }) => this.#lines.linePos(range[0]).line));
    const others = this.value === undefined ? [] : this.findings.filter(({ line }) => !lines.has(line));
    this.findings.splice(0, Infinity, ...others);
    for (const { range, fix } of misread) {
      const message = 'YAML does not read this selector as it is written.';
      this.#add(range, [], { message, suggestion: `Put it in quotes: ${fix}`, fix });
    }
  }

  /** The first and last line of what stands at `path`, from 1. */
  linesOf(path: Path): [first: number, last: number] {
    const [start = 0, after = 0] = this.#locate(path).node?.range ?? [];
    const end = start + this.text.slice(start, after).trimEnd().length;
    return [this.#lines.linePos(start).line, this.#lines.linePos(end).line];
  }

  /** Marks the deepest part of `path` that is in the file. */
  report(path: Path, note: Note): void {
    this.#add(this.#locate(path, note.atKey).marked?.range ?? [0, 1], path, note);
  }

  #locate(path: Path, atKey = false): { node?: Node; marked?: Node } {
    let node: unknown = this.document?.contents;
    let [deepest, marked] = [node, node];
    for (const [index, key] of path.entries()) {
      if (isAlias(node)) node = this.#aliased.get(node);
      const pair: Pair | undefined = isMap(node) ? this.#pairs.get(node)?.get(key) : undefined;
      node = isSeq(node) && typeof key === 'number' ? node.items[key] : pair?.value;
      if (!isNode(node)) break;
      const isLast = index === path.length - 1;
      deepest = node;
      marked = pair && (!isScalar(node) || node.value === null || (isLast && atKey)) ? pair.key : node;
    }
    return { node: deepest as Node | undefined, marked: marked as Node | undefined };
  }

  /** Notes where each key and alias leads, and refuses what YAML would drop in silence. */
  #index(document: Document): void {
    const anchored = new Map<string, Node>();
    visit(document, {
      Node: (_, node) => {
        if (isAlias(node)) return void this.#aliased.set(node, anchored.get(node.source));
        if (node.anchor) anchored.set(node.anchor, node);
        if (node.tag?.startsWith('!')) {
          this.#add(node.range ?? [], [], {
            message: `YAML takes ${quote(node.tag, 40)} for a tag, and leaves it out of the value.`,
            suggestion: 'Put text that starts with ! in quotes.',
          });
        }
        if (isMap(node)) this.#indexKeys(node);
      },
    });
  }

  #indexKeys(map: YAMLMap): void {
    const pairs = new Map<unknown, Pair>();
    this.#pairs.set(map, pairs);
    for (const pair of map.items) {
      if (!isScalar(pair.key)) continue;
      if (pairs.has(pair.key.value))
        this.#add(pair.key.range ?? [], [], { message: 'Map keys must be unique.' });
      pairs.set(pair.key.value, pair);
    }
  }

  #add(
    [start = 0, end = 0]: readonly number[],
    path: Path,
    { message, suggestion, fix, severity = 'error' }: Note,
  ): void {
    const { line, col } = this.#lines.linePos(start);
    const [row, column] = [Math.max(line, 1), Math.max(col, 1)];
    const lineStart = this.#lines.lineStarts[row - 1] ?? 0;
    const sourceLine = this.text.slice(lineStart, lineStart + 2000).split('\n', 1)[0] ?? '';
    const endColumn = Math.max(column + 1, Math.min(column + end - start, sourceLine.length + 1));
    const place = { file: this.file, line: row, col: column, end_col: endColumn, path: formatPath(path) };
    const isAllMarked = endColumn - column === end - start;
    this.findings.push({
      severity,
      ...place,
      message,
      suggestion,
      ...(fix && isAllMarked && { fix }),
      source: sourceLine,
    });
  }
}

/** Text that was pasted from a page or a letter. */
function unseenCause(text: string): string | undefined {
  const at = text.search(/^[ -]*(\w+:)?\u00a0/m);
  if (at < 0) return undefined;
  return `Line ${text.slice(0, at).split('\n').length} has a no-break space, which YAML does not take for a space.`;
}

const tooDeep = () => mistake(`The file is nested deeper than the limit of ${limits.nesting}.`);

/** The library builds its document by recursion, so nesting far past the limit must be refused before that. */
function requireShallow(text: string): void {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > 2 * limits.nesting) throw tooDeep();
  }
}

/** A copy with aliases expanded and keys that have no value left out. */
function withinLimits(root: unknown): unknown {
  let values = 0;
  let characters = 0;
  const copy = (value: unknown, depth: number): unknown => {
    if (typeof value === 'string') characters += value.length;
    if (++values > limits.values || characters > 8 * limits.fileBytes) {
      throw mistake(
        `With its aliases expanded, the file is over the limit of ${limits.values} values or 8 MB.`,
      );
    }
    if (depth > limits.nesting) throw tooDeep();
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (typeof value !== 'object' || !value) return value;
    const entries = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(entries.map(([key, item]) => [key, copy(item, depth + 1)]));
  };
  return copy(root, 0);
}
