import {
  DeskhandError,
  type ItemRecord,
  type ItemStatus,
  type RowCounts,
  type RowDecision,
} from '../../contract/index.ts';
import type { Item } from '../batch/rows.ts';
import type { Away } from './away.ts';
import type { Fact } from './facts.ts';
import { haveSameValues, shareRow, type Values } from './same-cells.ts';
import { hasStages, Trail } from './trail.ts';

type Header = Extract<Fact, { fact: 'batch' }>;
type Sitting = Extract<Fact, { fact: 'sitting' }>;

interface Row {
  item: ItemRecord;
  /** Its values in the sheet as it was last read, and the sitting that read them. */
  planned: Values;
  plannedIn?: Sitting;
  /** The params that were columns when `item.params` were taken. */
  columns?: readonly string[];
  /** It was in the sheet that began the batch. */
  cameFirst?: boolean;
  trail?: Trail;
  /** The sheet's values when the operator was told that its earlier part was entered with others. */
  toldOf?: Values;
}

const valuesOf = ({ params, lines }: Values): Values => ({ params, ...(lines && { lines }) });

/** Whether it may have left something in the application, so that it is never sent again unasked. */
export const hasActed = ({ status, sent }: ItemRecord): boolean => status === 'done' || !!sent;

export function countsOf(items: readonly ItemRecord[]): RowCounts {
  const counts = { pending: 0, running: 0, done: 0, failed: 0, needs_review: 0, skipped: 0 };
  for (const { status } of items) counts[status]++;
  return counts;
}

function cutOff(sent: boolean, cause: string) {
  const message = `${cause} during this row, ${sent ? 'after input may have gone out' : 'before any input'}.`;
  return new DeskhandError('completion_unknown', message, { inputSent: sent ? 'unknown' : 'no' }).toJSON();
}

/** What a batch's facts add up to. Each costs the same, however many came before it. */
export class BatchState {
  header?: Header;
  /** The latest. */
  sitting?: Sitting;
  /** `keys` are of the rows that are not back yet. */
  away?: Away & { keys: Set<string> };
  /** The ids under which fleets have had its rows. */
  readonly queuedAs = new Set<string>();
  readonly replaces = new Set<string>();
  readonly #rows = new Map<string, Row>();
  readonly #sheets = new Map<string, ItemRecord[]>();
  readonly #writers: Map<string, string>;
  #counts = countsOf([]);
  #sittings = 0;
  /** The row in hand, and how it stood before this try. */
  #trying?: { row: Row; before: ItemRecord; columns?: readonly string[] };

  /** Desktops that each know a single row of a batch share their `writers`. */
  constructor(writers = new Map<string, string>()) {
    this.#writers = writers;
  }

  static of(facts: Iterable<Fact>): BatchState {
    const state = new BatchState();
    for (const fact of facts) state.apply(fact);
    return state;
  }

