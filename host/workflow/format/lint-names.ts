import { quote } from '../../base/text.ts';
import { parseExpression, partsOf, type Expression } from '../language/expression-parser.ts';
import { LINES } from '../language/declarations.ts';
import { suggest, unknownName } from '../language/mistake.ts';
import { isSlipOf } from '../language/spelling.ts';
import { tokensIn } from '../language/template.ts';
import type { Flow } from './load.ts';
import { judgeCell } from './lint-lines.ts';
import type { Workflow } from './schema.ts';
import { cellNamedBy, EXIT_CODE, parseVariable } from '../language/variables.ts';
import type { Path, Source } from './source.ts';
import { allPhases, handlerParts, textsIn, type Part } from './walk.ts';

/** One of a flow's files: its own, which comes first, or a handler's. */
export interface Written {
  source: Source;
  parts: Part[];
}

/** What a flow's steps, handlers and subflows can set. */
interface Settable {
  outputs: Set<string>;
  /** Outputs and locals. */
  all: Set<string>;
  /** The keys of tables, which are in neither of those. */
  tables: Set<string>;
  /** Some names are known only when it runs. */
  open: boolean;
}

/** A name that nothing sets is always empty, so a test of it never says what its author meant. */
export function checkNamesAreSet(root: Flow, files: ReadonlyMap<Flow, Written[]>): void {
  function check(flow: Flow, inherited: Part[]): Settable {
    const { workflow, subflows, globalHandlers } = flow;
    const written = files.get(flow) ?? [];
    const handlers = [...inherited, ...[...globalHandlers.values()].flatMap((one) => handlerParts(one, []))];
    const own = settableBy(flow, [...inherited, ...written.flatMap(({ parts }) => parts)]);
    // A global handler also runs in subflows, and reads their locals there.
    const anywhere = { ...own, all: new Set(own.all) };
    for (const { name } of [...workflow.phases, ...workflow.verify].filter((phase) => phase.subflow)) {
      const subflow = subflows.get(name);
      const inner = subflow && check(subflow, handlers);
      own.open ||= inner?.open ?? true;
      for (const key of inner?.outputs ?? []) for (const set of [own.outputs, own.all]) set.add(key);
      for (const key of inner?.tables ?? []) if (subflow && isOutput(subflow, key)) own.tables.add(key);
      for (const key of inner?.all ?? []) anywhere.all.add(key);
    }
    anywhere.open = own.open;
    written.forEach(({ source, parts }, index) => {
      for (const part of parts) {
        const isGlobal = index > 0 || part.path[0] === 'global_recovery_handlers';
        new NameChecker(source, workflow, isGlobal ? anywhere : own).part(part);
      }
      if (index === 0) new NameChecker(source, workflow, own).workflow(flow);
    });
    return own;
  }
  check(root, []);
}

const isOutput = ({ workflow }: Flow, key: string) =>
  workflow.outputs?.some(({ name }) => name === key) ?? true;

function settableBy({ workflow }: Flow, parts: Part[]): Settable {
  const declared = workflow.outputs && new Set(workflow.outputs.map(({ name }) => name));
  const settable: Settable = {
    outputs: new Set(),
    all: new Set([EXIT_CODE]),
    tables: new Set(),
    open: false,
  };
  const add = (key: string | undefined, isOutput: boolean) => {
    if (key === undefined) return;
    settable.open ||= tokensIn(key).length > 0;
    settable.all.add(key);
    if (isOutput) settable.outputs.add(key);
  };
  for (const { node } of parts) {
    if (node.type === 'Extract') add(node.key, declared?.has(node.key) ?? true);
    if (node.type === 'Exec' || node.type === 'BrowserEval' || node.type === 'Download') add(node.key, true);
    if (node.type === 'ExtractTable') {
      settable.open ||= tokensIn(node.key).length > 0;
      settable.tables.add(node.key);
    }
    if (node.type !== 'Eval') continue;
    add(node.key, false);
    add(node.output, true);
  }
  return settable;
}

class NameChecker {
  readonly #source: Source;
  readonly #workflow: Workflow;
  readonly #params: Set<string>;
  readonly #settable: Settable;

  constructor(source: Source, workflow: Workflow, settable: Settable) {
    this.#source = source;
    this.#workflow = workflow;
    this.#params = new Set(workflow.params.map(({ name }) => name));
    this.#settable = settable;
  }

