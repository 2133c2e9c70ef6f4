import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writePolicy } from '../../e2e/rig/agent.ts';
import { everyday, mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { download, everythingUnder } from '../../e2e/rig/recordings.ts';
import { MockControl } from '../../native/mock/index.ts';
import { fits } from './audit-filter.ts';
import { AuditReader } from './audit-reader.ts';
import { TypedWords } from './typed-words.ts';

const rows = async (operator, filter = {}) =>
  (await operator.call('readAudit', { limit: 99, ...filter })).entries.reverse();
const events = async (operator, filter) => (await rows(operator, filter)).map(({ event }) => event);

test('names filter exactly, Stops are in each agent’s rows, and the export has the same rows', async () => {
  const { agent, operator, window, desktop } = mockHost({ allow: [{ app: '*', can: everyday }] });
  const other = desktop.openOrderForm({ app: 'order-form-2' }).handle;
  await (await agent({ client: 'bot' })).ok('snapshot', { window });
  await (await agent({ client: 'bot-2' })).ok('find', { window: other, text: 'Submit' });
  await operator.call('stop', { cause: 'button' }, 'browser console 1');
  expect(await events(operator, { client: 'bot' })).toEqual(['granted', 'snapshot', 'stopped']);
  expect(await events(operator, { app: 'order-form' })).toEqual(['granted', 'snapshot']);
  const [{ grant }, , stop] = await rows(operator, { client: 'bot-2' });
  expect(stop.by).toMatch(/\(browser console 1\)$/);
  expect(await events(operator, { grant, outcome: 'ok' })).toEqual(['find']);
  expect(await operator.call('auditNames', {})).toEqual({
    client: ['bot', 'bot-2'],
    app: ['order-form', 'order-form-2'],
    outcome: ['ok'],
  });
  const csv = await download(operator, await operator.call('exportAudit', { client: 'bot', format: 'csv' }));
  expect(parse(csv, { bom: true, columns: true }).map(({ event }) => event)).toEqual([
    'stopped',
    'snapshot',
    'granted',
  ]);
});

test('a call leads to its grant, its approval and its rule, and each change of rules says who and what', async () => {
  const { agent: connect, answer, operator, window, home, engine } = mockHost({ allow: [] });
  const agent = await connect();
  await Promise.all([
    agent.ok('request_access', { task: 'Order', windows: [window], can: ['see'], minutes: 3 }),
    answer('always'),
  ]);
  await agent.ok('snapshot', { window });
  await (await connect()).ok('snapshot', { window });
  const stories = await Promise.all(
    (await rows(operator, { text: 'snapshot' })).map(({ grant }) => operator.call('explainGrant', { grant })),
  );
  const by = expect.stringMatching(/^\S+ \(console window\)$/);
  expect(stories[0].at(-1)).toMatchObject({ event: 'granted', by, detail: expect.stringContaining('3 min') });
  expect(stories[1]).toMatchObject([
    { event: 'policy_changed', by },
    { event: 'granted', by: 'a standing rule' },
  ]);

  await operator.call(
    'saveRules',
    { revision: operator.state.policy.revision, rules: [] },
    'browser console 2',
  );
  writePolicy(home, [{ app: '*', can: ['exec'] }]);
  engine.authority.policy.reload();
  const terms = 'order-form: see; for test-agent; 120 actions a minute';
  expect(await rows(operator, { text: 'policy_changed' })).toMatchObject([
    { detail: `Rule added: ${terms}`, by, client: 'test-agent', app: 'order-form' },
    { detail: `Rule deleted: ${terms}`, by: expect.stringContaining('browser console 2') },
    {
      detail: expect.stringMatching(/^Rule waits .* any application: exec/),
      by: expect.stringMatching(/^an edit of .*policy.yaml$/),
    },
  ]);
});

test('window operations and requests are named', async () => {
  const { agent: connect, operator, window } = mockHost();
  const agent = await connect();
  await agent.ok('request_access', { task: 'Order', windows: [window], can: ['see', 'window'] });
  for (const action of ['minimize', 'restore', 'close']) await agent.ok('window', { window, action });
  expect((await rows(operator, { show: 'calls', app: 'order-form' })).map(({ detail }) => detail)).toEqual([
    'see, window',
    'minimize',
    'restore',
    'close',
  ]);
});

test('a typed name stays out of the log when a button repeats it', async () => {
  const { agent: connect, window, form, home } = mockHost();
  const agent = await connect();
  await agent.ok('type', { window, selector: 'edit[name=Customer]', text: '/srv/Project Mer' });
  await agent.ok('type', { window, selector: 'edit[name=Customer]', text: 'ger/plan.txt' });
  form.root.children.push(
    new MockControl({
      role: 'button',
      name: 'Open project merger',
      box: { x: 5, y: 5, width: 20, height: 10 },
    }),
  );
  await agent.call('click', { window, selector: 'button[name^=Open]' });
  const log = everythingUnder(path.join(home, 'audit'));
  expect(log).toContain('button \\"Open ');
  expect(log).not.toMatch(/project|merger/i);

  const typed = new TypedWords();
  typed.add('/home/秘密/Zoë');
  expect(typed.hideIn('打开秘密 ZOË')).toBe('打开…… …');
});

test('a file that is deleted is named, during a run and between two', async () => {
  const home = temporaryHome();
  const folder = path.join(home, 'audit');
  mkdirSync(folder);
  for (const number of [1, 3]) writeFileSync(path.join(folder, `2001-01-01-000${number}.jsonl`), '');
  const { operator } = mockHost({ home });
  expect((await operator.call('readAudit', { limit: 9 })).problem).toBe(
    'The file 2001-01-01-0002.jsonl is missing.',
  );
  rmSync(path.join(folder, readdirSync(folder)[0]));
  expect(await rows(operator)).toMatchObject([
    { event: 'audit_file_missing', detail: expect.stringContaining('0001') },
  ]);
});

test('pages of any size, however often they are cut off, give what a plain reading gives', async () => {
  const name = fc.constantFrom('bot', 'bot-2', 'Bot', 'Zoë "Z"', 'ΟΔΟΣ', 'a\\b');
  const entry = fc.record({
    client: name,
    app: name,
    event: fc.constantFrom('click', 'stopped'),
    padding: fc.constantFrom(0, 0, 40_000),
  });
  const filter = fc.record({ client: name, app: name, text: name }, { requiredKeys: [] });
  const reader = new AuditReader(temporaryHome());
  mkdirSync(reader.folder);
  await fc.assert(
    fc.asyncProperty(
      fc.array(entry, { maxLength: 40, size: 'max' }),
      filter,
      fc.integer({ min: 1, max: 9 }),
      async (drafts, filter, limit) => {
        const all = drafts.map(({ padding, ...draft }, n) => ({
          v: 1,
          time: '2001-01-01T00:00:00.000Z',
          kind: 'call',
          ...draft,
          detail: 'é'.repeat(padding),
          window: n,
        }));
        for (const [index, part] of [all.slice(0, 20), all.slice(20)].entries())
          writeFileSync(
            path.join(reader.folder, `2001-01-01-000${index + 1}.jsonl`),
            part.map((one) => `${JSON.stringify(one)}\n`).join(''),
          );
        const found = [];
        let [before, searched] = [undefined, 0];
        do {
          const page = await reader.page({ ...filter, limit, before, withinMs: 0 });
          expect([page.problem, page.searched >= searched]).toEqual([undefined, true]);
          found.push(...page.entries.map(({ window }) => window));
          [before, searched] = [page.next, page.searched];
        } while (before);
        expect(found.reverse()).toEqual(all.filter((one) => fits(one, filter)).map(({ window }) => window));
      },
    ),
    { numRuns: 30 },
  );
});

test('rules and settings that were edited while no host ran get their rows once, at the next start', async () => {
  const first = mockHost({ allow: [{ app: 'order-form', can: ['see'] }] });
  const { home } = first;
  await first.operator.call('saveSettings', { stop_key: 'f9' });
  await first.engine.close();
  writeFileSync(path.join(home, 'settings.json'), '{"version": 1, "stop_key": "f8", "own_desktop": ["bot"]}');
  const allow = [{ app: 'order-form', can: ['see', 'act'] }];
  await mockHost({ home, allow }).engine.close();

  const byEdit = (file) => expect.stringMatching(new RegExp(`^an edit of .*${file}`));
  expect(await rows(mockHost({ home, allow }).operator)).toMatchObject([
    { detail: 'stop_key: from escape to f9', by: expect.stringContaining('console') },
    {
      detail: expect.stringMatching(/^Rule changed to order-form: see, act/),
      by: byEdit('while no host ran'),
    },
    { detail: 'stop_key: from f9 to f8', by: byEdit('settings.json') },
    { detail: 'It has a desktop of its own', client: 'bot', by: byEdit('settings.json') },
  ]);
});