  /** Of the latest sitting's rows. */
  get counts(): RowCounts {
    return { ...this.#counts };
  }

  get runs(): string[] {
    return [...this.#sheets.keys()];
  }

  /** Also those that the sheet no longer has. */
  get allRows(): ItemRecord[] {
    return [...this.#rows.values()].map(({ item }) => item);
  }

  /** The rows of that run's sheet, in its order. */
  rowsOf(run: string): readonly ItemRecord[] {
    return this.#sheets.get(run) ?? [];
  }

  row(key: string): ItemRecord | undefined {
    return this.#rows.get(key)?.item;
  }

  trailOf(key: string): Trail | undefined {
    return this.#rows.get(key)?.trail;
  }

  /** Whether the row has had these values, in the sheet or in a try. Of a record's lines, one is enough. */
  hasHad(key: string, values: Values, columns: readonly string[]): boolean {
    const row = this.#rows.get(key);
    if (!row) return false;
    return (
      shareRow(row.item, values, shared(columns, row.columns)) ||
      shareRow(row.planned, values, shared(columns, row.plannedIn?.columns))
    );
  }

  /** Whether the row was in the sheet that began the batch. */
  cameFirst(key: string): boolean {
    return !!this.#rows.get(key)?.cameFirst;
  }

  /** By the hash of a file's path, the key of the row that wrote it. */
  get writers(): ReadonlyMap<string, string> {
    return this.#writers;
  }

  /** For when no run has the batch: a row that was in hand has been cut off. */
  settle(cause = 'The run ended'): this {
    const row = this.#trying?.row;
    if (!row) return this;
    // A try that has ended, and waits to be looked up, has them all.
    if (row.trail && !Object.keys(row.item.outputs).length) row.item.outputs = row.trail.outputs();
    this.#finish(row, cutOff(!!row.item.sent, cause));
    return this;
  }

  apply(fact: Fact): void {
    if (fact.fact === 'batch') this.header = fact;
    else if (fact.fact === 'sitting') this.#sit(fact);
    else if (fact.fact === 'rows') for (const item of fact.items) this.#plan(item);
    else if (fact.fact === 'taken') this.#take(fact);
    else if (fact.fact === 'wrote') this.#writers.set(fact.file, fact.key);
    else if (fact.fact === 'queued') this.#queue(fact);
    else if (fact.fact === 'returned') this.away = undefined;
    else {
      const row = this.#rows.get(fact.key);
      if (row && !this.#follow(row, fact)) this.#applyTo(row, fact);
    }
  }

  /** The facts of a try in hand, of which a record with many lines has many. */
  #follow(row: Row, fact: Fact): boolean {
    const { item } = row;
    if (fact.fact === 'entered') (row.trail ??= new Trail()).enter(fact);
    else if (fact.fact === 'passed' || fact.fact === 'checkpoint')
      row.trail?.pass(fact.fact === 'checkpoint', fact.changes);
    else if (fact.fact === 'input') {
      item.sent = true;
      item.spent ||= fact.once || undefined;
      item.lastInput = fact.step;
      if (fact.once) row.trail?.sentOnce(true);
    } else return false;
    return true;
  }

  #applyTo(row: Row, fact: Fact): void {
    const { item } = row;
    if (fact.fact === 'renamed') {
      this.#rows.delete(item.key);
      this.#rows.set((item.key = fact.to), row);
    } else if (fact.fact === 'began') this.#begin(row, fact);
    else if (fact.fact === 'ended') this.#end(row, fact);
    else if (fact.fact === 'refused') {
      if (fact.differs) row.toldOf = row.planned;
      this.#finish(row, fact.failure);
    } else if (fact.fact === 'verified') {
      item.verified = !fact.failure;
      item.lookUp = fact.failure?.message;
      this.#finish(row, fact.failure && (item.failure ?? fact.failure));
    } else if (fact.fact === 'decided') this.#decide(row, fact);
    else if (fact.fact === 'back') {
      this.settle('Its worker was lost');
      this.away?.keys.delete(item.key);
      item.worker = fact.worker;
    }
    this.#compare(row);
  }

  #queue({ id, address, pool, at, isOwn, keys }: Extract<Fact, { fact: 'queued' }>): void {
    this.away = { id, address, pool, at, isOwn, keys: new Set(keys) };
    this.queuedAs.add(id);
  }

  #decide(row: Row, { decision, from, by, at }: RowDecision): void {
    const { item, toldOf, planned, plannedIn } = row;
    item.decided = { decision, by, at, ...(from && { from }) };
    // To choose a place again, after being told what differs, says that the application agrees with the sheet.
    const agrees = from && toldOf && haveSameValues(toldOf, planned, plannedIn?.columns ?? []);
    if (decision === 'done' || agrees) this.#adopt(row, planned);
    if (decision === 'rerun' && item.status === 'done') row.trail?.dropCheckpoints();
    this.#mark(row, ({ done: 'done', skip: 'skipped', rerun: 'pending' } as const)[decision]);
  }

