// Gives a run's rows to a fleet.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/home.ts';
import { version } from '../../base/version.ts';
import { templateFromFile } from '../../vision/template.ts';
import type { FleetTask } from '../../workflow/fleet-link.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import { handoverOf, knownOf } from '../../workflow/ledger/handover.ts';
import { withoutSecrets } from '../../workflow/runs/records.ts';
import { maySettle } from '../../workflow/runs/row-runner.ts';
import type { RunAtWork } from '../../workflow/runs/work.ts';
import { inParts, shelves, type Job, type JobRow } from '../job.ts';
import type { FleetLine } from '../lines.ts';
import { whoAmI } from '../temporal/pool.ts';

/** Those that the run is to enter or look up. */
export function rowsToSend({ items, isDue, loaded }: FleetTask, { ledger: { state } }: RunAtWork): JobRow[] {
  return items.flatMap((item) => {
    const row = state.row(item.key);
    return row && (isDue(row) || maySettle(loaded.flow, row))
      ? { item, known: knownOf(state, row), isDue: isDue(row) }
      : [];
  });
}

/** `known` are the ids of this workflow that the home knows. The ledger hears of the rows before any worker can. */
export async function send(
  line: FleetLine,
  run: RunAtWork,
  task: FleetTask,
  rows: JobRow[],
  known: ReadonlyMap<string, string>,
): Promise<void> {
  const { stored, ledger, cancelled } = run;
  const { address, pool } = task.fleet;
  const away = { address, pool, id: await idOf(line, run, task, rows, known), at: Date.now(), isOwn: true };
  const shelf = shelves.of(away);
  const queued: Fact = { fact: 'queued', ...away, keys: rows.map(({ item }) => item.key) };
  const parts = inParts(rows);
  const shelve = (name: string, value: unknown) => line('shelve', { name, value }, cancelled);
  await shelve(shelves.job(shelf), jobOf(task, run, rows));
  await shelve(shelves.handover(shelf), handoverOf(stored, ledger.state, queued));
  for (const [index, part] of parts.entries()) await shelve(shelves.rows(shelf, index), part);
  await ledger.add(queued);
  const sheet = stored.rows && (stored.rows.uploadedAs ?? path.basename(stored.rows.file));
  const about = { workflow: stored.name, run: stored.id, sheet, by: whoAmI(), version, shelf };
  await line('start', { id: away.id, about, parts: parts.map(({ length }) => length) });
}

/** Two homes that know the same and give the same rows at one moment come to one id, which the server takes once. */
async function idOf(
  line: FleetLine,
  { stored, ledger }: RunAtWork,
  { loaded }: FleetTask,
  rows: JobRow[],
  known: ReadonlyMap<string, string>,
): Promise<string> {
  if (!stored.batch) return line('nameOf', randomUUID());
  const previous = (await line('batchesOf', stored.name)).findLast(({ id }) => known.has(id));
  const values = rows.map(({ item }) => withoutSecrets(loaded.flow, item));
  return `${await line('nameOf', stored.name)}-${await line('nameOf', sha256(JSON.stringify([previous?.id, ledger.state.queuedAs.size, values])))}`;
}

function jobOf(
  { loaded, plan, env, restrictions, maxFailures }: FleetTask,
  { stored, ledger }: RunAtWork,
  [first]: JobRow[],
): Job {
  const { sitting, writers } = ledger.state;
  if (!sitting || !first || !loaded.texts)
    throw new Error('A job needs a workflow’s files, a sitting and a row.');
  // One that is not here may be the workers' own, or made by an earlier step.
  const templates = [...plan.templates].flatMap((name): Job['templates'] => {
    const file = path.resolve(stored.cwd, name);
    if (!existsSync(file)) return [];
    return [[name, `data:image/png;base64,${Buffer.from(templateFromFile(file).bytes).toString('base64')}`]];
  });
  return {
    texts: loaded.texts,
    templates,
    env,
    cwd: stored.cwd,
    restrictions,
    maxFailures,
    isBatch: !!stored.rows,
    sitting,
    writers: [...writers],
    sample: first.item,
  };
}
