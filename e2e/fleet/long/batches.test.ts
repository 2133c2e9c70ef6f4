import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { expect, onTestFinished, test } from 'vitest';
import { paint } from '../../../native/mock/paint.ts';
import { computing, invoices, storing } from '../../rig/records.ts';
import { startTemporal, until } from '../../rig/temporal.ts';
import { at, formWorkflow, step } from '../../rig/workflows.ts';
import { customers, entering, fleetOn, sharedServer, sheetOf } from '../rig.ts';

const server = sharedServer();
const runOf = ({ stdout }) => JSON.parse(stdout).run;
const inHome = (fleet, name) => ({ DESKHAND_HOME: path.join(fleet.folder, name) });
const INVOICES = [
  'no,customer,item,count,note',
  '1,Ann,nut,2,',
  '1,,bolt,,',
  '2,Bob,pin,1,',
  '2,,bad,1,',
  '2,,cog,1,',
  '3,,nut,1,',
];

/** The mock draws each control as a plain block, so its neighbours are what tell it apart. */
function pictureOf({ form }, name) {
  const { x, y, width, height } = form.control(name).box;
  const whole = Transformer.fromRgbaPixels(paint(form), form.bounds.width, form.bounds.height);
  return whole.crop(x - 20, y - 40, width + 40, height + 80).png();
}

test('records give the same results and events as they do locally, and go on from the middle', async () => {
  const fleet = fleetOn(server, invoices());
  fleet.write('rows.csv', INVOICES.join('\n'));
  const [here, there] = [await fleet.desk(), await fleet.deskAtWork()];
  const local = await fleet.start([...fleet.each, '--results', 'local.csv'], { DESKHAND_HOME: here.home })
    .ended;
  const remote = await fleet.submit().ended;
  const comparable = (rows) =>
    rows.map(({ picture, ...row }) => ({
      ...row,
      picture: picture && readFileSync(picture).subarray(1, 4).toString(),
    }));
  expect(fleet.statuses()).toEqual(['done', 'needs_review', 'failed']);
  expect(comparable(fleet.results())).toEqual(comparable(fleet.results('local.csv')));
  const events = ({ stdout }) =>
    stdout
      .replace(/"frame":"[^"]*"/g, '')
      .split('\n')
      .toSorted();
  expect([remote.code, events(remote)]).toEqual([local.code, events(local)]);
  expect(there.stored.toSorted()).toEqual(here.stored.toSorted());

  const run = runOf(await fleet.start(['review', '--json']).ended);
  fleet.write('rows.csv', INVOICES.join('\n').replace('bad', 'cap').replace('3,,', '3,Cy,'));
  await fleet.start(['review', run, '--rerun', '2', '--from', 'lines', '--line', '2']).ended;
  there.stored.length = 0;
  expect((await fleet.submit(['--resume']).ended).code).toBe(0);
  expect(there.stored.filter((text) => text.includes('#2'))).toEqual([
    'line #2 cap 1',
    'line #2 cog 1',
    'post #2 pin;cap;cog; ok',
  ]);
  expect(there.stored).toHaveLength(6);
});

test('a long record whose worker is lost is known up to its last checkpoint, also past the room in its part', async () => {
  const twice = [...storing('a {line.item}')];
  const fleet = fleetOn(
    server,
    invoices({
      phases: {
        lines: { steps: [...twice, computing('pad', 'line.count')] },
        post: { steps: storing('post') },
      },
    }),
  );
  // Random, so that it stays large when it is compressed.
  const large = () => Array.from({ length: 200 }, () => crypto.randomUUID()).join('');
  fleet.write(
    'rows.csv',
    ['no,customer,item,count', ...[1, 2, 3, 4, 5].map((line) => `1,Ann,item${line},${large()}`)].join('\n'),
  );
  const desk = await fleet.deskAtWork({
    onStored: () => desk.stored.length === 5 && desk.worker.signal('SIGKILL'),
  });
  await fleet.submit().ended;
  expect(fleet.results()).toMatchObject([
    { status: 'needs_review', stopped_in: 'lines', stopped_at_line: '4', checkpoint: 'lines, line 3' },
  ]);
  const run = runOf(await fleet.start(['review', '--json']).ended);
  await fleet.start(['review', run, '--rerun', '1', '--from', 'lines', '--line', '5']).ended;
  await fleet.worker(desk);
  expect((await fleet.submit(['--resume']).ended).code).toBe(0);
  expect(desk.stored).toEqual(['head 1 Ann', ...[1, 2, 3, 4, 5].map((line) => `a item${line}`), 'post']);
});

