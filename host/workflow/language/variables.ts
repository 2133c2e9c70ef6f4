import { quote } from '../../base/text.ts';
import { isTable, type Outputs } from '../../contract/index.ts';
import { asTick, type Declarations, type Param } from './declarations.ts';
import type { Environment } from './expression-functions.ts';
import { mistake, suggest } from './mistake.ts';
import { fill, requiring, tokensIn, type Lookup } from './template.ts';
import { Store, type Change } from './store.ts';
import type { Tables } from './tables.ts';

interface Placed {
  workflow: Declarations;
  folder: string;
}

export const EXIT_CODE = '__exec_exit_code__';

/** The `{workflow.…}` tokens that count the lines of a loop, and what each gives for the first. */
export const lineCounters = new Map([
  ['line', 1],
  ['line_index', 0],
]);

/** The tokens that are known before a run starts: all but `{output.…}`. */
export function staticLookup(
  { folder }: Placed,
  params: ReadonlyMap<string, string>,
  env: NodeJS.ProcessEnv,
): Lookup {
  return ({ source, name }) => {
    if (source === 'param') return params.get(name);
    if (source === 'env') return Object.hasOwn(env, name) ? env[name] : undefined;
    if (source === 'workflow') return name === 'dir' ? folder : name === 'brace' ? '{' : undefined;
    return undefined;
  };
}

/** A given value stays as it is; only a default may hold tokens. If one of those has no value, nor has the param. */
export function bindParams(
  flow: Placed,
  given: Record<string, string>,
  env: NodeJS.ProcessEnv,
): Map<string, string> {
  const params = new Map(Object.entries(given));
  fillDefaults(flow.workflow.params, params, staticLookup(flow, params, env));
  return params;
}

function fillDefaults(declared: readonly Param[], values: Map<string, string>, lookup: Lookup): void {
  for (const { name, default: text, tick } of declared) {
    if (tick && values.has(name)) values.set(name, asTick(values.get(name) ?? ''));
    if (values.has(name) || text === undefined) continue;
    if (tokensIn(text).every((token) => token.source === 'line' || lookup(token) !== undefined))
      values.set(name, fill(text, lookup));
  }
}

export function missingParams({ params }: Declarations, given: readonly string[]): Param[] {
  return params.filter((param) => param.default === undefined && !given.includes(param.name));
}

export function requireParams(workflow: Declarations, given: readonly string[]): void {
  const names = workflow.params.map((param) => param.name);
  const unknown = given.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw mistake(
      `The workflow has no param ${quote(unknown)}.`,
      suggest(unknown, names) ?? 'It takes none.',
    );
  }
  const missing = missingParams(workflow, given);
  if (missing.length) {
    throw mistake(
      `The workflow needs a value for ${missing.map((param) => quote(param.name)).join(', ')}.`,
      'Pass each as a param or in a column, or give it a "default" in the file. An "example" is never used by itself.',
    );
  }
}

/** `param.x`, `output.x`, `local.x` or `x`, taken apart. */
export function parseVariable(name: string): { store?: string; key: string } {
  const [, store, key = name] = /^(param|output|local)\.(.+)$/.exec(name) ?? [];
  return { store, key };
}

/** The `x` of `line.x`. */
export const cellNamedBy = (variable: string): string | undefined => /^line\.(.+)$/.exec(variable)?.[1];

/** By name, the value of each cell of a line. */
export type Cells = (name: string) => string | undefined;

/** A line of a record, with the defaults of the cells that it lacks. */
export function bindLine({ lines = [] }: Declarations, given: Record<string, string>, lookup: Lookup): Cells {
  const cells = new Map(Object.entries(given));
  fillDefaults(lines, cells, lookup);
  return (name) => cells.get(name);
}

interface LineInHand {
  cells: Cells;
  /** From 0. */
  index: number;
  /** How many values each output had before the loop, and before this line. */
  beforeLoop: ReadonlyMap<string, number>;
  beforeLine: ReadonlyMap<string, number>;
}

/** What one flow's tokens and expressions read. */
export class Variables {
  readonly params: ReadonlyMap<string, string>;
  /** Of all tokens but `{output.…}`; nothing for one that has no value. */
  readonly known: Lookup;
  /** Like `known`, but a token with no value fails. */
  readonly lookup: Lookup;
  readonly #flow: Placed;
  readonly #env: NodeJS.ProcessEnv;
  #store = new Store();
  #declaredOutputs?: string[];
  #line?: LineInHand;

  constructor(flow: Placed, given: Record<string, string>, env: NodeJS.ProcessEnv) {
    this.#flow = flow;
    this.#env = env;
    this.params = bindParams(flow, given, env);
    const known = staticLookup(flow, this.params, env);
    this.known = (token) => {
      const first = token.source === 'workflow' ? lineCounters.get(token.name) : undefined;
      if (first !== undefined) return this.#line && String(first + this.#line.index);
      return token.source === 'line' ? this.#line?.cells(token.name) : known(token);
    };
    this.lookup = requiring(this.known);
    this.#declaredOutputs = flow.workflow.outputs?.map((output) => output.name);
  }

