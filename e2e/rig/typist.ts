import { setTimeout as pause } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import type { TestDesktop } from './desktop.ts';
import { launchInputLog } from './fixtures.ts';

/** A person who types one key a second into a window of their own, which is in front. */
export async function seatTypist(desktop: TestDesktop) {
  const own = await launchInputLog(desktop, { title: 'Their own' });
  const activeWindow = async () => Number(await desktop.run('xdotool', 'getactivewindow').catch(() => 0));
  await vi.waitUntil(async () => (await activeWindow()) === own.window, { timeout: 20_000 });
  await desktop.person.move({ x: 700, y: 20 });
  let typed = '';
  let [present, looksUp] = [true, false];
  const press = async () => {
    const key = 'abcdefghijklmnopqrstuvwxyz'[typed.length % 26];
    await desktop.person.press(key);
    typed += key;
  };
  await press();
  const typing = (async () => {
    for (await pause(1000); present; await pause(1000))
      await (looksUp ? desktop.person.press('shift') : press());
  })();
  const leave = () => ((present = false), typing);
  const state = async () => ({
    active: await activeWindow(),
    top: Number((await desktop.run('xprop', '-root', '_NET_CLIENT_LIST_STACKING')).match(/0x\w+/g).at(-1)),
    pointer: /x:\d+ y:\d+/.exec(await desktop.run('xdotool', 'getmouselocation'))[0],
  });
  const undisturbed = { active: own.window, top: own.window, pointer: 'x:700 y:20' };
  return {
    leave,
    async expectUndisturbed() {
      if (looksUp) await expect.poll(state).toEqual(undisturbed);
      else expect(await state()).toEqual(undisturbed);
    },
    /**
     * An application may take the keyboard for a moment. On a busy machine that can last into their next key, so
     * meanwhile they press a key that types nothing, unless STRICT_TYPIST is set.
     */
    async whileFocusMayMove(work) {
      looksUp = !process.env.STRICT_TYPIST;
      await work().finally(() => (looksUp = false));
    },
    async expectAllKeys() {
      await leave();
      await expect.poll(own.typed).toBe(typed);
    },
  };
}
