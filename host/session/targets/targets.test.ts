import { describe, expect, test, vi } from 'vitest';
import { everyday, mockHost } from '../../../e2e/rig/mock-host.ts';
import { MockControl } from '../../../native/mock/index.ts';

describe('a ref, where no changes are asked for,', () => {
  async function seen({ prepare = (_form) => {}, record = false } = {}) {
    const host = mockHost({ allow: [{ app: 'order-form', can: everyday, record }] });
    const { desktop, form, window } = host;
    prepare(form);
    const agent = await host.agent();
    const ref = (await agent.ok('snapshot', { window })).ref('edit "Customer"');
    const trees = vi.spyOn(await desktop.driverFor(form.info, new AbortController().signal), 'tree');
    return { form, trees, type: () => agent.call('type', { window, ref, text: 'Ada', changes: false }) };
  }

  test('is found without the tree', async () => {
    const { form, trees, type } = await seen();
    expect((await type()).field('effect')).toBe('confirmed');
    expect(form.state.customer).toBe('Ada');
    expect(trees).not.toHaveBeenCalled();
  });

  test.each([
    ['hard_denied', (form) => form.change('Customer', { password: true })],
    ['stale_observation', (form) => form.change('Customer', { name: 'Card number' })],
    ['stale_observation', (form) => form.remove('Customer')],
    ['target_unavailable', (form) => form.change('Customer', { enabled: false })],
  ])('is still checked against its control: %s', async (code, change) => {
    const { form, type } = await seen();
    change(form);
    expect((await type()).code).toBe(code);
    expect(form.log).toEqual([]);
  });

  const page = () =>
    new MockControl({ role: 'document', name: 'Page', box: { x: 0, y: 0, width: 1, height: 1 } });

  test.each([
    ['is recorded', { record: true }],
    ['is beside a document', { prepare: (form) => form.add(page()) }],
    ['is under a popup', { prepare: (form) => form.expand(form.control('Size'), true) }],
  ])('has the tree read if it %s', async (_, options) => {
    const { trees, type } = await seen(options);
    await type();
    expect(trees).toHaveBeenCalled();
  });
});