  #sit(sitting: Sitting): void {
    this.settle();
    this.sitting = sitting;
    this.#sittings++;
    this.#sheets.delete(sitting.run);
    this.#sheets.set(sitting.run, []);
    this.#counts = countsOf([]);
    for (const id of sitting.replaces ?? []) this.replaces.add(id);
  }

  #plan({ key, ...planned }: Item): void {
    const row = this.#rows.get(key) ?? {
      item: { key, status: 'pending', ...planned, outputs: {} },
      planned,
      cameFirst: this.#sittings === 1,
    };
    this.#rows.set(key, Object.assign(row, { planned, plannedIn: this.sitting }));
    if (!hasActed(row.item)) this.#adopt(row, planned);
    this.#sumUp(row);
    this.#compare(row);
    this.#sheets.get(this.sitting?.run ?? '')?.push(row.item);
    this.#counts[row.item.status]++;
  }

  #take({ item: taken, stages }: Extract<Fact, { fact: 'taken' }>): void {
    const item = Object.assign(this.row(taken.key) ?? {}, taken);
    this.#rows.set(item.key, { item, planned: valuesOf(item), trail: stages && new Trail(stages) });
  }

  #begin(row: Row, { params, lines, onward }: Extract<Fact, { fact: 'began' }>): void {
    this.settle();
    this.#trying = { row, before: { ...row.item }, columns: row.columns };
    const unset = { failure: undefined, decided: undefined, verified: undefined, lookUp: undefined };
    Object.assign(row.item, unset, { outputs: {} });
    delete row.item.worker;
    this.#adopt(row, params ? { params, lines } : row.planned);
    if (onward) row.trail ??= new Trail();
    row.trail?.begin(onward);
    row.toldOf = undefined;
    this.#mark(row, 'running');
  }

  #end(
    row: Row,
    { sent, once, outputs, durationMs, failure, toVerify }: Extract<Fact, { fact: 'ended' }>,
  ): void {
    const { before = row.item, columns = row.columns } = this.#trying ?? {};
    // The application still has what the earlier try sent.
    if (failure && !sent && before.sent) {
      Object.assign(row.item, valuesOf(before), { lastInput: before.lastInput });
      row.columns = columns;
    }
    if (!once) row.trail?.sentOnce(false);
    const went = { sent: before.sent || sent || undefined, spent: before.spent || once || undefined };
    Object.assign(row.item, went, { outputs, durationMs });
    if (!toVerify) this.#finish(row, failure);
  }

  #finish(row: Row, failure: ItemRecord['failure']): void {
    if (this.#trying?.row === row) this.#trying = undefined;
    row.item.failure = failure;
    this.#mark(row, !failure ? 'done' : row.item.sent ? 'needs_review' : 'failed');
  }

  #adopt(row: Row, { params, lines }: Values): void {
    row.item.params = params;
    if (lines ?? row.item.lines) row.item.lines = lines;
    row.columns = this.sitting?.columns;
  }

  #compare({ item, planned, plannedIn, columns }: Row): void {
    const compared = shared(plannedIn?.columns ?? Object.keys(planned.params), columns);
    // Until it is done, a line is known by its place among the others.
    const changed =
      item.params !== planned.params && !haveSameValues(item, planned, compared, item.status === 'done');
    if (!changed && !item.changed) return;
    Object.assign(item, { changed: changed || undefined, inSheet: changed ? planned.params : undefined });
    if (planned.lines) item.linesInSheet = changed ? planned.lines : undefined;
  }

  /** Of a flat row that is done, there is nothing more to tell. */
  #sumUp(row: Row): void {
    const { item, trail } = row;
    const phases = this.sitting?.phases;
    const isDone = item.status === 'done';
    const isOver = isDone && !item.decided && !hasStages(phases);
    if (isOver) row.trail = undefined;
    if (trail && phases && !isOver && item.status !== 'running')
      item.progress = trail.progress(phases, isDone);
    else if (item.progress) item.progress = undefined;
  }

  #mark(row: Row, status: ItemStatus): void {
    const { item, plannedIn } = row;
    if (plannedIn === this.sitting) {
      this.#counts[item.status]--;
      this.#counts[status]++;
    }
    item.status = status;
    this.#sumUp(row);
  }
}

/** A column that only one of two sheets has says nothing about whether a row is the same. */
function shared(columns: readonly string[], others?: readonly string[]): readonly string[] {
  return others && others !== columns ? columns.filter((name) => others.includes(name)) : columns;
}