  /** These locals and outputs with another flow's params: for that flow's handler, when it runs here. */
  withParamsOf(other: Variables): Variables {
    const mixed = new Variables(other.#flow, Object.fromEntries(other.params), other.#env);
    mixed.#store = this.#store;
    mixed.#declaredOutputs = this.#declaredOutputs;
    return mixed;
  }

  /**
   * Begins a loop, and gives a way to have these variables with a line in hand. Where it goes on in its middle, earlier
   * lines have set outputs already: `setByLines`.
   */
  loop(setByLines: readonly string[] = []): (cells: Cells, index: number) => Variables {
    const beforeLoop = this.#store.counts();
    for (const key of setByLines) beforeLoop.delete(key);
    return (cells, index) => {
      const inner = this.withParamsOf(this);
      inner.#line = { cells, index, beforeLoop, beforeLine: this.#store.counts() };
      return inner;
    };
  }

  /** Those that are outputs, and those that are locals. */
  get tables(): Tables {
    return this.#store.tables;
  }

  /** The outputs, as a run gives and stores them. */
  get results(): Outputs {
    const results: [string, Outputs[string]][] = [];
    for (const [key, stored] of this.#store.outputs) {
      const values = stored.map(({ value }) => value);
      if (values.length) results.push([key, values.length === 1 ? values.join() : values]);
    }
    for (const key of this.tables.keys())
      if (this.#isOutput(key)) results.push([key, this.tables.require(key)]);
    return Object.fromEntries(results);
  }

  /** Adds the `results` of a subflow or of an earlier pass. */
  addResults(results: Outputs): void {
    for (const [key, result] of Object.entries(results)) {
      if (isTable(result)) this.tables.gather(key, result);
      else for (const value of [result].flat()) this.append(key, value);
    }
  }

  #isOutput(key: string): boolean {
    return this.#declaredOutputs?.includes(key) ?? true;
  }

  /** `known`, and `{output.…}` as it stands now: the first value, else the local. No line sees another's value. */
  withOutputs(): Lookup {
    const { locals, outputs, lapsed } = this.#store;
    const values = new Map(locals);
    const { beforeLoop, beforeLine } = this.#line ?? {};
    for (const [key, stored] of outputs) {
      const first = stored[beforeLine?.get(key) ?? 0] ?? (beforeLoop?.get(key) ? stored[0] : undefined);
      if (first && !lapsed.has(key)) values.set(key, first.value);
    }
    for (const key of this.#store.withheld) values.delete(key);
    return (token) => {
      if (token.source !== 'output') return this.known(token);
      if (!values.has(token.name)) this.#store.requireKept(token.name);
      return values.get(token.name);
    };
  }

  /** Of `param.x`, `line.x`, `output.x`, `local.x` or `x`. */
  valueOf(name: string): string | undefined {
    const cell = this.#line && cellNamedBy(name);
    if (cell !== undefined) return this.#line?.cells(cell);
    const { store, key } = parseVariable(name);
    if (store === 'param') return this.params.get(key);
    this.#store.requireKept(key);
    const { locals, outputs, lapsed } = this.#store;
    const last = lapsed.has(key) ? undefined : outputs.get(key)?.at(-1)?.value;
    return (store === 'output' ? undefined : locals.get(key)) ?? last;
  }

  /** For a condition, where what is unset is empty, so that a step can be guarded. */
  forTesting(lookup: Lookup = this.known): Environment {
    return {
      variable: (name) => this.valueOf(name) ?? '',
      outputCount: (key) => this.outputCount(key),
      lookup: (token) => lookup(token) ?? '',
    };
  }

  /** For an `Eval`, where what is unset fails. Only its `own` keys start empty, so that it can count or gather. */
  forComputing(lookup: Lookup, own: (string | undefined)[]): Environment {
    return {
      variable: (name) => {
        const value = this.valueOf(name) ?? (own.includes(parseVariable(name).key) ? '' : undefined);
        if (value !== undefined) return value;
        throw mistake(
          `${name} has no value.`,
          `Set it first, or guard the step with the precondition ${name} != ''.`,
        );
      },
      outputCount: (key) => this.outputCount(key),
      lookup,
    };
  }

  valuesOf(key: string): string[] {
    this.#store.requireKept(key);
    return this.#store.outputs.get(key)?.map(({ value }) => value) ?? [];
  }

  /** Of a table, its rows. */
  outputCount(key: string): number {
    return this.#store.outputs.get(key)?.length ?? this.tables.rowCount(key);
  }

  setLocal(key: string, value: string): void {
    this.#store.locals.set(key, value);
    this.#renew(key);
  }

  append(key: string, value: string, origin?: object): void {
    this.#store.append(key, value, origin);
  }

  /** Removes the outputs of an earlier try. */
  takeBack(origin: object): void {
    this.#store.takeBack(origin);
  }

  takeChanges(holdsSecret: (text: string) => boolean): Change[] {
    return this.#store.takeChanges(holdsSecret);
  }

  restore(changes: readonly Change[]): void {
    this.#store.restore(changes);
  }

  /** A local is replaced whole, while an output keeps its earlier values. */
  #renew(key: string): void {
    if (!this.#store.outputs.has(key)) this.#store.withheld.delete(key);
  }

  /** With no values, the key is unset from here on. */
  storeExtracted(key: string, values: string[], origin?: object): void {
    const { locals, lapsed } = this.#store;
    locals.delete(key);
    this.#renew(key);
    if (!values.length) lapsed.add(key);
    for (const value of values) {
      if (this.#isOutput(key)) this.append(key, value, origin);
      else locals.set(key, value);
    }
  }
}
