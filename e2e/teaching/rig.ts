import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { centre } from '../../host/contract/index.ts';
import { Vision } from '../../host/vision/vision.ts';
import { deskhand } from '../workflows/rig.ts';

export const [ELSEWHERE, PASSWORD] = ['zebrawood memo', 'hunter2swordfish'];

const patiently = { timeout: 30_000, interval: 50 };
/** How long a person takes from one thing to the next. */
const BEAT_MS = 500;

/** A person at the real pointer and keyboard. `matching` gives the controls that fit a selector. */
export function personAt(desktop, matching, { keyMs = 12, holdMs = 0, beatMs = BEAT_MS } = {}) {
  const placeOf = async (selector) => {
    const find = async () =>
      (await matching(selector).catch(() => [])).find(({ offscreen, bounds }) => bounds && !offscreen);
    const { bounds } = await vi.waitUntil(find, patiently).catch(() => expect.fail(`No ${selector} shows.`));
    return centre(bounds);
  };
  const xdotool = async (...words) => {
    await desktop.run('xdotool', ...words.map(String));
    await pause(beatMs);
  };
  const type = (text) => xdotool('type', '--delay', keyMs, '--', text);
  const hold = ['sleep', holdMs / 1000];
  const press = [...hold, 'mousedown', 1, ...hold, 'mouseup', 1];
  const clickAt = ({ x, y }, count = 1) => xdotool('mousemove', x, y, ...Array(count).fill(press).flat());
  return {
    matching,
    placeOf,
    async untilCount(selector, count) {
      await expect.poll(() => matching(selector)).toHaveLength(count);
      await pause(beatMs);
    },
    clickAt,
    xdotool,
    click: async (selector, count?) => clickAt(await placeOf(selector), count),
    type,
    /** With a slip of the finger, which is put right. */
    async mistype(text) {
      await type(`${text.slice(0, -1)}qq`);
      await xdotool('key', '--delay', keyMs, 'BackSpace', 'BackSpace');
      await type(text.slice(-1));
    },
    /** Types in another application's window, which lies over `home`, and comes back. */
    async visit(other, home) {
      await xdotool('windowactivate', '--sync', other.window);
      await type(ELSEWHERE);
      await expect.poll(other.typed).toContain(ELSEWHERE);
      await xdotool('windowactivate', '--sync', home);
    },
    press: (...keys) => xdotool('key', '--delay', keyMs, ...keys),
  };
}

/** Follows a `deskhand teach` that has been started, once it says that it is ready. */
export async function lessonOf(teaching) {
  onTestFinished(() => void teaching.child.kill('SIGKILL'));
  let printed = '';
  teaching.child.stdout.on('data', (chunk) => (printed += chunk));
  const failed = teaching.then(({ stderr }) => expect.fail(stderr));
  await Promise.race([vi.waitUntil(() => printed.startsWith('ready'), patiently), failed]);
  failed.catch(() => undefined);
  return {
    /** Its steps so far, without their numbers. */
    steps: () =>
      printed.split('\n').reduce((steps, line) => {
        const [, added] = /^\d+\. (.*)$/.exec(line) ?? [];
        return added ? [...steps, added] : steps.filter((step) => line !== `dropped: ${step}`);
      }, []),
    say: (order) => teaching.child.stdin.write(`${order}\n`),
    /** Gives the order, and waits until the next click will be kept back. */
    async point(order) {
      const from = printed.length;
      teaching.child.stdin.write(`${order}\n`);
      await vi.waitUntil(() => printed.slice(from).includes('point: '), patiently);
    },
    /** By Ctrl+C, or else by its word. */
    async finish(order?) {
      if (order) teaching.child.stdin.write(`${order}\n`);
      else teaching.child.kill('SIGINT');
      const { code, stderr } = await teaching;
      expect(code, stderr).toBe(0);
    },
  };
}

export const teach = (home, ...args) => lessonOf(deskhand({ DESKHAND_HOME: home }, 'teach', ...args));

/** The files below `folder` that hold `text`, as UTF-8 or as UTF-16. */
export function filesHolding(folder, text) {
  const holds = (file) =>
    ['utf8', 'utf16le'].some((encoding) => readFileSync(file).includes(Buffer.from(text, encoding)));
  return filesBelow(folder).filter(holds);
}

function filesBelow(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
}

/** Nothing of the other window or of a password is in any file of the home, and OCR finds none in its pictures. */
export async function expectNoSecrets(home) {
  for (const secret of [ELSEWHERE, PASSWORD]) expect(filesHolding(home, secret.slice(0, 7))).toEqual([]);
  const vision = new Vision({ home, languages: () => ['eng'] });
  onTestFinished(() => vision.close());
  const words = [];
  for (const name of filesBelow(path.join(home, 'recordings')).filter((file) => file.endsWith('.png'))) {
    const { page } = await vision.read({ name, bytes: readFileSync(name) }, new AbortController().signal);
    words.push(...page.flat().map(({ text }) => text));
  }
  expect(words.length).toBeGreaterThan(10);
  expect(words.join(' ')).not.toMatch(/zebra|hunter/i);
}