test('verify settles a row whose worker was lost, and it is not entered again', async () => {
  const found = step(
    { type: 'NoOp' },
    { expect: { type: 'ElementHasText', ...at('Customer'), pattern: { exact: '{param.customer}' } } },
  );
  const fleet = fleetOn(server, entering({ verify: [{ name: 'look', mount: ['form'], steps: [found] }] }));
  fleet.write('rows.csv', sheetOf(['Ada']));
  const desk = await fleet.deskAtWork({ onStored: () => desk.worker.signal('SIGKILL') });
  await fleet.submit().ended;
  expect(fleet.statuses()).toEqual(['needs_review']);
  await fleet.worker(desk);
  await fleet.submit(['--resume']).ended;
  expect([fleet.results(), desk.stored]).toMatchObject([[{ status: 'done', verified: 'yes' }], ['Ada']]);
});

test('subflows, templates, secrets and variables travel with a run, and its outputs come back', async () => {
  const fleet = fleetOn(
    server,
    formWorkflow([], {
      params: [{ name: 'pin', secret: true }],
      defaults: { timeout: '20s' },
      phases: [{ name: 'inner', subflow: 'parts/inner.yaml', params: { text: '{param.pin} {env.BRANCH}' } }],
    }),
  );
  const steps = [
    step({ type: 'SetValue', ...at('Customer'), value: '{param.text}' }),
    step({ type: 'ClickImage', scope: 'form', template: '{workflow.dir}/submit.png' }),
    step({ type: 'Extract', ...at('Customer'), key: 'who' }),
  ];
  fleet.write(
    'parts/inner.yaml',
    formWorkflow(steps, { name: 'inner', params: [{ name: 'text' }], defaults: { timeout: '20s' } }),
  );
  const desk = await fleet.desk({ allow: [{ app: 'order-form', can: ['see', 'act', 'input', 'exec'] }] });
  fleet.write('parts/submit.png', await pictureOf(desk, 'Submit'));
  const args = ['run', 'flow.yaml', '--param', 'pin=hush-4711', '--json', ...fleet.place()];
  const run = runOf(await fleet.start([...args, '--detach'], { BRANCH: 'Leeds' }).ended);
  for (const name of ['flow.yaml', 'parts']) rmSync(path.join(fleet.folder, name), { recursive: true });
  await fleet.worker(desk);
  const { stdout, stderr } = await fleet.command('attach', [run, '--json'], inHome(fleet, 'other'));
  expect([JSON.parse(stdout), desk.stored], stderr).toMatchObject([
    { status: 'completed', outputs: { who: 'hush-4711 Leeds' } },
    ['hush-4711 Leeds'],
  ]);
  expect(readFileSync(path.join(fleet.folder, 'other', 'runs', run, 'journal.jsonl'), 'utf8')).not.toContain(
    'hush-4711',
  );
  expect(['hush-4711', 'Leeds', 'inner.yaml'].filter((text) => server.bytes().includes(text))).toEqual([]);
});

test('a batch moves from here to the fleet and back without repeating a row', async () => {
  const fleet = fleetOn(server);
  const names = customers(9);
  const here = await fleet.desk();
  const env = { DESKHAND_HOME: here.home };
  const locally = (...flags) => fleet.start([...fleet.each, ...flags], env).ended;
  fleet.write('rows.csv', sheetOf(names.slice(0, 3)));
  await locally();
  fleet.write('rows.csv', sheetOf(names));
  expect((await fleet.submit([], env).ended).stderr).toContain('has already worked on 3 rows');

  const there = await fleet.deskAtWork({
    onStored: () => there.stored.length === 3 && there.worker.signal('SIGINT'),
  });
  const run = runOf(await fleet.submit(['--resume', '--detach', '--json'], env).ended);
  await there.worker.ended;
  expect((await locally('--resume')).stderr).toContain('still has rows of the run');
  expect((await fleet.start(['review', run, '--skip', '9'], env).ended).stderr).toContain(
    'A fleet has the row',
  );
  await fleet.command('stop', [run], env);
  expect((await locally('--resume')).code).toBe(0);
  expect([there.stored.length, [...here.stored, ...there.stored].toSorted()]).toEqual([3, names]);
  expect((await fleet.status()).batches).toEqual([]);
});

