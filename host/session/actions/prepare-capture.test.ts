import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { everyday, mockHost, temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { pixelsRule } from '../../../e2e/rig/pixels.ts';
import { centre } from '../../contract/index.ts';
import { prepareForeground } from './prepare-foreground.ts';
import { readWindowState } from '../queries/window-state.ts';
import { prepareCapture } from './prepare-capture.ts';

const rule = (granted = { allow_snapshot: true }) =>
  pixelsRule('order-form', { capture_preparation: granted });
const patiently = { timeout: 10_000, interval: 5 };

async function covered(allow = rule(), env = {}) {
  const host = mockHost({ allow: [allow] });
  const { desktop, form, window } = host;
  const cover = desktop.cover(form, { activate: true });
  const agent = await host.agent({ env });
  const run = (work) => agent.session.call('test', {}, work);
  const stateId = async () => (await run((call) => readWindowState(call, window))).id;
  const prepare = (operation, more = {}) =>
    run((call) => prepareCapture(call, { window, operation, ...more }));
  const begin = async (more = {}) =>
    prepare('begin', { stateId: more.stateId ?? (await stateId()), lifetimeMs: 30_000, ...more });
  const raised = async () =>
    (await desktop.windows.at(centre(form.bounds), AbortSignal.timeout(5000))) === window;
  return { ...host, cover, agent, run, stateId, prepare, begin, raised };
}

const refusal = (work, code) => expect(work).rejects.toMatchObject({ code });

describe('capture preparation', () => {
  test('raises the window without the keyboard, pictures it, and verifies that it is back', async () => {
    const root = temporaryHome();
    const { begin, prepare, raised, cover, agent, window } = await covered(
      rule({ allow_snapshot: true, journal_root: root }),
    );
    const { journal } = await begin();
    const onDisk = () => JSON.parse(readFileSync(path.join(root, `${journal.preparation_id}.json`), 'utf8'));
    expect(onDisk()).toMatchObject({
      version: 1,
      phase: 'active',
      original: { above: [{ handle: cover.handle }] },
    });
    expect([await raised(), cover.info.active]).toEqual([true, true]);
    expect((await prepare('snapshot')).picture.provenance.window).toBe(window);
    expect(agent.session.observations.latest(window)).toBeUndefined();
    await prepare('stop');
    expect(await raised()).toBe(false);
    expect(onDisk()).toMatchObject({ phase: 'restored', cleanup_verified: true, last_completed_sequence: 2 });
    await refusal(prepare('snapshot'), 'invalid_action');
  });

  test.each([
    ['pixels mode', { app: 'order-form', can: everyday }],
    ['its own grant', pixelsRule('order-form')],
  ])('is refused without %s', async (_what, allow) => {
    const { begin, raised } = await covered(allow);
    await refusal(begin(), 'permission_denied');
    expect(await raised()).toBe(false);
  });

  test('gives a picture only with allow_snapshot, and only while active', async () => {
    await refusal((await covered()).prepare('snapshot'), 'invalid_action');
    const { begin, prepare } = await covered(rule({}));
    await begin();
    await refusal(prepare('snapshot'), 'permission_denied');
  });

  test('needs a fresh, unspent window state, a lifetime of 1 to 30000 ms, and a window on the screen', async () => {
    const { begin, stateId, form, raised } = await covered();
    await refusal(begin({ stateId: 'made-up' }), 'stale_observation');
    const beforeMove = await stateId();
    form.move({ x: 101 });
    await refusal(begin({ stateId: beforeMove }), 'stale_observation');
    const spent = await stateId();
    await refusal(begin({ stateId: spent, lifetimeMs: 0 }), 'invalid_action');
    await refusal(begin({ stateId: spent }), 'stale_observation');
    await refusal(begin({ lifetimeMs: 30_001 }), 'invalid_action');
    expect(await raised()).toBe(false);
    form.placement = 'minimized';
    await refusal(begin(), 'target_minimized');
  });

  test('allows no input, and no second preparation, while it lasts', async () => {
    const { begin, agent, window, form } = await covered();
    await begin();
    expect((await agent.call('press', { window, keys: 'a' })).code).toBe('invalid_action');
    await refusal(begin(), 'invalid_action');
    expect(form.log).toEqual([]);
  });

  test.each([
    ['Stop', ({ engine }) => engine.authority.stop.pull('button')],
    ['a revoked grant', ({ agent: { session } }) => session.access.revoke(session.access.live()[0])],
    ['a take-over', ({ agent, operator }) => operator.call('takeOver', { sessionId: agent.session.id })],
    ['its session', ({ agent }) => agent.close()],
  ])('ends with %s', async (_what, end) => {
    const host = await covered();
    await host.begin();
    await end(host);
    await expect.poll(host.raised, patiently).toBe(false);
  });

  test('ends with its lifetime', async () => {
    const { begin, raised } = await covered();
    const { journal } = await begin({ lifetimeMs: 20 });
    await expect.poll(() => journal.phase, patiently).toBe('restored');
    expect(await raised()).toBe(false);
  });

  test('an unverified stop is cleanup_unknown, and blocks another begin until it is verified', async () => {
    const { begin, prepare, desktop } = await covered();
    await begin();
    const deaf = vi.spyOn(desktop.windows, 'restack').mockResolvedValue(undefined);
    await refusal(prepare('stop'), 'cleanup_unknown');
    deaf.mockRestore();
    await refusal(begin(), 'cleanup_unknown');
    expect((await prepare('stop')).journal.phase).toBe('restored');
    expect((await begin()).journal.phase).toBe('active');
  });

  test('is refused when the window does not rise, or the journal cannot be written', async () => {
    const { begin, prepare, desktop } = await covered();
    vi.spyOn(desktop.windows, 'restack').mockResolvedValue(undefined);
    await refusal(begin(), 'target_covered');
    expect((await prepare('state')).journal).toMatchObject({ phase: 'refused', cleanup_verified: true });

    const file = path.join(temporaryHome(), 'file');
    writeFileSync(file, '');
    const unwritable = await covered(rule({ journal_root: file }));
    await expect(unwritable.begin()).rejects.toThrow(file);
    expect(await unwritable.raised()).toBe(false);
  });

  test('leaves a window in front once the person has turned to it', async () => {
    const { begin, prepare, form, raised } = await covered();
    await begin();
    form.raise();
    await prepare('stop');
    expect(await raised()).toBe(true);
  });

  test('obeys the kill switch and a dry run', async () => {
    await refusal((await covered(rule(), { DESKHAND_KILL_SWITCH: '1' })).begin(), 'policy_disabled');
    const { begin, raised } = await covered(rule(), { DESKHAND_DRY_RUN: '1' });
    expect([await begin(), await raised()]).toEqual([{}, false]);
  });
});

describe('foreground preparation', () => {
  async function prepared(can = everyday) {
    const host = await covered({ app: 'order-form', can });
    const { window, run } = host;
    return {
      ...host,
      bring: (restore = false) => run((call) => prepareForeground(call, { window, restore })),
    };
  }

  test('activates, reads that back and observes; it restores only when asked to', async () => {
    const { bring, form } = await prepared();
    form.placement = 'minimized';
    expect(await bring()).toMatchObject({
      stage: 'activation',
      error: { code: 'foreground_activation_refused' },
    });
    expect(await bring(true)).toMatchObject({
      stage: 'ready',
      state: { foreground: true },
      snapshot: { observation: {} },
    });
    expect(form.log).toEqual([{ kind: 'operation', operation: { type: 'activate' } }]);
  });

  test('says at which stage it failed, and does not try again', async () => {
    expect(await (await prepared(['see'])).bring()).toMatchObject({ stage: 'authorization' });
    const { bring, desktop, form } = await prepared();
    const deaf = vi.spyOn(desktop.windows, 'operate').mockResolvedValue(undefined);
    expect(await bring()).toMatchObject({
      stage: 'foreground_readback',
      error: { code: 'foreground_activation_refused' },
    });
    expect(deaf).toHaveBeenCalledOnce();
    form.close();
    expect(await bring()).toMatchObject({ stage: 'binding', error: { code: 'missing_window' } });
  });
});
