import { CONFIRM_TITLE } from '../port/order-form-spec.ts';
import { expect } from './expect.ts';
import { patiently, signal } from './form-under-test.ts';
import type { Case } from './case.ts';

export const actingCases: Case[] = [
  {
    name: 'actions change the application, once each',
    async run({ open }) {
      const form = await open();
      const customer = 'Zoë 山田 😀';
      await form.perform('Customer', { type: 'setText', text: customer });
      await form.perform('Quantity', { type: 'setText', text: '12' });
      await form.perform('Notes', { type: 'insertText', text: 'é\n' });
      await form.perform('Notes', { type: 'insertText', text: 'two' });
      await form.perform('Submit', { type: 'invoke' });
      await form.reaches({
        orders: [{ customer, quantity: '12' }],
        notes: 'é\ntwo',
        commands: ['Submit'],
      });
      await expect.poll(() => form.control('Customer'), patiently).toMatchObject({ value: customer });
    },
  },
  {
    name: 'a field is given the focus',
    needs: 'focus',
    async run({ open }) {
      const form = await open();
      await form.perform('Quantity', { type: 'focus' });
      const window = await form.info();
      await expect
        .poll(() => form.driver.focused(window, signal), patiently)
        .toMatchObject({ name: 'Quantity' });
    },
  },
  {
    name: 'a check box and a radio button are set, once each',
    needs: 'check boxes',
    async run({ open }) {
      const form = await open();
      await form.perform('Gift wrap', { type: 'toggle' });
      await form.perform('Express', { type: 'select' });
      await form.reaches({ giftWrap: true, shipping: 'Express' });
      await expect.poll(() => form.control('Gift wrap'), patiently).toMatchObject({ checked: true });
    },
  },
  {
    name: 'a drop-down takes an option that it has, and no other',
    needs: 'drop-downs',
    async run({ open }) {
      const form = await open();
      await expect(form.perform('Size', { type: 'choose', option: 'Huge' })).rejects.toMatchObject({
        code: 'not_found',
      });
      await form.perform('Size', { type: 'choose', option: 'Large' });
      await form.reaches({ size: 'Large', commands: [] });
    },
  },
  {
    name: 'what a control cannot do is refused, and a control that is gone is stale',
    async run({ open }) {
      const form = await open();
      await expect(form.perform('Submit', { type: 'setText', text: 'x' })).rejects.toMatchObject({
        code: 'unsupported_action',
        inputSent: 'no',
      });
      const { id } = await form.control('Coupon');
      await form.perform('Coupon', { type: 'invoke' });
      await form.reaches({ coupon: false, commands: ['Coupon'], size: 'Small' });
      const window = await form.info();
      const reading = () => form.driver.read(window, id, signal).catch((error) => error);
      await expect.poll(reading, patiently).toMatchObject({ code: 'stale_observation' });
    },
  },
  {
    name: 'a slider takes a number',
    needs: 'range',
    async run({ open }) {
      const form = await open();
      expect((await form.control('Discount')).range).toEqual({ min: 0, max: 100 });
      await form.perform('Discount', { type: 'setRange', value: 35 });
      await form.reaches({ discount: 35 });
      await expect.poll(() => form.control('Discount'), patiently).toMatchObject({ value: '35' });
    },
  },
  {
    name: 'a button that opens a modal dialog returns, and the dialog is a child of its owner',
    needs: 'dialogs',
    async run({ desktop, open }) {
      const form = await open();
      await form.perform('Reset', { type: 'invoke' });
      await form.reaches({ dialogOpen: true });
      const dialog = await form.control(CONFIRM_TITLE);
      expect(dialog.role).toBe('dialog');
      expect((await form.tree()).root.children.map((child) => child.id)).toContain(dialog.id);
      expect(await desktop.windows.list(signal)).toContainEqual(
        expect.objectContaining({ handle: dialog.window, kind: 'dialog', modal: true, owner: form.handle }),
      );
      await form.perform('No', { type: 'invoke' });
      await form.reaches({ dialogOpen: false, commands: ['Reset', 'No'] });
    },
  },
  {
    name: 'a menu command runs by its path, and a wrong or disabled one runs nothing',
    needs: 'menus',
    async run({ desktop, open }) {
      const form = await open();
      const window = await form.info();
      await expect(form.driver.menu(window, ['File', 'Print'], signal)).rejects.toMatchObject({
        code: 'not_found',
      });
      await expect(form.driver.menu(window, ['File', 'Export', 'As PDF'], signal)).rejects.toThrow(
        /disabled/,
      );
      await form.driver.menu(window, ['file', 'Export', 'as csv'], signal);
      await form.reaches({ commands: ['As CSV'] });
      const popups = async () => (await desktop.windows.list(signal)).filter(({ kind }) => kind === 'popup');
      await expect.poll(popups, patiently).toEqual([]);
    },
  },
  {
    name: 'a row far off screen is found, scrolled to and selected',
    needs: 'offscreen rows',
    async run({ open }) {
      const form = await open(2000);
      const window = await form.info();
      const table = await form.control('Products');
      expect(await form.driver.findItem(window, table.id, 'Item 2001', signal)).toBeUndefined();
      const row = await form.driver.findItem(window, table.id, 'Item 1900', signal);
      expect(row).toMatchObject({ name: 'Item 1900', offscreen: true });
      await form.driver.perform(window, row?.id ?? '', { type: 'scrollIntoView' }, signal);
      await form.perform('Item 1900', { type: 'select' });
      await form.reaches({ product: 'Item 1900' });
    },
  },
];
