import { execFileSync } from 'node:child_process';
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { temporaryHome } from '../../rig/mock-host.ts';
import { framesInVideo } from '../../rig/recordings.ts';
import { deaths, killRenderers } from '../deaths.ts';
import { begin, expectNothingLeft, moments } from '../scene.ts';

const HOUR_S = 3600;

function smallDisk() {
  const disk = temporaryHome();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', disk]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]));
  const filler = path.join(disk, 'filler');
  return {
    home: path.join(disk, 'deskhand'),
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(33 << 20))).toThrow(/ENOSPC/),
    free: () => rmSync(filler),
  };
}

/** libfaketime moves the wall clock of the host and its helpers, and leaves the steady one alone. */
function settableClock() {
  const file = path.join(temporaryHome(), 'offset');
  const shift = (seconds) => {
    writeFileSync(`${file}.new`, `${seconds < 0 ? '' : '+'}${seconds}`);
    renameSync(`${file}.new`, file);
  };
  shift(0);
  const env = {
    LD_PRELOAD: execFileSync('faketime', ['-m', 'now', 'printenv', 'LD_PRELOAD'], {
      encoding: 'utf8',
    }).trim(),
    FAKETIME_TIMESTAMP_FILE: file,
    FAKETIME_CACHE_DURATION: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
  };
  return { env, shift };
}

describe.each(moments(5))('after %i input events', (moment) => {
  describe.each(['serve', 'console'])('under %s', (host) => {
    test.each(Object.keys(deaths))('%s dies', (name) => deaths[name](moment, { host }));

    test('the disk fills', async () => {
      const disk = smallDisk();
      const scene = await begin(moment, { host, home: disk.home });
      const recording = () => scene.state().sessions[0].recordings[0];
      disk.fill();
      await expect
        .poll(recording)
        .toMatchObject({ state: 'degraded', reason: expect.stringContaining('disk is full') });
      await scene.untilMoreInput(60);
      await scene.desktop.person.press('escape');
      await expect.poll(() => scene.state().stop?.cause).toBe('escape');
      expect(readdirSync(disk.home)).toContain('stop.json');
      expect((await scene.finish()).code).toBe('user_interrupted');
      disk.free();
      await scene.operator.call('resume', {});
      await expectNothingLeft(scene);
    });
  });

  test("the console's renderers die", () => killRenderers(moment));

  test.each([-HOUR_S, 25 * HOUR_S])('the clock jumps by %i s', async (seconds) => {
    const clock = settableClock();
    const scene = await begin(moment, { host: 'serve', env: clock.env });
    const filming = await scene.connect();
    const { window } = scene.app;
    const video = path.join(
      (await filming.ok('recording', { action: 'start', window, video: true })).field('path'),
      'video',
    );
    await scene.untilMoreInput(moment);
    clock.shift(seconds);
    const hostsOffset = () => Math.abs(scene.state().sessions[0].steps.at(-1).startedAt - Date.now());
    await expect.poll(hostsOffset).toBeGreaterThan((HOUR_S / 2) * 1000);
    await scene.untilMoreInput(60);
    expect(await scene.finish()).toBeUndefined();
    await filming.ok('recording', { action: 'stop' });
    const frames = readdirSync(video).map((name) => framesInVideo(path.join(video, name)));
    expect(frames.length).toBeGreaterThan(1);
    expect(frames.at(-1)).toBeGreaterThan(1);
    await expectNothingLeft(scene);
  });
});

test('with a compositor, the clicks of the agent and the person go through the border', async () => {
  const scene = await begin(1, { host: 'console', compositor: true });
  const { agent, app, desktop } = scene;
  const { window } = app;
  expect(await scene.finish()).toBeUndefined();
  // At the screen's edge the border lies on the window itself.
  await agent.ok('window', { window, action: 'maximize' });
  const colour = scene.state().sessions[0].colour.toUpperCase();
  await expect
    .poll(() => desktop.run('import', '-window', 'root', '-crop', '1x1+1+400', '-depth', '8', 'txt:-'))
    .toContain(colour);
  const presses = () => app.events().filter(({ type, down }) => type === 'button' && down).length;
  const before = presses();
  const observation = (await agent.ok('snapshot', { window, image: true })).field('observation');
  await agent.ok('click', { window, x: 1, y: 300, observation });
  await expect.poll(presses).toBe(before + 1);
  await desktop.person.click({ x: 1, y: 400 });
  await expect.poll(presses).toBe(before + 2);
  await expectNothingLeft(scene);
});