test('the submitter’s own Stop stops its batch, and cancelling the run withdraws it, with no worker alive', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(customers(3)));
  const { home, operator, stored } = await fleet.desk();
  const submitter = fleet.submit([], { DESKHAND_HOME: home });
  await submitter.says(/has no worker/);
  await operator.call('stop', { cause: 'button' });
  await submitter.says(/The batch is stopped/);
  await operator.call('resume', {});
  await operator.call('controlRun', { runId: operator.state.workflows.active[0].id, action: 'cancel' });
  expect((await submitter.ended).stderr).toContain('withdrawn from the fleet, with 3 rows not run');
  const there = await fleet.deskAtWork();
  expect((await fleet.start([...fleet.each, '--resume'], { DESKHAND_HOME: home }).ended).code).toBe(0);
  expect([stored, there.stored]).toEqual([customers(3), []]);
});

test('a resume that finds its batch still going also runs a row that had failed and is mended', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(['Ada', '', 'Cy']));
  await fleet.submit(['--detach']).ended;
  fleet.write('rows.csv', sheetOf(['Ada', 'Bo', 'Cy']));
  const resuming = fleet.submit(['--resume']);
  await resuming.says(/has no worker/);
  const { stored } = await fleet.deskAtWork();
  expect([(await resuming.ended).code, stored.toSorted()]).toEqual([0, ['Ada', 'Bo', 'Cy']]);
});

test('a dry run sends nothing on the workers, and leaves the rows to a real one', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(customers(2)));
  const { stored } = await fleet.deskAtWork();
  expect([(await fleet.submit([], { DESKHAND_DRY_RUN: '1' }).ended).code, stored]).toEqual([0, []]);
  expect([(await fleet.submit().ended).code, stored.toSorted()]).toEqual([0, customers(2)]);
});

test('other homes that are given the same rows attach to them, and --restart runs them again', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(customers(4)));
  const submitters = ['home', 'home', 'second', 'third'].map((home) =>
    fleet.submit(['--results', `${home}.csv`], inHome(fleet, home)),
  );
  await Promise.all(submitters.map((one) => one.says(/has no worker/)));
  const { stored } = await fleet.deskAtWork();
  for (const one of submitters) expect((await one.ended).code, one.stderr).toBe(0);
  expect(fleet.results('second.csv')).toEqual(fleet.results('home.csv'));

  fleet.write('more.csv', sheetOf(customers(5)));
  const more = (...flags) =>
    fleet.start(
      ['run', 'flow.yaml', '--each', 'more.csv', '--key', 'no', ...fleet.place(), ...flags],
      inHome(fleet, 'fourth'),
    ).ended;
  expect([(await more('--resume')).code, stored.toSorted()]).toEqual([0, customers(5)]);
  expect([(await more('--restart')).code, stored.length]).toEqual([0, 10]);
});

test('where the server has forgotten a batch, the ledger decides, or nothing is sent', async () => {
  const own = await startTemporal();
  onTestFinished(own.close);
  const fleet = fleetOn(own);
  const desk = await fleet.deskAtWork();
  fleet.write('rows.csv', sheetOf(customers(2)));
  await fleet.submit().ended;
  await own.wipe();
  fleet.write('rows.csv', sheetOf(customers(4)));
  await fleet.submit(['--resume', '--detach']).ended;
  await until(() => desk.stored.length === 4, 'the two new rows');
  await own.wipe();
  for (const flags of [fleet.place(), []])
    expect((await fleet.start([...fleet.each, '--resume', ...flags]).ended).stderr).toContain(
      'no longer has this batch, so it cannot be told what became of 2 rows',
    );
  expect(desk.stored.toSorted()).toEqual(customers(4));
  expect([(await fleet.submit(['--restart']).ended).code, desk.stored.length]).toEqual([0, 8]);
});

test('a sheet of more parts than are open at once is run whole', async () => {
  const fleet = fleetOn(server, {
    name: 'count',
    params: [{ name: 'customer' }],
    phases: [{ name: 'main', steps: [computing('who', 'param.customer', { output: 'who' })] }],
  });
  const names = customers(2300);
  fleet.write('rows.csv', sheetOf(names));
  await fleet.worker({ home: path.join(fleet.folder, 'worker') }, { flags: ['--desktops', '8'] });
  expect((await fleet.submit(['--json']).ended).code).toBe(0);
  expect(fleet.results().map(({ who }) => who)).toEqual(names);
});
