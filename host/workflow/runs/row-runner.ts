import path from 'node:path';
import { writePrivateFileAsync } from '../../base/atomic-file.ts';
import { sha256 } from '../../base/home.ts';
import {
  DeskhandError,
  describePlace,
  type ItemRecord,
  type Outputs,
  type RunFailure,
} from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Item } from '../batch/rows.ts';
import { fileIdentity, sameFileTwice } from '../batch/written-files.ts';
import { putBack } from '../targets/put-back.ts';
import type { Flow } from '../format/load.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { hasStages } from '../ledger/trail.ts';
import { failureOf } from '../targets/errors.ts';
import type { Surroundings } from '../targets/step-context.ts';
import { wayOn, type WayOn } from './going-on.ts';
import { runPass, type PassResult } from './pass.ts';
import type { Plan } from './plan.ts';
import { emptyCellIn, withoutSecrets, withSecrets } from './records.ts';
import { whileHolding } from './row-hold.ts';
import type { RunLog } from './run-log.ts';
import { TryNotes } from './try-notes.ts';

interface RowSetup {
  flow: Flow;
  plan: Plan;
  ledger: Ledger;
  log: RunLog;
  /** Where its pictures go. */
  folder: string;
  /** Who others are told has its applications. */
  name: string;
  isBatch: boolean;
  mayEndInDialog: boolean;
  cancelled: AbortSignal;
  /** What the application last showed about a row. It may still show, and be meant for the next one too. */
  lastShown: { texts: string[] };
  around: Omit<Surroundings, 'beforeInput' | 'claimFile'>;
}

export interface RowOutcome {
  /** With no secret hidden. */
  outputs: Outputs;
  note?: string;
  failure?: RunFailure;
  /** No further row may be run. */
  endsBatch?: RunFailure;
}

interface Wanted {
  isDue(row: ItemRecord): boolean;
  onRerun?(row: ItemRecord): void;
}

/** Whether a row needs review and `verify` could end that. It cannot speak for lines that it does not go through. */
export function maySettle({ workflow: { phases, verify } }: Flow, row: ItemRecord | undefined): boolean {
  if (!verify.length || row?.status !== 'needs_review') return false;
  if (row.progress && !row.progress.at) return true;
  const stoppedAt = phases.findIndex(({ name }) => name === row.progress?.at?.phase);
  return phases
    .slice(Math.max(0, stoppedAt))
    .every(({ for_each: loop }) => !loop || verify.some(({ for_each }) => for_each === loop));
}

/** Takes one row at a time through the workflow, and tells the ledger each thing before it can matter. */
export class RowRunner {
  readonly #setup: RowSetup;

  constructor(setup: RowSetup) {
    this.#setup = setup;
  }

  /** Looks the row up if that could settle it, and enters it if it is still due. */
  async take(
    call: Call,
    item: Item,
    row: ItemRecord,
    { isDue, onRerun }: Wanted,
  ): Promise<RowOutcome | undefined> {
    const outcome = maySettle(this.#setup.flow, row) ? await this.#settle(call, item, row) : undefined;
    if (outcome?.endsBatch || !isDue(row)) return outcome;
    if (row.status === 'needs_review') onRerun?.(row);
    return this.#begin(call, item);
  }

  async #begin(call: Call, item: Item): Promise<RowOutcome> {
    const { flow, ledger } = this.#setup;
    const { key } = item;
    const empty = emptyCellIn(flow, item);
    const way: WayOn = empty
      ? { refusal: empty.error }
      : wayOn(flow, ledger.state, key, withoutSecrets(flow, item));
    if (!way.refusal) return this.#holding(call, item, (held) => this.#enter(held, item, way));
    const failure = { ...failureOf(way.refusal), line: empty?.line, rejected: true };
    await ledger.add({ fact: 'refused', key, failure, differs: way.differs });
    return { outputs: {}, failure };
  }

  /** Looks up a row that needs review, by the values that it was sent with. */
  #settle(call: Call, item: Item, row: ItemRecord): Promise<RowOutcome> {
    const sent = withSecrets(this.#setup.flow, row, item);
    return this.#holding(call, sent, (held) => this.#verify(held, sent, row.outputs));
  }

