import { setTimeout as pause } from 'node:timers/promises';
import { inspect, isDeepStrictEqual } from 'node:util';
import { faithfulActions, type TwinToolkit } from '../../faithful/table.ts';
import { messageOf } from '../../port/index.ts';
import { expect } from '../expect.ts';
import { patiently } from '../form-under-test.ts';
import { personAt, type Hands } from './person.ts';
import type { Caller, Model, Reply, TwinCase, TwinFixture } from './twin-case.ts';

/** What the twin test needs of a toolkit. */
export interface TwinBench {
  toolkit: TwinToolkit;
  fixture: TwinFixture;
  hands: Hands;
  /** First asked for once the person has finished, since a host waits for a person whom it has heard. */
  caller(abilities: 'act and input' | 'act alone'): Promise<Caller>;
}

interface Try {
  model: Model;
  /** Of the last call that was made, not counting "Save". A call that fails is the last. */
  reply: Reply;
  same: boolean;
}

export interface TwinResult {
  job: TwinCase;
  person: Model;
  withInput: Try;
  actAlone: Try;
}

const CATCH_UP_MS = 5000;
/** A try that is not expected to match is given less time to. */
const GLANCE_MS = 150;
const LOOK_AGAIN_MS = 20;

/** Does each job three times: as a person, by calls with `input`, and by calls with `act` alone. */
export async function runTwins(bench: TwinBench, jobs: readonly TwinCase[]): Promise<TwinResult[]> {
  const done = [];
  for (const job of jobs) done.push({ job, person: await byPerson(bench, job) });
  const tried = [];
  const withInput = await bench.caller('act and input');
  for (const one of done) tried.push({ ...one, withInput: await byCalls(bench, withInput, one, true) });
  const results = [];
  const actAlone = await bench.caller('act alone');
  for (const one of tried)
    results.push({ ...one, actAlone: await byCalls(bench, actAlone, one, isListed(bench.toolkit, one.job)) });
  return results;
}

async function byPerson({ fixture, hands }: TwinBench, job: TwinCase): Promise<Model> {
  await fixture.show(job.scene);
  const person = personAt(fixture, hands);
  await job.person(person).catch((cause: unknown) => {
    throw new Error(`A person: ${job.name}: ${messageOf(cause)}`, { cause });
  });
  if (job.saves) await person.click('Save');
  const wanted = { ...job.leaves, ...(job.saves && { saved: true }) };
  await expect
    .poll(() => fixture.model(), { ...patiently, message: `A person: ${job.name}` })
    .toMatchObject(wanted);
  return fixture.model();
}

async function byCalls(
  { fixture }: TwinBench,
  call: Caller,
  { job, person }: Pick<TwinResult, 'job' | 'person'>,
  shouldMatch: boolean,
): Promise<Try> {
  await fixture.show(job.scene);
  let reply: Reply = { confirmed: false, text: '' };
  for (const one of job.calls) if (!reply.error) reply = await call(...one);
  if (job.saves && !reply.error) await call('click', { selector: 'button[name=Save]' });
  const deadline =
    performance.now() + (reply.error ? 0 : shouldMatch || reply.confirmed ? CATCH_UP_MS : GLANCE_MS);
  for (; ; await pause(LOOK_AGAIN_MS)) {
    const model = await fixture.model();
    const same = isDeepStrictEqual(model, person);
    if (same || performance.now() > deadline) return { model, reply, same };
  }
}

function isListed(toolkit: TwinToolkit, { cell }: TwinCase): boolean {
  return !!cell && !!faithfulActions[toolkit][cell[0]]?.includes(cell[1]);
}

/** Where the calls left another model than the person's, and should not have or said otherwise. */
export function faultsOf(toolkit: TwinToolkit, { job, person, withInput, actAlone }: TwinResult): string[] {
  const difference = ({ model, reply }: Try) =>
    `\nThe person left ${inspect(person)}\nThe calls left ${inspect(model)}\n${reply.text}`;
  const faults = [];
  if (!withInput.same) faults.push(`With input: ${difference(withInput)}`);
  if (!actAlone.same && actAlone.reply.confirmed)
    faults.push(`Confirmed with act alone: ${difference(actAlone)}`);
  if (!actAlone.same && isListed(toolkit, job))
    faults.push(`The table calls it faithful: ${difference(actAlone)}`);
  return faults;
}

/**
 * The cells that every try found faithful, and the table lacks. Give it the results of all the fixtures of a toolkit,
 * since one version or library that differs rules a cell out.
 */
export function cellsNotListed(toolkit: TwinToolkit, results: readonly TwinResult[]): string[] {
  const cellOf = ({ job }: TwinResult) => job.cell?.join(': ') ?? '';
  const ruledOut = new Set(
    results.filter(({ actAlone }) => !actAlone.same || actAlone.reply.error).map(cellOf),
  );
  const missing = results.filter(
    (one) => one.job.cell && !isListed(toolkit, one.job) && !ruledOut.has(cellOf(one)),
  );
  return toolkit === 'windows' ? [] : [...new Set(missing.map(cellOf))];
}

/** Of the jobs with an effect that can be seen, the share that was `confirmed` with `input`. */
export function confirmedShare(results: readonly TwinResult[]): number {
  const visible = results.filter(({ job }) => !job.invisible);
  return visible.filter(({ withInput }) => withInput.reply.confirmed).length / visible.length;
}
