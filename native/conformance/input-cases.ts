import { expect } from './expect.ts';
import { patiently, signal } from './form-under-test.ts';
import type { Case } from './case.ts';

export const inputCases: Case[] = [
  {
    name: 'clicks land on the control, also after the window has moved',
    async run({ desktop, open }) {
      const form = await open();
      await form.click('Gift wrap');
      await form.reaches({ giftWrap: true });
      const before = await form.middleOf('Submit');
      const { bounds } = await form.info();
      await form.operate({ type: 'frame', bounds: { ...bounds, x: bounds.x + 150 } });
      await expect.poll(() => form.middleOf('Submit'), patiently).toEqual({ ...before, x: before.x + 150 });
      await form.click('Refund');
      await form.click('Submit');
      await form.reaches({ commands: ['Submit'] });
      expect(await desktop.input.pointer(signal)).toEqual(await form.middleOf('Submit'));
    },
  },
  {
    name: 'text is exact, keys edit it, and none of it is taken for the person',
    async run({ desktop, open }) {
      const form = await open();
      const heard: unknown[] = [];
      const unsubscribe = desktop.subscribe((event) => event.type === 'person' && heard.push(event.input));
      expect(desktop.input.hearsPerson()).toBe(true);
      await form.click('Customer');
      await form.send({ type: 'text', text: 'Aé漢😀{+}xy' });
      await form.chord('left');
      await form.chord('backspace');
      await form.chord('tab');
      await form.chord('ctrl', 'a');
      await form.send({ type: 'text', text: '42' });
      await form.reaches({ customer: 'Aé漢😀{+}y', quantity: '42' });
      await form.click('Notes');
      await form.send({ type: 'text', text: 'a\nb' });
      await form.reaches({ notes: 'a\nb' });
      unsubscribe();
      expect(heard).toEqual([]);
    },
  },
  {
    name: 'none of our input is followed as a hand, and a click that is no longer waited for arrives',
    async run({ desktop, open }) {
      const form = await open();
      const [following, catching] = [new AbortController(), new AbortController()];
      const heard: unknown[] = [];
      try {
        await desktop.hand.catchClick((at) => heard.push(at), catching.signal);
        catching.abort();
        await desktop.hand.follow((event) => heard.push(event), following.signal);
        await form.click('Customer');
        await form.send({ type: 'text', text: 'ab' });
        await form.reaches({ customer: 'ab' });
      } finally {
        following.abort();
      }
      expect(heard).toEqual([]);
    },
  },
  {
    name: 'release lets go of a held key',
    async run({ desktop, open }) {
      const form = await open();
      await form.click('Customer');
      await form.send({ type: 'key', key: 'shift', down: true });
      await form.chord('a');
      await desktop.input.release();
      await form.chord('a');
      await form.reaches({ customer: 'Aa' });
    },
  },
  {
    name: 'lent text is pasted, and the clipboard is put back',
    needs: 'own clipboard',
    async run({ desktop, open }) {
      const form = await open();
      await desktop.clipboard.writeText('before ✓', signal);
      const loan = await desktop.clipboard.lend('pasted é', (await form.info()).process.pid, signal);
      await form.click('Customer');
      await form.chord('ctrl', 'v');
      await form.reaches({ customer: 'pasted é' });
      await loan.fetched(signal);
      await loan.giveBack();
      expect(await desktop.clipboard.readText(signal)).toBe('before ✓');
    },
  },
  {
    name: 'a menu opened by the pointer shows its items in the tree',
    needs: 'popups',
    async run({ desktop, open }) {
      const form = await open();
      await form.click('Help');
      expect(await form.control('About')).toMatchObject({ role: 'menu item' });
      expect(await desktop.windows.list(signal)).toContainEqual(
        expect.objectContaining({ grabsInput: true }),
      );
      await form.click('About');
      await form.reaches({ commands: ['About'] });
    },
  },
  {
    name: 'the wheel scrolls the table under the pointer',
    needs: 'tables',
    async run({ open }) {
      const form = await open();
      await form.send({ type: 'move', to: await form.middleOf('Item 3') }, { type: 'wheel', dx: 0, dy: 5 });
      const inView = async () =>
        (await form.nodes()).filter((node) => !node.offscreen).map((node) => node.name);
      await expect.poll(inView, patiently).not.toContain('Item 1');
    },
  },
];
