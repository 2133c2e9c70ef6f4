// What dsh-computer-use-win's callers, and the harness that installs it, count on.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { desktopTools } from '../../host/mcp/desktop/index.ts';
import { packageRoot } from '../../native/helper/package-root.ts';
import manifest from '../../package.json' with { type: 'json' };
import { listeningHost, mockHost, temporaryHome } from '../rig/mock-host.ts';

const PREFIX = 'windows_computer_use_';

async function onMock() {
  const host = mockHost();
  const agent = await host.agent({ tools: 'desktop' });
  const { x, y } = host.form.boundsOf('Submit');
  return {
    ...host,
    submit: { x: x + 5, y: y + 5 },
    call: (name, args) => agent.call(PREFIX + name, args),
    ok: async (name, args) => JSON.parse((await agent.ok(PREFIX + name, args)).text),
  };
}

test('a tool that only reads ignores what it does not take, and says so', async () => {
  const { ok, call } = await onMock();
  expect(await ok('find', { query: 'Submit', detailLevel: 'full', colour: 'red' })).toMatchObject({
    results: [{ name: 'Submit' }],
    warnings: [expect.stringMatching(/had no effect: "detailLevel", "colour"/)],
  });
  expect(await ok('find', { query: 'Submit' })).not.toHaveProperty('warnings');
  expect((await call('find', { query: '', windowTitle: 'absent', colour: 1 })).text).toMatch(
    /^No top-level.*"colour"/,
  );
});

test('an action passes over a harmless argument, and refuses any other before it acts', async () => {
  const { ok, call, form, submit } = await onMock();
  for (const more of [
    { count: 2 },
    { title: 'Other' },
    { dryRun: true },
    { button: 'left', Button: 'right' },
  ])
    expect((await call('click', { ...submit, ...more })).text).toMatch(/^invalid_request/);
  expect(form.log).toEqual([]);
  const { warnings } = await ok('click', { ...submit, detailLevel: 'full', reason: 'to order' });
  expect(warnings[0]).toMatch(/had no effect: "detailLevel", "reason"/);
  expect(form.state.orders).toHaveLength(1);
});

test('names and choices may have any letter case, and spaces in what is sought count', async () => {
  const { ok, call, form, submit } = await onMock();
  await ok('click', { X: submit.x, Y: submit.y, Button: 'Left' });
  expect(form.state.orders).toHaveLength(1);
  for (const target of [{ WindowTitle: 'absent' }, { windowTitle: 'Orde ' }])
    expect((await call('find', { query: '', ...target })).text).toMatch(/^No top-level window matched/);
  expect((await ok('find', { query: 'Submit ' })).results).toEqual([]);
});

test('a scroll by nothing succeeds and sends nothing, unless the operator has stopped', async () => {
  const { ok, call, form, submit, operator } = await onMock();
  expect(await ok('scroll', { ...submit, deltaY: 0 })).toMatchObject({
    ...submit,
    deltaY: 0,
    effect: 'skipped',
  });
  expect(form.log).toEqual([]);
  await operator.call('stop', { cause: 'button' });
  expect((await call('scroll', { ...submit, deltaY: 0 })).text).toMatch(/^EMERGENCY STOP:/);
});

test.each([
  ['drag', {}, 'path must contain at least two points.'],
  ['focus', { elementId: '' }, 'elementId is required.'],
  ['wait_for', { windowTitle: ' ' }, 'windowTitle is required for wait_for.'],
])('%s %j fails in the words that its callers know', async (tool, args, words) =>
  expect((await (await onMock()).call(tool, args)).text).toBe(words),
);

test('the listing has the default way to type, and the least length of a drag', () => {
  const fields = (name) =>
    desktopTools.tools.find((tool) => tool.name === PREFIX + name).inputSchema.properties;
  expect([fields('type_text').method.default, fields('drag').path.minItems]).toEqual(['clipboard', 2]);
});

test("as a plugin in a harness's profile, the package starts the desktop set under the name wincu", async () => {
  const profile = temporaryHome();
  mkdirSync(path.join(profile, 'node_modules'));
  symlinkSync(packageRoot, path.join(profile, 'node_modules', manifest.name), 'junction');
  // The harness evaluates each !!js value, with the profile's folder as baseUrl.
  const scope = { process, baseUrl: `${pathToFileURL(profile).href}/` };
  const js = { tag: 'tag:yaml.org,2002:js', resolve: (source) => runInNewContext(source, scope) };
  const patch = createRequire(scope.baseUrl).resolve(
    path.posix.join(manifest.name, manifest.dsh.bundle.patch),
  );
  const [{ name, config }] = parse(readFileSync(patch, 'utf8'), { customTags: [js] })[0].insert;
  expect([name, config.serverName]).toEqual(['@deepseek-ai/dsh-mcp-client', 'wincu']);
  expect(config.toolCallTimeoutMs).toBeGreaterThan(desktopTools.callTimeoutMs);
  for (const file of [patch, ...config.args])
    expect(manifest.files).toContain(path.relative(packageRoot, file).split(path.sep)[0]);

  const { home, form } = await listeningHost();
  const client = new Client({ name: 'harness', version: '1' });
  onTestFinished(() => client.close());
  const env = { ...config.env, DESKHAND_HOME: home };
  await client.connect(new StdioClientTransport({ command: config.command, args: config.args, env }));
  const { x, y } = form.boundsOf('Submit');
  await client.callTool({ name: `${PREFIX}click`, arguments: { x: x + 5, y: y + 5 } });
  expect(form.state.orders).toHaveLength(1);
});
