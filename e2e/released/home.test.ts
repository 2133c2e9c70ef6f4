// stored/ was written by the release 2c128a8, on the mock desktop, in a folder called /released. It is never edited.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { startHost } from '../../host/index.ts';
import { MockDesktop } from '../../native/mock/index.ts';
import { connectAgent } from '../rig/agent.ts';
import { temporaryHome } from '../rig/mock-host.ts';
import { framesInVideo } from '../rig/recordings.ts';
import { deskhand } from '../workflows/rig.ts';

async function openReleasedHome({ stopped = false } = {}) {
  const root = temporaryHome();
  cpSync(fileURLToPath(new URL('stored', import.meta.url)), root, { recursive: true });
  const home = path.join(root, 'home');
  for (const run of readdirSync(path.join(home, 'runs'))) {
    const file = path.join(home, 'runs', run, 'run.json');
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('/released', root));
  }
  const desktop = new MockDesktop();
  const form = desktop.openOrderForm();
  const host = await startHost({ home, desktop, port: 0, env: {} });
  onTestFinished(() => host.close());
  const { operator } = host;
  if (!stopped) await operator.call('resume', {});
  const work = (name) => path.join(root, 'work', name);
  const run = (...args) => deskhand({ DESKHAND_HOME: home }, 'run', ...args);
  return {
    host,
    home,
    form,
    operator,
    work,
    run,
    each: (rows, ...flags) => run(work('enter.yaml'), '--each', work(rows), '--key', 'no', ...flags),
    customers: () => form.state.orders.map(({ customer }) => customer),
  };
}

test('its Stop, settings, limits, rules, token and profile are in force', async () => {
  const { host, home, form, operator, work } = await openReleasedHome({ stopped: true });
  expect(operator.state.stop).toMatchObject({ cause: 'command' });
  await operator.call('resume', {});
  expect(host.engine.settings.current).toMatchObject({ stop_corner: 'bottom-right', notifications: false });
  expect(await operator.call('readRetention', {})).toEqual({
    max_age_days: 36500,
    max_size_mb: 700,
    audit_days: 36500,
  });
  expect(operator.state.policy.rules).toMatchObject([{ client: 'clerk' }, { name: 'enter_order' }]);

  const status = (token) =>
    fetch(new URL('/api/v1/status', host.mcpUrl), { headers: { authorization: `Bearer ${token}` } });
  expect((await status(readFileSync(work('token.txt'), 'utf8').trim())).status).toBe(200);
  expect((await status('another')).status).toBe(401);

  const clerk = await connectAgent(home, { client: 'clerk' });
  onTestFinished(clerk.close);
  await clerk.ok('click', { window: form.handle, selector: 'button[name=Submit]' });
  const clearing = clerk.call('click', { window: form.handle, ref: 'orders/form/clear' });
  await expect.poll(() => operator.state.prompts).toHaveLength(1);
  await operator.call('answerPrompt', { id: operator.state.prompts[0].id, decision: 'deny' });
  expect([(await clearing).isError, form.state.commands]).toEqual([true, ['Submit']]);
});

test('its recording, the zip of that, and its audit log open whole', async () => {
  const { home, operator, work } = await openReleasedHome();
  const [listed] = await operator.call('listRecordings', {});
  expect(listed).toMatchObject({ outcome: 'completed', pinned: true });
  const { id } = listed;
  const verdict = await operator.call('verifyRecording', { id });
  expect(verdict).toMatchObject({ status: 'intact', problems: [] });
  const { rows, segments } = await operator.call('openRecording', { id });
  expect(rows.map(({ verb }) => verb)).toEqual(expect.arrayContaining(['set_value', 'click']));
  expect(framesInVideo(path.join(home, 'recordings', id, segments[0].file))).toBeGreaterThan(0);

  const upload = await operator.call('upload', { data: readFileSync(work('recording.zip'), 'base64') });
  expect((await operator.call('importRecording', { upload })).verdict).toEqual(verdict);

  const [audit] = readdirSync(fileURLToPath(new URL('stored/home/audit', import.meta.url)));
  const written = readFileSync(new URL(`stored/home/audit/${audit}`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const page = await operator.call('readAudit', { limit: 1000 });
  expect(page.problem).toBeUndefined();
  expect(page.entries).toEqual(expect.arrayContaining(written));
});

test('its interrupted batch resumes under the rule that names its hash, and repeats nothing', async () => {
  const { operator, each, customers, work } = await openReleasedHome();
  expect(await operator.call('listRuns', {})).toMatchObject([
    { status: 'interrupted', counts: { done: 1, needs_review: 1, pending: 2 } },
    { status: 'completed', counts: { done: 2 } },
  ]);
  await each('interrupted.csv', '--resume', '--reviewed');
  expect(customers()).toEqual(['Order E', 'Order F']);
  expect(readFileSync(work('interrupted.results.csv'), 'utf8')).toMatch(
    /101,done.*102,needs_review.*103,done.*104,done/s,
  );
});

test('its finished batch goes on with a new row alone', async () => {
  const { each, customers, work } = await openReleasedHome();
  writeFileSync(work('finished.csv'), '003,Order G\n', { flag: 'a' });
  expect((await each('finished.csv', '--resume')).code).toBe(0);
  expect(customers()).toEqual(['Order G']);
});

test('its promoted workflow runs', async () => {
  const { run, customers } = await openReleasedHome();
  expect((await run('order_form_task', '--client', 'clerk', '--param', 'customer=Order H')).code).toBe(0);
  expect(customers()).toEqual(['Order H']);
});
