import { describe, expect, test, vi } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { EVERY_ORIGIN } from '../../contract/index.ts';

async function counting() {
  const host = mockHost();
  const { desktop, form, window } = host;
  const agent = await host.agent();
  const seen = await agent.ok('snapshot', { window });
  const trees = vi.spyOn(
    await desktop.driverFor(form.info, new AbortController().signal, EVERY_ORIGIN),
    'tree',
  );
  return { ...host, seen, trees, act: (tool, args) => agent.ok(tool, { window, ...args }) };
}

describe('an action reads its window once before and once after:', () => {
  test('a click by ref', async () => {
    const { act, form, seen, trees } = await counting();
    await act('click', { ref: seen.ref('button "Submit"') });
    expect(form.state.orders).toHaveLength(1);
    expect(trees).toHaveBeenCalledTimes(2);
  });

  test('typing by keys', async () => {
    const { act, form, trees } = await counting();
    await act('type', { selector: 'edit[name=Customer]', text: 'Ada Lovelace', route: 'foreground' });
    expect(form.state.customer).toBe('Ada Lovelace');
    expect(trees).toHaveBeenCalledTimes(2);
  });

  test('a drag between two selectors', async () => {
    const { act, form, trees } = await counting();
    const before = form.state.discount;
    await act('drag', { selector: '[name=Discount]', to_selector: '[name=Notes]' });
    expect(form.state.discount).not.toBe(before);
    expect(trees).toHaveBeenCalledTimes(2);
  });
});
