import { contains, roles, VALUE_PREVIEW_LENGTH } from '../port/index.ts';
import { CANARY } from '../port/order-form-spec.ts';
import { expect } from './expect.ts';
import { patiently, signal } from './form-under-test.ts';
import type { Case } from './case.ts';

export const readingCases: Case[] = [
  {
    name: 'the tree gives each control its role, state and place',
    async run({ open }) {
      const form = await open();
      const expected = {
        Customer: { role: 'edit', enabled: true, can: expect.arrayContaining(['text']) },
        Quantity: { role: 'edit', value: '1' },
        'Gift wrap': { role: 'check box', checked: false },
        Standard: { role: 'radio button', checked: true },
        Express: { role: 'radio button', checked: false },
        Size: { role: 'combo box', value: 'Small' },
        Discount: { role: 'slider' },
        Submit: { role: 'button', enabled: true, can: expect.arrayContaining(['invoke']) },
        Refund: { role: 'button', enabled: false },
        Notes: { role: 'edit' },
      };
      const window = await form.info();
      for (const [name, control] of Object.entries(expected)) {
        expect(await form.control(name), name).toMatchObject(control);
        expect(contains(window.bounds, await form.middleOf(name)), name).toBe(true);
      }
      const nodes = await form.nodes();
      expect(nodes[0]).toMatchObject({ role: 'window', window: form.handle });
      expect(nodes).toContainEqual(expect.objectContaining({ role: 'text', name: 'Ready' }));
      expect(roles).toEqual(expect.arrayContaining(nodes.map((node) => node.role)));
      expect(new Set(nodes.map((node) => node.id)).size).toBe(nodes.length);

      const submit = await form.control('Submit');
      expect((await form.tree({ root: submit.id })).root).toMatchObject({ id: submit.id, name: 'Submit' });
      expect((await form.nodes({ view: 'raw' })).length).toBeGreaterThanOrEqual(nodes.length);
      expect((await form.nodes({ view: 'content' })).length).toBeLessThanOrEqual(nodes.length);
      expect((await form.tree()).truncated).toBe(false);
      expect((await form.tree({ maxNodes: 5 })).truncated).toBe(true);
      expect((await form.nodes({ maxNodes: 5 })).length).toBeLessThanOrEqual(5);

      const aborted = AbortSignal.abort(new Error('given up'));
      await expect(form.driver.read(window, submit.id, aborted)).rejects.toBe(aborted.reason);
    },
  },
  {
    name: 'the control at the middle of a button is that button',
    needs: 'hit test',
    async run({ open }) {
      const form = await open();
      const found = await form.driver.controlAt(await form.info(), await form.middleOf('Submit'), signal);
      expect(found?.id).toBe((await form.control('Submit')).id);
    },
  },
  {
    name: 'a password is marked, and never read',
    async run({ open }) {
      const form = await open();
      const window = await form.info();
      const { id, password } = await form.control('Password');
      expect(password).toBe(true);
      const seen = [
        await form.tree({ view: 'raw', hidden: true }),
        await form.driver.read(window, id, signal),
      ];
      expect(JSON.stringify(seen)).not.toContain(CANARY);
      await expect(form.driver.text(window, id, { start: 0, count: 99 }, signal)).rejects.toMatchObject({
        code: 'hard_denied',
      });
    },
  },
  {
    name: 'a long text is cut in the tree and paged by code points',
    async run({ open }) {
      const form = await open();
      const notes = `😀é漢${'x'.repeat(300)}`;
      await form.perform('Notes', { type: 'setText', text: notes });
      await form.reaches({ notes });
      const window = await form.info();
      const { id } = await form.control('Notes');
      const { value = '', valueCut } = await form.driver.read(window, id, signal);
      expect(valueCut).toBe(true);
      expect([...value].length).toBeLessThanOrEqual(VALUE_PREVIEW_LENGTH);
      expect(await form.driver.text(window, id, { start: 1, count: 3 }, signal)).toMatchObject({
        text: 'é漢x',
        total: 303,
      });
    },
  },
  {
    name: 'a long table shows the rows on screen and is read by range',
    needs: 'tables',
    async run({ open }) {
      const form = await open(5000);
      const table = await form.control('Products');
      expect(table.grid?.rows).toBe(5000);
      expect(table.omitted).toBeGreaterThan(4900);
      await form.control('Item 1');
      const page = await form.driver.table(await form.info(), table.id, { start: 4998, count: 5 }, signal);
      expect(page).toMatchObject({ rows: [['Item 4999'], ['Item 5000']], totalRows: 5000 });
    },
  },
  {
    name: 'a change in a control raises an event for its process',
    needs: 'control events',
    async run({ desktop, open }) {
      const form = await open();
      const pids: number[] = [];
      const unsubscribe = desktop.subscribe((event) => event.type === 'controls' && pids.push(event.pid));
      await form.perform('Gift wrap', { type: 'toggle' });
      await expect.poll(() => pids, patiently).toContain((await form.info()).process.pid);
      unsubscribe();
    },
  },
];
