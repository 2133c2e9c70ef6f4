import { existsSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { writePolicy } from '../../e2e/rig/agent.ts';
import { buildMaze, mazePaths } from '../../e2e/rig/folder-maze.ts';
import { mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { tryPaths } from '../../e2e/rig/try-paths.ts';
import { eventually, step, workflowHost } from '../../e2e/rig/workflows.ts';
import { formatRules, rulesFor } from '../workflow/runs/permission.ts';
import { foldersWithin, outermost, sharedFolders } from './folders.ts';
import { widens } from './policy/rules.ts';

function inMaze() {
  const root = temporaryHome();
  const at = (name) => path.join(root, name);
  return { ...buildMaze(root), root, at, orders: at('orders'), home: at('orders/home') };
}

test('no spelling of a path reaches outside a granted folder', async () => {
  const { root, outside, at } = inMaze();
  const before = outside();
  const plain = ['orders/near/a.txt', 'other/in/a.txt', 'other/../orders/a.txt'].map(
    (name) => `${root}/${name}`,
  );
  const odd = mazePaths([root, `/proc/self/root${root}`], ['/', '//'], 2500);
  const read = await tryPaths(root, [...plain, at('orders/new.txt'), ...odd]);
  expect(read.filter(([, words]) => words !== 'inside')).toEqual([]);
  expect(outside()).toEqual(before);
  expect(read.map(([named]) => named)).toEqual(expect.arrayContaining(plain));
  expect(existsSync(at('orders/new.txt'))).toBe(true);
});

test('what two lists of folders share is just what both allow', () => {
  const names = ['/', '/a', '/a/b', '/a/b/c', '/ab', '/b'];
  const list = fc.subarray(names);
  const folders = fc.record({ read: list, write: list });
  const uses = names.flatMap((name) => [{ read: [name] }, { write: [name] }]);
  fc.assert(
    fc.property(folders, folders, (a, b) => {
      for (const use of uses) {
        expect(foldersWithin(use, sharedFolders(a, b))).toBe(foldersWithin(use, a) && foldersWithin(use, b));
        expect(foldersWithin(use, outermost(a))).toBe(foldersWithin(use, a));
      }
    }),
  );
});

test.each([
  [undefined, { read: ['/a'] }, true],
  [{ read: ['/a'] }, { write: ['/a'] }, true],
  [{ read: ['/a'] }, { read: ['/a/link'] }, true],
  [{ write: ['/a', '/b'] }, { read: ['/a'] }, false],
])('whether an edit from %j to %j waits for the operator: %s', (before, after, waits) => {
  const rules = (folders) => [{ app: 'a', can: ['see'], folders }];
  expect(widens(rules(before), rules(after))).toBe(waits);
});

describe('launch on a file', () => {
  const can = ['see', 'launch'];
  async function withEditor(allowIn) {
    const maze = inMaze();
    const host = mockHost({ home: maze.home, allow: allowIn(maze) });
    const { processes } = host.desktop;
    host.desktop.installed.push({ app: 'editor', id: 'editor', label: 'Editor' });
    const [opened, launch] = [[], processes.launch];
    processes.launch = (app, args, ...rest) => (opened.push(...args), launch(app, args, ...rest));
    const agent = await host.agent();
    const open = async (name) => (await agent.call('launch', { app: 'editor', args: [maze.at(name)] })).code;
    const ask = (folders) => agent.call('request_access', { task: 'Edit', apps: ['editor'], can, folders });
    return { ...maze, ...host, opened, open, ask };
  }

  test('needs no exec in a folder of that application’s rule, for as long as the rule names it', async () => {
    const { open, opened, at, home } = await withEditor(({ orders, at }) => [
      { app: 'editor', can, folders: { read: [orders] } },
      { app: 'order-form', can, folders: { read: [at('other')] } },
    ]);
    for (const name of ['other/a.txt', 'orders/file', 'orders/home/policy.yaml', 'orders-old/a.txt'])
      expect(await open(name), name).toBe('permission_denied');
    await open('orders/near/a.txt');
    writePolicy(home, [{ app: 'editor', can }]);
    expect(await open('orders/a.txt')).toBe('permission_denied');
    expect(opened).toEqual([at('orders/sub/a.txt')]);
  });

  test('asks for a folder that no rule gives, by its real name, and keeps to the folder that was shown', async () => {
    const { open, opened, at, ask, answer, operator } = await withEditor(() => [{ app: 'editor', can }]);
    const answered = answer('allow');
    expect((await ask({ read: [at('orders/out')] })).text).toContain(`reads "${at('other')}"`);
    expect((await answered).folders).toEqual({ read: [at('other')] });
    await open('other/a.txt');
    renameSync(at('other'), at('moved'));
    symlinkSync('ORDERS', at('other'));
    expect(await open('other/a.txt')).toBe('permission_denied');
    expect(opened).toEqual([at('other/a.txt')]);
    const audit = async () => JSON.stringify(await operator.call('readAudit', { limit: 50 }));
    await eventually(audit).toContain(`reads \\"${at('other')}\\"`);
  });

  test('is held to the folders that were asked for, of those that a rule gives', async () => {
    const { open, opened, at, ask } = await withEditor(({ orders }) => [
      { app: 'editor', can, folders: { write: [orders] } },
    ]);
    await ask({ read: [at('orders/sub')] });
    for (const name of ['orders/a.txt', 'orders/sub/a.txt']) await open(name);
    expect(opened).toEqual([at('orders/sub/a.txt')]);
  });

  test('"Always allow" writes the folders into the rule', async () => {
    const { ask, answer, orders, home } = await withEditor(() => []);
    await Promise.all([answer('always'), ask({ write: [orders] })]);
    const { allow } = parse(readFileSync(path.join(home, 'policy.yaml'), 'utf8'));
    expect(allow).toMatchObject([{ app: 'editor', folders: { write: [orders] } }]);
  });

  test('no request or rule names the home, a file or a part of a path', async () => {
    const { ask, at, operator } = await withEditor(() => []);
    for (const folder of [at('orders/own/sessions'), at('a.txt'), 'orders'])
      expect((await ask({ read: [folder] })).code, folder).toBe('invalid_request');
    const rules = [{ app: 'editor', can, folders: { read: [at('orders/own')] } }];
    expect(await operator.call('checkRules', { rules })).toMatchObject([[{ field: 'folders' }]]);
  });
});

describe('a workflow’s files', () => {
  const flow = (...actions) => ({
    name: 'files',
    defaults: { retry: 'none' },
    phases: [{ name: 'main', steps: actions.map((action) => step(action)) }],
  });
  const setting = (key, text) => ({ type: 'Eval', key, output: key, expr: `'${text}'` });
  const writing = (file) => [setting('x', 'words'), { type: 'WriteOutput', key: 'x', path: file }];
  function under(foldersOf) {
    const maze = inMaze();
    const allow = [{ app: '*', can: ['see'], folders: foldersOf(maze) }];
    return { ...maze, ...workflowHost({ allow }) };
  }

  test('are written and moved in folders to write, and not in one to read', async () => {
    const { run, at } = under(({ at }) => ({ write: [at('orders')], read: [at('other')] }));
    const moving = (from, to) => ({ type: 'MoveFile', source: at(from), destination: at(to) });
    const done = await run(flow(...writing(at('orders/x.csv')), moving('orders/x.csv', 'orders/done/x.csv')));
    expect(done.failure).toBeUndefined();
    expect(readFileSync(at('orders/done/x.csv'), 'utf8')).toBe('"words"\n');
    symlinkSync('../orders/a.txt', at('other/link'));
    for (const from of ['other/a.txt', 'other/link']) {
      expect((await run(flow(moving(from, 'orders/b.txt')))).failure.code).toBe('permission_denied');
      expect(existsSync(at(from))).toBe(true);
    }
  });

  test.each(['../other/b', 'out/b', 'nowhere', 'hard'])('a value %j leads no path out', async (name) => {
    const { run, at, outside } = under(({ orders }) => ({ write: [orders] }));
    const before = outside();
    const { failure } = await run(flow(setting('name', name), ...writing(at('orders/{output.name}'))));
    expect(failure).toMatchObject({ code: 'permission_denied', step: 3 });
    expect(outside()).toEqual(before);
  });

  test('the rule that is printed names their folders, and is enough', async () => {
    const { run, at, load, engine, home } = under(() => undefined);
    const workflow = flow(setting('name', 'b'), ...writing(at('other/{output.name}.csv')));
    workflow.phases[0].steps[0].expect = { type: 'FileExists', path: at('orders/a.txt') };
    const loaded = load(workflow);
    const plan = await engine.workflows.plan({ loaded, items: [{ params: {} }], from: {}, cwd: home });
    const allow = parse(formatRules(rulesFor(loaded, plan)));
    expect(allow).toMatchObject([{ can: ['see'], folders: { read: [at('orders')], write: [at('other')] } }]);
    expect((await run(workflow)).failure.message).toContain(`writes "${at('other')}"`);
    engine.authority.policy.add(allow);
    expect((await run(workflow)).failure).toBeUndefined();
    expect(existsSync(at('other/b.csv'))).toBe(true);
  });
});