  #holding(call: Call, { params }: Item, work: (call: Call) => Promise<RowOutcome>): Promise<RowOutcome> {
    const { flow, plan, name, cancelled, around } = this.#setup;
    const onWaiting = (why: string) => around.log('INFO', `waiting for its turn: ${why}`);
    return whileHolding(
      call,
      { flow, params, apps: plan.apps, locked: around.locked, name, cancelled, onWaiting },
      work,
    );
  }

  async #enter(call: Call, item: Item, { onward, middle }: WayOn): Promise<RowOutcome> {
    const { flow, ledger, log, isBatch, around } = this.#setup;
    const { key } = item;
    const began = performance.now();
    await ledger.add({ fact: 'began', ...withoutSecrets(flow, item), onward });
    if (onward?.at) around.log('INFO', `going on from ${describePlace(onward.at)}`);
    const pass = await this.#pass(call, flow, item, { notes: new TryNotes(ledger, log, key), middle });
    const { outputs, note, tally } = pass;
    const failure = await this.#keep(pass, key);
    const verifies = flow.workflow.verify.length > 0 && !call.session.context.restrictions.dryRun;
    await ledger.add({
      fact: 'ended',
      key,
      sent: tally.inputSent || tally.onceSent,
      once: tally.onceSent,
      outputs: log.hideIn(outputs),
      durationMs: Math.round(performance.now() - began),
      failure,
      toVerify: (verifies && !failure) || undefined,
    });
    const endsBatch =
      failure && (pass.isFinal ? failure : isBatch ? await this.#putBack(call, pass) : undefined);
    const isDoubtful = !failure || maySettle(flow, ledger.state.row(key));
    if (!verifies || endsBatch || !isDoubtful) return { outputs, note, failure, endsBatch };
    const looked = await this.#verify(call, item, outputs);
    return {
      outputs,
      note,
      failure: looked.failure && (failure ?? looked.failure),
      endsBatch: looked.endsBatch,
    };
  }

  /** Its input only opens and searches, so none of it counts as the row's. */
  async #verify(call: Call, item: Item, outputs: Outputs): Promise<RowOutcome> {
    const { flow, ledger, around } = this.#setup;
    around.log('INFO', 'verify');
    const lookUp = { ...flow, workflow: { ...flow.workflow, phases: flow.workflow.verify } };
    const pass = await this.#pass(call, lookUp, item, { found: outputs });
    const found = await this.#keep(pass, `verify ${item.key}`);
    // Only an expectation that was tested says something about the record.
    const failure = found && {
      ...found,
      message: `verify: ${found.message}`,
      rejected: found.rejected || pass.wasTested,
    };
    await ledger.add({ fact: 'verified', key: item.key, failure });
    return { outputs, failure, endsBatch: pass.isFinal ? failure : await this.#putBack(call, pass) };
  }

  async #pass(
    call: Call,
    flow: Flow,
    { key, params, lines }: Item,
    { notes, middle, found }: { notes?: TryNotes; middle?: WayOn['middle']; found?: Outputs },
  ) {
    const { plan, ledger, cancelled, mayEndInDialog, lastShown, around } = this.#setup;
    const { phases = [] } = ledger.state.sitting ?? {};
    const claimFile = async (file: string) => {
      // The path may hold a secret.
      const identity = sha256(fileIdentity(file));
      const writer = ledger.state.writers.get(identity);
      if (writer === undefined) await ledger.add({ fact: 'wrote', key, file: identity });
      else if (writer !== key) throw sameFileTwice(file, writer, key);
    };
    const pass = await runPass(call, {
      flow,
      params,
      lines,
      middle,
      notes: phases.length > 1 || hasStages(phases) ? notes : undefined,
      cancelled,
      readsEnv: plan.envNames.size > 0,
      worksWindows: plan.apps.length > 0,
      mayEndInDialog: mayEndInDialog || !!found,
      verifies: found,
      shownBefore: lastShown.texts,
      around: { ...around, beforeInput: async (once, step) => notes?.beforeInput(once, step), claimFile },
    });
    if (!found) lastShown.texts = pass.shown ?? [];
    return pass;
  }

  async #keep({ failure, frame }: PassResult, name: string): Promise<RunFailure | undefined> {
    const { log, folder } = this.#setup;
    if (!failure) return undefined;
    const file = path.join(folder, `frame-${sha256(name).slice(0, 12)}.png`);
    // A picture that cannot be saved must not cost the row its true status.
    const saved =
      frame &&
      (await writePrivateFileAsync(file, frame).then(
        () => file,
        () => undefined,
      ));
    return { ...log.hideIn(failure), frame: saved };
  }

  /** Gives the reason to end the batch, if there is one. */
  async #putBack(call: Call, { tally: { dialogs } }: PassResult): Promise<RunFailure | undefined> {
    const { log, cancelled } = this.#setup;
    if (!dialogs.pids.size || cancelled.aborted || call.session.context.restrictions.dryRun) return undefined;
    try {
      const stays = await putBack(call, dialogs);
      if (!stays) return undefined;
      throw new DeskhandError(
        'target_unavailable',
        `A dialog that the row opened could not be cancelled: ${stays}`,
        {
          hint: 'Close it, and add --resume. With "input" and "window", a run has more ways to cancel a dialog.',
        },
      );
    } catch (error) {
      return log.hideIn(failureOf(error));
    }
  }
}
