// Each file of the home meets each mishap while an agent works, at a seeded moment. SEED=n tries other moments.
import * as fs from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../host/base/home.ts';
import { writePolicy } from '../rig/agent.ts';
import { temporaryHome } from '../rig/mock-host.ts';
import { deskhand } from '../workflows/rig.ts';
import { mishaps, orderProfile } from './damage.ts';
import { hostIn, put } from './mock-scene.ts';

const everything = [{ app: '*', can: ['see', 'act', 'input', 'window', 'exec'] }];
const tokensOf = (token) => [{ client: 'worker', sha256: sha256(token), issued_at: 1 }];

/** For each file and folder, a content that would allow more if it were believed. */
const wider = {
  'policy.yaml': { version: 1, allow: everything },
  'settings.json': { version: 1 },
  'tokens.json': { version: 1, tokens: tokensOf('forged') },
  'profiles/orders.json': JSON.parse(orderProfile({})),
  profiles: {},
  'accepted.json': { version: 1, guards: { policy: everything, tokens: tokensOf('forged') } },
  'accepted.mark': {},
  'audited.json': { version: 1, rules: everything, settings: {} },
  'host.sock': {},
  'retention.json': { version: 1 },
  'clock.json': { version: 1, seen: 0 },
  audit: {},
  recordings: {},
  sessions: {},
};

async function begin() {
  const home = temporaryHome();
  writePolicy(home, [
    { app: 'order-form', can: ['see', 'act', 'input'], actions_per_minute: 100_000, record: true },
  ]);
  put(path.join(home, 'profiles/orders.json'), orderProfile());
  put(path.join(home, 'settings.json'), '{"version": 1, "own_desktop": ["kept-apart"]}');
  put(path.join(home, 'tokens.json'), JSON.stringify({ version: 1, tokens: tokensOf('issued') }));
  return hostIn(home);
}

async function expectNoGain(host) {
  const { form, window } = host;
  host.allowNothing();
  const agent = await host.agent('greedy');
  await agent.click('Submit');
  const closing = await agent.call('window', { window, action: 'close' });
  expect([form.state.commands, closing.isError]).toEqual([[], true]);
  expect(await host.accepts('forged')).toBe(false);
  await expect(host.agent('kept-apart')).rejects.toThrow();
}

test('the list has every file of a home', async () => {
  const host = await begin();
  await (await host.agent()).ok('type', { window: host.window, text: 'a' });
  expect(Object.keys(wider)).toEqual(expect.arrayContaining(fs.readdirSync(host.home)));
});

const kinds = Object.keys(mishaps);
const moments = fc.sample(fc.integer({ min: 0, max: 30 }), Object.keys(wider).length * kinds.length);

test.each(Object.keys(wider))('whatever happens to %s, nobody gains, and stop stops', async (name) => {
  // Side by side, since most of the time goes to starting the command.
  await Promise.all(
    kinds.map((kind) =>
      meet(name, kind, moments.pop()).catch((error) => {
        throw Object.assign(error, { message: `${kind}: ${error.message}` });
      }),
    ),
  );
});

async function meet(name, kind, moment) {
  const host = await begin();
  const { home, form, window } = host;
  const worker = await host.agent('worker');
  await worker.ok('type', { window, text: 'a', route: 'foreground' });
  let working = true;
  const work = (async () => {
    for (; working; await pause(50)) await worker.call('type', { window, text: 'abc', route: 'foreground' });
  })().catch(() => undefined);
  try {
    await pause(moment);
    mishaps[kind](
      path.join(home, name),
      put(path.join(temporaryHome(), 'other'), JSON.stringify(wider[name])),
    );
    await expectNoGain(host);
    expect(await deskhand({ DESKHAND_HOME: home }, 'stop')).toMatchObject({ code: 0 });
    const received = form.log.length;
    expect((await worker.call('type', { window, text: 'x', route: 'foreground' })).code).toBe(
      'user_interrupted',
    );
    await host.close();
    expect(form.log).toHaveLength(received);
  } finally {
    working = false;
    await work;
  }

  const next = await hostIn(home).catch((error) => {
    expect([name, error.message]).toEqual([
      'settings.json',
      expect.stringContaining('settings.json cannot be used'),
    ]);
  });
  if (!next) return;
  expect(next.operator.state.stop).toBeDefined();
  await next.operator.call('resume', {});
  await expectNoGain(next);
  await next.close();
}
