// What became of a batch's rows, read from the server's histories. No worker needs to be alive for it.
import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { hasCode } from '../../contract/index.ts';
import { shelves, type RowReport } from '../job.ts';
import { names, type BatchInput, type Note, type RowResult } from './protocol.ts';
import { unlessMissing, valueIn, type FleetServer } from './server.ts';
import { unshelve } from './shelf.ts';

/** More than are ever open, so that none that is waits for its turn. */
const PARTS_AT_ONCE = 10;
const REPORTS_AHEAD = 200;

/** One report for each row that has been ended. It ends when the batch can do no more. */
export function reportsOf(server: FleetServer, batch: string, shelf: string, signal: AbortSignal): Readable {
  const waiting: (() => void)[] = [];
  const read = () => waiting.splice(0).forEach((goOn) => goOn());
  const reports = new Readable({ objectMode: true, highWaterMark: REPORTS_AHEAD, read });
  const give = async (report: RowReport) => {
    if (!reports.push(report)) await new Promise<void>((resolve) => waiting.push(resolve));
  };
  const fail = (error: Error) => void reports.destroy(error);

  async function readBatch(): Promise<void> {
    const inTurn = pLimit(PARTS_AT_ONCE);
    const begun: Promise<void>[] = [];
    const readPart = async () => {
      const reader = new PartReader(
        server,
        names.part(batch, begun.length),
        shelves.rows(shelf, begun.length),
        signal,
      );
      await inTurn(async () => {
        for await (const report of reader.reports()) await give(report);
      });
    };
    let [parts, isStarting] = [Infinity, false];
    for await (const event of server.history(batch, signal)) {
      const input = event.workflowExecutionStartedEventAttributes?.input;
      if (input) parts = (valueIn(input) as BatchInput).parts.length;
      if (event.startChildWorkflowExecutionInitiatedEventAttributes) isStarting = true;
      if (!event.childWorkflowExecutionStartedEventAttributes) continue;
      isStarting = false;
      if (begun.push(readPart().catch(fail)) === parts) break;
    }
    // The batch was withdrawn as it opened this part.
    if (isStarting) begun.push(unlessMissing(readPart()).catch(fail));
    await Promise.all(begun);
    reports.push(null);
  }
  readBatch().catch(fail);
  return reports;
}

/** Comes to the same verdict on each attempt as `deskhandPart` does. */
class PartReader {
  readonly #server: FleetServer;
  readonly #part: string;
  readonly #shelf: string;
  readonly #signal: AbortSignal;
  /** The attempts that may yet be heard of, and their notes. */
  readonly #notes = new Map<string, Map<number, Note['facts']>>();
  readonly #scheduled = new Map<string, string>();
  /** A claim that comes late still counts, until the workflow has queued the row again. */
  readonly #lost = new Set<string>();

  constructor(server: FleetServer, part: string, shelf: string, signal: AbortSignal) {
    this.#shelf = shelf;
    this.#server = server;
    this.#part = part;
    this.#signal = signal;
  }

  async *reports(): AsyncGenerator<RowReport> {
    let unended = Infinity;
    for await (const event of this.#server.history(this.#part, this.#signal)) {
      const input = event.workflowExecutionStartedEventAttributes?.input;
      const scheduled = event.activityTaskScheduledEventAttributes?.activityId;
      const signalled = event.workflowExecutionSignaledEventAttributes;
      const completed = event.activityTaskCompletedEventAttributes;
      const lost = event.activityTaskTimedOutEventAttributes ?? event.activityTaskFailedEventAttributes;
      const ended: Promise<RowReport>[] = [];
      if (input) unended = (valueIn(input) as { rows: number }).rows;
      else if (scheduled) {
        this.#scheduled.set(String(event.eventId), scheduled);
        this.#notes.set(scheduled, new Map());
      } else if (signalled) {
        const { attempt, index, facts } = valueIn(signalled.input) as Note;
        this.#notes.get(attempt)?.set(index, facts);
      } else if (completed) {
        const attempt = this.#scheduled.get(String(completed.scheduledEventId)) ?? '';
        const result = valueIn(completed.result) as RowResult;
        this.#notes.delete(attempt);
        if (result.status !== 'back')
          ended.push(this.#open(shelves.report(this.#shelf, attempt), result.report));
      } else if (lost) this.#lost.add(this.#scheduled.get(String(lost.scheduledEventId)) ?? '');
      else if (event.workflowTaskCompletedEventAttributes)
        for (const attempt of this.#lost) this.#forget(attempt);
      else if (event.signalExternalWorkflowExecutionInitiatedEventAttributes) return;
      for (const attempt of this.#lost) if (this.#isClaimed(attempt)) ended.push(this.#fromNotes(attempt));
      yield* await Promise.all(ended);
      if (!(unended -= ended.length)) return;
    }
    // It has been withdrawn.
    for (const attempt of this.#notes.keys())
      if (this.#isClaimed(attempt)) yield await this.#fromNotes(attempt);
  }

  #isClaimed(attempt: string): boolean {
    return !!this.#notes.get(attempt)?.size;
  }

  #forget(attempt: string): void {
    this.#notes.delete(attempt);
    this.#lost.delete(attempt);
  }

  async #fromNotes(attempt: string): Promise<RowReport> {
    const signalled = this.#notes.get(attempt);
    this.#forget(attempt);
    const open = (index: number) =>
      this.#open(shelves.note(this.#shelf, attempt, index), signalled?.get(index));
    const report = await open(0);
    for (let index = 1; ; index++) {
      try {
        report.facts.push(...(await open(index)).facts);
      } catch (error) {
        if (hasCode(error, 'not_found')) return report;
        throw error;
      }
    }
  }

  async #open(place: string, sealed?: string | null): Promise<RowReport> {
    const server = this.#server;
    return (
      sealed ? server.seal.open(place, sealed) : await unshelve(server, place, { signal: this.#signal })
    ) as RowReport;
  }
}
