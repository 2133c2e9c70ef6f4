import { createReadStream, statSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import { describeDiskError } from '../../base/errno.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { parseJson } from '../../base/text.ts';
import { DeskhandError } from '../../contract/index.ts';
import { BatchState } from './batch-state.ts';
import { LEDGER_VERSION, mustLast, type Fact } from './facts.ts';
import type { Ledger } from './ledger.ts';
import { factsOfEntry, isJournalEntry } from './released-journals.ts';

/** Facts are numbered, so that a missing one is noticed. */
type Line = Fact & { n: number };

export interface Reading {
  state: BatchState;
  /** The number of the last fact, and of the last that let input go out. */
  last: number;
  lastInput: number;
  /** Why it cannot be taken for the whole truth. */
  flaw?: string;
}

/** The facts in a file, a piece for each turn of the event loop. Half a line announced something that never began. */
export async function* factsIn(file: string): AsyncGenerator<Fact & { n?: number }> {
  for await (const text of createInterface({ input: createReadStream(file) })) {
    const line = parseJson(text);
    if (isJournalEntry(line)) yield* factsOfEntry(line, path.basename(path.dirname(file)));
    else if (typeof line === 'object' && line && 'fact' in line) yield line as Line;
  }
}

/** A row that is in hand is still `running` in it. */
export async function readLedger(file: string): Promise<Reading> {
  const reading: Reading = { state: new BatchState(), last: 0, lastInput: 0 };
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return { ...reading, flaw: stats ? 'is not a file' : 'has gone' };
  for await (const fact of factsIn(file)) {
    if (fact.fact === 'batch' && fact.version > LEDGER_VERSION)
      return { ...reading, flaw: 'is from a newer Deskhand' };
    const { n = reading.last } = fact;
    if (n > reading.last + 1) reading.flaw = 'has lost some of its lines';
    reading.last = n;
    if (fact.fact === 'input' || fact.fact === 'queued') reading.lastInput = n;
    reading.state.apply(fact);
  }
  return reading;
}

/** A file of JSON lines, which a crash at any moment leaves true. Nothing is written before the first fact. */
export class FileLedger implements Ledger {
  readonly state: BatchState;
  readonly #file: string;
  readonly #copy?: string;
  readonly #inTurn = pLimit(1);
  readonly #open = new Map<string, FileHandle>();
  #last: number;

  /** `copy` also gets each new fact, for people to read. Nothing depends on it. */
  constructor(file: string, { state, last }: Pick<Reading, 'state' | 'last'>, copy?: string) {
    this.state = state.settle();
    this.#file = file;
    this.#last = last;
    this.#copy = copy;
  }

  add(...facts: Fact[]): Promise<void> {
    return this.#inTurn(async () => {
      for (const fact of facts) {
        const line = `${JSON.stringify({ n: this.#last + 1, ...fact })}\n`;
        try {
          const handle = await this.#append(this.#file, line);
          this.#last++;
          if (mustLast(fact)) await handle.datasync();
        } catch (error) {
          await this.#letGo();
          const message = `The ledger ${this.#file} cannot be written. ${describeDiskError(error)}`;
          throw new DeskhandError('backend_error', message, { facts: { ledgerFailed: true } });
        }
        this.state.apply(fact);
        if (this.#copy) await this.#append(this.#copy, line).catch(() => undefined);
      }
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      this.state.settle();
      try {
        await this.#open.get(this.#file)?.datasync();
      } finally {
        await this.#letGo();
      }
    });
  }

  async #append(file: string, line: string): Promise<FileHandle> {
    const known = this.#open.get(file);
    if (!known) makePrivateFolder(path.dirname(file));
    const handle = known ?? (await open(file, 'a', 0o600));
    this.#open.set(file, handle);
    // The first line break ends a line that a crash or a full disk left half written.
    await handle.appendFile(known ? line : `\n${line}`);
    return handle;
  }

  async #letGo(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map((handle) => handle.close()));
    this.#open.clear();
  }
}
