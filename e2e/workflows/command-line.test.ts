import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { cli, serveHost, writePolicy } from '../rig/agent.ts';
import { everyday, temporaryHome } from '../rig/mock-host.ts';
import { workbookOf } from '../rig/workbooks.ts';
import { at, formWorkflow, step } from '../rig/workflows.ts';
import { deskhand } from './rig.ts';

const greeting = formWorkflow(
  [
    step({ type: 'SetValue', ...at('Customer'), value: '{param.first_name}' }),
    step({ type: 'Extract', ...at('Customer'), key: 'who' }),
  ],
  { params: [{ name: 'first_name' }] },
);

/** The command line on the mock desktop, in a home of its own. */
function commandLine(workflow = greeting) {
  const home = temporaryHome();
  const env = { DESKHAND_HOME: home, DESKHAND_DRIVER: 'mock' };
  const [file, policy] = [path.join(home, 'flow.yml'), path.join(home, 'rules', 'policy.yaml')];
  writeFileSync(file, stringify(workflow));
  writePolicy(path.dirname(policy), [{ app: 'order-form', can: everyday }]);
  return { home, env, file, policy, run: (...args) => deskhand(env, ...args) };
}
const events = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('on a pipe, run prints events, and the end of stdin does not cancel it', async () => {
  const { run, file, policy } = commandLine();
  const running = run('run', file, '--policy', policy, '--', '--first-name', 'a=b');
  running.child.stdin.end();
  const { code, stdout } = await running;
  expect([code, ...events(stdout)]).toEqual([
    0,
    { type: 'PhaseStarted', phase: 'main' },
    { type: 'PhaseCompleted', phase: 'main' },
    { type: 'Completed', outputs: { who: 'a=b' } },
  ]);
});

test('the log also goes where it is asked for, and never into the workflow', async () => {
  const { run, file, policy, home } = commandLine({ ...greeting, name: '../up' });
  const logging = (...flags) => run('run', file, '--policy', policy, ...flags, '--param', 'first_name=Ada');
  const [log, project] = [path.join(home, 'new', 'run.log'), path.join(home, 'project')];
  await logging('--log-path', log, '--project-dir', project);
  expect(readFileSync(log, 'utf8')).toMatch(/^\[[^\]]+Z\] \[INFO\] outputs: \{"who":"Ada"\}$/m);
  await logging('--project-dir', project);
  expect(readdirSync(path.join(project, '.._up'))).toEqual([expect.stringMatching(/^\d{8}T\d{6}\.log$/)]);
  const written = readFileSync(file, 'utf8');
  expect([(await logging('--log-path', file)).code, readFileSync(file, 'utf8')]).toEqual([2, written]);
});

test('tree --interactive answers selectors', async () => {
  const running = commandLine().run('tree', 'order-form', '--interactive');
  running.child.stdin.end('>> button[name=Submit]\nquit\n');
  expect((await running).stdout).toMatch(/^1 match\nbutton "Submit"/);
});

test('with no rule it fails at once, and the rule that check prints lets it run', async () => {
  const { run, file, home } = commandLine();
  const command = ['run', file, '--json', '--param', 'first_name=Ada'];
  const refused = await run(...command);
  expect([refused.code, JSON.parse(refused.stdout)]).toMatchObject([
    1,
    { status: 'failed', error: { code: 'permission_denied' }, rerun: 'safe' },
  ]);
  writeFileSync(
    path.join(home, 'policy.yaml'),
    `version: 1\nallow:\n${(await run('check', '--rule', file)).stdout}`,
  );
  expect(JSON.parse((await run(...command)).stdout)).toMatchObject({
    status: 'completed',
    outputs: { who: 'Ada' },
  });
});

test('with a running host: misuse exits 2, Ctrl+C cancels, and inspect answers', async () => {
  const { run, file, policy, env, home } = commandLine(
    formWorkflow([step({ type: 'Sleep', duration: '1h' })]),
  );
  const host = await serveHost({ env, home, args: ['--policy', policy] });
  onTestFinished(() => host.close());
  for (const misuse of [['--policy', policy], ['--param', 'other=1'], ['--resume']])
    expect((await run('run', file, ...misuse)).code).toBe(2);
  const running = run('run', file);
  await once(running.child.stdout, 'data');
  running.child.kill('SIGINT');
  const { code, stdout } = await running;
  expect([code, events(stdout).at(-1)]).toMatchObject([
    1,
    { type: 'Failed', error: expect.stringMatching(/^cancelled/) },
  ]);
  expect((await run('inspect', 'order-form', '--at', '130,385')).stdout).toContain(
    'selector: >> [role=button][name=Submit]',
  );
});

test('on a terminal, a sheet of a workbook shows a progress bar, and its results are named after the file', async () => {
  const { file, policy, env, home } = commandLine();
  const listOf = (...names) => [['id', 'First name'], ...names.map((name, at) => [at, name])];
  writeFileSync(
    path.join(home, 'people.xlsx'),
    await workbookOf({ April: listOf('Old'), May: listOf('Ann', 'Bo') }),
  );
  const words = [
    process.execPath,
    cli,
    'run',
    file,
    '--policy',
    policy,
    '--each',
    'people.xlsx',
    '--key',
    'id',
    '--sheet',
    'may',
  ];
  const { stdout } = await promisify(execFile)(
    'script',
    ['--quiet', '--return', '--command', words.map((word) => `'${word}'`).join(' '), '/dev/null'],
    { env: { ...env, PATH: process.env.PATH, TERM: 'xterm' }, cwd: home },
  );
  expect(stdout).toMatch(/\[#{12}-{12}\] 1 of 2, .* left.*\[#{24}\] 2 of 2.*rows: 2 done/s);
  expect(readFileSync(path.join(home, 'people.results.csv'), 'utf8')).toMatch(/0,done,,,Ann.*1,done,,,Bo/s);
});

test('check exits 1 on an error, but not on a warning', async () => {
  const { run, file } = commandLine({ ...greeting, colour: 'red' });
  expect(await run('check', file)).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: .*"colour"/),
  });
  writeFileSync(file, 'name: x\nphases: 3\n');
  expect(await run('check', file)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`--> ${file}:2:9`),
  });
});
