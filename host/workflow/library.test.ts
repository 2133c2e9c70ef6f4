import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { submitWorkflow } from '../../e2e/rig/workflows.ts';
import { loadSettings } from '../settings/settings.ts';
import { Library } from './library.ts';

const id = 'win10/forms/send.yml';

/** A user's copy of another library. */
function copy() {
  const folder = path.join(temporaryHome(), 'workflows');
  mkdirSync(path.join(folder, 'win10', 'forms'), { recursive: true });
  writeFileSync(path.join(folder, id), submitWorkflow.replace('200ms', '20s'));
  writeFileSync(path.join(folder, 'win10', 'AGENT.md'), 'Send it once.');
  return folder;
}

function listing(home, ...workflow_folders) {
  writeFileSync(path.join(home, 'settings.json'), JSON.stringify({ version: 1, workflow_folders }));
  return home;
}

test('an id that is not there says how to bring a copy, which counts from the next start', async () => {
  const { agent, home } = mockHost();
  const { call } = await agent({ tools: 'automata' });
  listing(home, copy());
  for (const [tool, args] of [
    ['workflow', { file: id }],
    ['resources', { action: 'read', path: id }],
  ])
    expect((await call(tool, args)).text).toMatch(/^not_found.*"workflow_folders" in .*settings\.json/s);
  expect((await call('workflow', { file: '../absent.yml' })).text).toMatch(/^permission_denied/);
});

test('a folder in the settings gives its workflows and guides by their ids', async () => {
  const { agent, form } = mockHost({ home: listing(temporaryHome(), path.resolve('/absent'), copy()) });
  const { ok } = await agent({ tools: 'automata' });
  await ok('workflow', { file: id });
  expect(form.state.orders).toHaveLength(1);
  expect(JSON.parse((await ok('resources', { action: 'list' })).text)).toEqual(
    expect.arrayContaining(['win10/forms/send', 'win10/AGENT.md']),
  );
  expect((await ok('resources', { action: 'read', path: 'win10/AGENT.md' })).text).toBe('Send it once.');
});

test('AUTOMATA_DIR names a copy too, and an id may have backslashes', () => {
  const [folder, home] = [copy(), temporaryHome()];
  vi.stubEnv('AUTOMATA_DIR', path.dirname(folder));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(new Library(home).resolve('win10\\forms\\send', home)).toBe(path.join(folder, id));
});

test('a folder in the settings needs its full path', () =>
  expect(() => loadSettings(listing(temporaryHome(), 'workflows'))).toThrow('full path'));
