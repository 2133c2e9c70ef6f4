import { createHash } from 'node:crypto';
import { centre } from '../port/index.ts';
import { expect } from './expect.ts';
import { patiently, signal, type FormUnderTest } from './form-under-test.ts';
import type { Case } from './case.ts';

/** A digest of the pixels of one control, cut from a capture of its window. */
async function looks(form: FormUnderTest, name: string): Promise<string> {
  const { pixels, source, width } = await form.driver.capture(await form.info(), signal);
  const { bounds = source } = await form.control(name);
  const hash = createHash('sha256');
  for (let y = bounds.y - source.y; y < bounds.y - source.y + bounds.height; y++) {
    const start = (y * width + bounds.x - source.x) * 4;
    hash.update(pixels.subarray(start, start + bounds.width * 4));
  }
  return hash.digest('hex');
}

async function stack(below: FormUnderTest, above: FormUnderTest): Promise<void> {
  const { bounds } = await below.info();
  await above.operate({ type: 'frame', bounds });
  await expect.poll(above.listed, patiently).toMatchObject({ bounds });
  await above.activate();
}

export const windowCases: Case[] = [
  {
    name: 'windows are listed topmost first, with their process, and only the active one gets keys',
    async run({ desktop, open }) {
      const [first, second] = [await open(), await open()];
      await stack(first, second);
      const { process, bounds, kind } = await first.info();
      expect(kind).toBe('normal');
      expect(process.pid).toBeGreaterThan(0);
      expect(process.pid).not.toBe((await second.info()).process.pid);
      expect(process.app).toMatch(/^[^A-Z/\\]+$/);
      expect(process.started).not.toBe('');
      await expect.poll(() => desktop.windows.at(centre(bounds), signal), patiently).toBe(second.handle);
      await first.activate();
      await expect.poll(() => desktop.windows.at(centre(bounds), signal), patiently).toBe(first.handle);
      const handles = (await desktop.windows.list(signal)).map((window) => window.handle);
      expect(handles.indexOf(first.handle)).toBeLessThan(handles.indexOf(second.handle));
      expect((await second.info()).active).toBe(false);
      await first.send({ type: 'text', text: 'mine' });
      await first.reaches({ customer: 'mine' });
      expect((await second.state()).customer).toBe('');
      expect((await desktop.windows.monitors(signal)).length).toBeGreaterThan(0);
    },
  },
  {
    name: 'a window is resized and closed, with events',
    async run({ desktop, open }) {
      const form = await open();
      let events = 0;
      const unsubscribe = desktop.subscribe((event) => event.type === 'windows' && events++);
      const bounds = { x: 60, y: 70, width: 800, height: 640 };
      await form.operate({ type: 'frame', bounds });
      await expect.poll(form.listed, patiently).toMatchObject({ bounds });
      await form.operate({ type: 'close' });
      await expect.poll(form.listed, patiently).toBeUndefined();
      await expect.poll(() => events, patiently).toBeGreaterThan(0);
      unsubscribe();
    },
  },
  {
    name: 'a minimised window gives no picture, and comes back',
    needs: 'minimize',
    async run({ open }) {
      const form = await open();
      await form.operate({ type: 'minimize' });
      await expect.poll(form.listed, patiently).toMatchObject({ state: 'minimized' });
      await expect(form.driver.capture(await form.info(), signal)).rejects.toMatchObject({
        code: 'target_minimized',
      });
      await form.activate();
      await expect.poll(form.listed, patiently).toMatchObject({ state: 'normal' });
    },
  },
  {
    name: 'a capture is opaque, of the window’s size, and follows a change',
    async run({ open }) {
      const form = await open();
      const window = await form.info();
      const frame = await form.driver.capture(window, signal);
      const { width, height } = window.bounds;
      expect([frame.width, frame.height, frame.source]).toEqual([width, height, window.bounds]);
      expect(frame.pixels.length).toBe(width * height * 4);
      expect(frame.pixels.every((byte, index) => index % 4 !== 3 || byte === 255)).toBe(true);
      const before = await looks(form, 'Quantity');
      await form.perform('Quantity', { type: 'setText', text: '88888' });
      await expect.poll(() => looks(form, 'Quantity'), patiently).not.toBe(before);
    },
  },
  {
    name: 'a covered window is captured as itself',
    needs: 'covered capture',
    async run({ open }) {
      const [below, above] = [await open(), await open()];
      await stack(below, above);
      const [before, cover] = [await looks(below, 'Quantity'), await looks(above, 'Quantity')];
      await below.perform('Quantity', { type: 'setText', text: '88888' });
      await expect.poll(() => looks(below, 'Quantity'), patiently).not.toBeOneOf([before, cover]);
    },
  },
];
