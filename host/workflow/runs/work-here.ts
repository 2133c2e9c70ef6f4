// A run's rows on a desktop of this host, one after another.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Grant } from '../../authority/grant.ts';
import { plural, quote, word } from '../../base/text.ts';
import type { ItemRecord, RunFailure, WindowHandle, WindowInfo } from '../../contract/index.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import type { Item } from '../batch/rows.ts';
import type { Loaded } from '../format/load.ts';
import { obtain } from './permission.ts';
import type { Plan } from './plan.ts';
import { secretsOf } from './records.ts';
import { maySettle, RowRunner } from './row-runner.ts';
import { surroundingsOf } from './surroundings.ts';
import { paceAfter, type RunAtWork, type Work } from './work.ts';

/** What a run is to do, wherever it does it. */
export interface Task {
  loaded: Loaded;
  plan: Plan;
  items: Item[];
  /** Whether this run is to enter a row that stands so. */
  isDue(row: ItemRecord): boolean;
  /** Runs just before a row that needed review is entered again. */
  onRerun(row: ItemRecord): void;
  maxFailures: number;
  env: NodeJS.ProcessEnv;
}

interface Here extends Task {
  session: Session;
  mayEndInDialog: boolean;
  unattended: boolean;
  ownFolder?: string;
  locked: Record<string, WindowHandle>;
}

const ROWS_A_TURN = 200;

export function workHere(here: Here): Work {
  const { session, unattended, plan, ownFolder } = here;
  return async (run) => {
    let grant: Grant | undefined;
    if (!run.stored.rows) await run.begin();
    // Only an agent's run has a folder of its own. Beyond its grants, it knows the applications allowed to it.
    const titlesKnown = ({ process }: WindowInfo) =>
      !ownFolder || (!!grant?.can.includes('see') && plan.needs.has(process.app));
    return session.call('workflow', { signal: run.aborted }, async (plain) => {
      const call = { ...plain, unattended, secrets: run.log, titlesKnown };
      grant = await permissionFor(here, run, call);
      await run.begin();
      run.update({ status: 'running' });
      return runRows(here, run, call, runnerFor(here, run, grant));
    });
  };
}

function permissionFor(
  { loaded, plan, isDue }: Here,
  run: RunAtWork,
  call: Call,
): Promise<Grant | undefined> {
  for (const { message, file, line } of loaded.findings) run.say('WARN', `${file}:${line}: ${message}`);
  const due = run.rows().filter((row) => isDue(row) || row.status === 'needs_review');
  return call.progress.child({}, (progress) => {
    const { cancelled } = run;
    cancelled.throwIfAborted();
    cancelled.addEventListener('abort', () => progress.abort(cancelled.reason));
    return obtain({ ...call, progress }, loaded, plan, due, () => {
      run.update({ status: 'waiting' });
      run.say('INFO', 'waiting for the operator to approve it in the console', 'waiting for approval');
    });
  });
}

async function runRows(
  here: Here,
  run: RunAtWork,
  call: Call,
  runner: RowRunner,
): Promise<RunFailure | undefined> {
  const { loaded, items, isDue, onRerun, maxFailures } = here;
  const { ledger, stored } = run;
  let failuresInARow = 0;
  for (const [index, item] of items.entries()) {
    // The application may still show the secrets of rows that an earlier run entered.
    for (const secret of secretsOf(loaded.flow, item)) run.log.addSecret(secret);
    if (index % ROWS_A_TURN === 0) await nextTurn();
    const row = ledger.state.row(item.key);
    if (!row || !(isDue(row) || maySettle(loaded.flow, row))) continue;
    await run.beforeRow(call);
    run.rowBegins(item.key);
    const began = performance.now();
    const outcome = await runner.take(call, item, row, { isDue, onRerun });
    if (!outcome) continue;
    run.rowEnded(row, outcome, paceAfter(performance.now() - began, stored.rowMs));
    const { failure, endsBatch } = outcome;
    if (endsBatch || !stored.rows) return stored.rows ? endsBatch : failure;
    // A row that the application has turned down says nothing against the desktop, or for it.
    if (!failure?.rejected) failuresInARow = failure ? failuresInARow + 1 : 0;
    if (failure && failuresInARow >= maxFailures) {
      const message = `Gave up after ${plural(failuresInARow, 'failure')} in a row. The last: ${failure.message}`;
      return { ...failure, message };
    }
  }
  return undefined;
}

function runnerFor(here: Here, run: RunAtWork, grant?: Grant): RowRunner {
  const { loaded, session, plan, env, ownFolder, locked, mayEndInDialog } = here;
  const { ledger, log, folder, cancelled, say, beforeStep } = run;
  const { name, client, cwd, rows } = run.stored;
  return new RowRunner({
    flow: loaded.flow,
    plan,
    ledger,
    log,
    mayEndInDialog,
    folder,
    name: `the run of ${quote(name, 80)} for ${word(client)}`,
    isBatch: !!rows,
    cancelled,
    lastShown: { texts: [] },
    around: surroundingsOf(
      { session, loaded, plan, secrets: log, grant },
      { env, cwd, ownFolder, locked, log: say, event: (event) => run.events.emit(event), beforeStep },
    ),
  });
}