  workflow({ workflow }: Flow): void {
    for (const { phase, path } of allPhases(workflow)) this.#tokens(phase.params, [...path, 'params']);
    const { outputs, all, tables, open } = this.#settable;
    for (const {
      phase: { for_each: key },
      path,
    } of allPhases(workflow)) {
      if (key !== undefined && key !== LINES && !open && !tables.has(key))
        this.#source.report([...path, 'for_each'], {
          message: `No ExtractTable has the key ${quote(key)}.`,
          suggestion: suggest(key, [LINES, ...tables]),
        });
      else if (key === LINES && tables.has(key))
        this.#source.report([...path, 'for_each'], {
          message: 'This means the lines of a record, and not the table with that key.',
          suggestion: 'Give the table another key.',
        });
    }
    const locals = [...all].filter((key) => !outputs.has(key)).slice(0, 100);
    workflow.outputs?.forEach(({ name }, index) => {
      const near = outputs.has(name) ? undefined : locals.find((key) => isSlipOf(key, name));
      if (near === undefined) return;
      this.#source.report(['outputs', index, 'name'], {
        message: `Nothing sets the output ${quote(name)}, so the run would not give it.`,
        suggestion:
          near === name
            ? `Add "output: ${name}" to its Eval.`
            : `A step sets ${quote(near)}. Spell the two alike.`,
      });
    });
  }

  part({ node, path }: Part): void {
    this.#tokens(node, path);
    if (node.type === 'WriteOutput' && !tokensIn(node.key).length)
      this.#name(node.key, 'outputs', [...path, 'key']);
    if (node.type === 'WriteTable' || node.type === 'ExtractTable') this.#table(node.key, [...path, 'key']);
    if (node.type !== 'Eval' && node.type !== 'EvalCondition') return;
    for (const part of partsOrNone(node.expr)) {
      const [argument] = part.kind === 'call' && part.name === 'output_count' ? part.args : [];
      if (
        argument?.kind === 'text' &&
        !tokensIn(argument.template).length &&
        !this.#settable.tables.has(argument.template)
      )
        this.#name(argument.template, 'outputs', [...path, 'expr']);
      if (part.kind !== 'variable') continue;
      const { store, key } = parseVariable(part.name);
      const cell = cellNamedBy(part.name);
      if (cell !== undefined && !this.#settable.all.has(key)) {
        const wrong = judgeCell(this.#workflow, cell, path);
        if (wrong) this.#source.report([...path, 'expr'], wrong);
      } else if (store !== 'param')
        this.#name(key, store === 'output' ? 'outputs' : 'all', [...path, 'expr']);
      else if (!this.#params.has(key))
        this.#source.report([...path, 'expr'], unknownName('param', key, this.#params));
    }
  }

  #table(key: string, path: Path): void {
    const { tables, all, open } = this.#settable;
    if (tables.has(key) && all.has(key))
      this.#source.report(path, {
        message: `${quote(key)} is the key of both a table and a text.`,
        suggestion: 'Give one of them another key.',
      });
    else if (!open && !tables.has(key) && !tokensIn(key).length)
      this.#source.report(path, {
        message: `No ExtractTable has the key ${quote(key)}.`,
        suggestion: all.has(key) ? 'It is a text, which WriteOutput writes.' : suggest(key, [...tables]),
      });
  }

  #tokens(holder: unknown, base: Path): void {
    for (const { text, path } of textsIn(holder, base))
      this.#source.checkEach(tokensIn(text), ({ source, name }) => {
        if (source === 'output') this.#name(name, 'all', path);
      });
  }

  #name(name: string, among: 'outputs' | 'all', path: Path): void {
    const settable = this.#settable;
    if (settable.open || settable[among].has(name)) return;
    const isLocal = settable.all.has(name);
    this.#source.report(path, {
      message: isLocal ? `${quote(name)} is a local, not an output.` : `Nothing sets ${quote(name)}.`,
      suggestion: isLocal
        ? `Read it as ${name} alone. Or make it an output: list it under "outputs", or add "output" to its Eval.`
        : this.#suggestion(name, settable[among]),
    });
  }

  #suggestion(name: string, known: Set<string>): string {
    if (name === 'true' || name === 'false') return `Write '${name}' for the text.`;
    if (this.#settable.tables.has(name))
      return `It is a table. Go through its rows with "for_each: ${name}", or save it with WriteTable.`;
    if (this.#workflow.lines.some((cell) => cell.name === name)) return `Did you mean line.${name}?`;
    if (this.#params.has(name)) return `Did you mean param.${name}?`;
    const { suggestion } = unknownName('name', name, known);
    return suggestion.startsWith('Did')
      ? suggestion
      : 'Set it with the key of an Extract, Eval or Exec. Text goes in single quotes.';
  }
}

/** A wrong expression has been reported already. */
function partsOrNone(text: string): Expression[] {
  try {
    return partsOf(parseExpression(text));
  } catch {
    return [];
  }
}
