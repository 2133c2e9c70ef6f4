import { expect, test } from 'vitest';
import { at, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';

const click = (name, more = {}) => step({ type: 'Click', ...at(name) }, more);

function withPerson() {
  const host = workflowHost();
  host.desktop.openOrderForm({ app: 'mail' });
  const key = () => {
    for (const down of [true, false]) host.desktop.person({ type: 'key', key: 'x', down, modifiers: [] });
  };
  return { ...host, key };
}

test("a run waits for the person for far longer than its step's timeout", async () => {
  const { run, key, form } = withPerson();
  key();
  const { items } = await run(formWorkflow([click('Submit')], { defaults: { retry: 'none' } }));
  expect([items[0].status, form.state.orders.length]).toEqual(['done', 1]);
});

test.each(['during real input', 'between two steps'])(
  'a key of theirs %s leaves the row for review, whatever the step tolerates',
  async (moment) => {
    const { start, key, form, desktop } = withPerson();
    const tolerant = { on_failure: 'continue' };
    const sleep = step({ type: 'Sleep', duration: '300ms' });
    let pressed = false;
    desktop.afterChunk = () => {
      if (pressed || !form.state.orders.length) return;
      pressed = true;
      if (moment === 'during real input') key();
      else setImmediate(() => setImmediate(key));
    };
    const run = await start(formWorkflow([click('Submit', tolerant), sleep, click('Coupon', tolerant)]));
    const { items } = await run.done;
    expect(items[0]).toMatchObject({ status: 'needs_review', failure: { code: 'user_active' } });
  },
);
