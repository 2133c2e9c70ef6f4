import { expect, onTestFinished, test } from 'vitest';
import { mockHost } from '../../../../e2e/rig/mock-host.ts';
import { MockControl } from '../../../../native/mock/mock-control.ts';
import { flatten } from '../../../contract/index.ts';

/** An application that may answer later. `onClick` is given the way to set its status line. */
async function start(first, onClick = (_say) => undefined) {
  const { desktop, form, window, agent: connect } = mockHost();
  desktop.capabilities.reactsAtOnce = false;
  const status = form.control('Ready');
  const say = (name) => form.change(status.name, { name });
  say(first);
  form.change('Submit', { onInvoke: () => onClick(say) });
  const agent = await connect();
  const call = (tool, args = {}) => agent.ok(tool, { window, ...args });
  return { desktop, form, say, call, click: () => call('click', { selector: 'button[name=Submit]' }) };
}

test('a counter confirms nothing, though the window has never been seen before', async () => {
  const { say, click } = await start('Up 0 s');
  let ticks = 0;
  const timer = setInterval(() => say(`Up ${++ticks} s`), 150);
  onTestFinished(() => clearInterval(timer));
  for (const { field } of [await click(), await click()])
    expect([field('effect'), field('note')]).toEqual([
      'unverified',
      expect.stringContaining('by itself: text "Up'),
    ]);
});

test.each([
  ['spinner', 'before', 1, (tick) => `Working ${'|/-'[tick % 3]}`],
  ['spinner', 'after', 2, (tick) => `Working ${'|/-'[tick % 3]}`],
  ['counter', 'before', 1, (tick) => `Up ${tick} s`],
  ['counter', 'after', 2, (tick) => `Up ${tick} s`],
])('a %s confirms nothing, though the reading %s the click misses it', async (_, __, missed, textAt) => {
  const { desktop, form, call, click } = await start('Idle');
  const driver = await desktop.driverFor(form.info, AbortSignal.any([]));
  const read = driver.tree.bind(driver);
  let readings = 0;
  // As in a page, each text is a new control.
  driver.tree = async (...asked) => {
    const [tree, tick] = [await read(...asked), readings++];
    const text = { ...flatten(tree.root).find(({ name }) => name === 'Idle'), name: textAt(tick) };
    if (tick !== missed) tree.root.children.push({ ...text, id: `text ${tick}` });
    return tree;
  };
  await call('snapshot');
  expect((await click()).field('effect')).toBe('unverified');
});

test('a time of day that moves on at that moment confirms nothing', async () => {
  const { click } = await start('Mon 09:59', (say) => say('Mon 10:00'));
  expect((await click()).field('effect')).toBe('unverified');
});

test('a count that each click raises is confirmed each time', async () => {
  let count = 0;
  const { click } = await start('0 orders', (say) => say(`${++count} orders`));
  for (let clicks = 0; clicks < 3; clicks++) expect((await click()).field('effect')).toBe('confirmed');
});

test('an answer in two stages is confirmed', async () => {
  const { click } = await start('Idle', (say) => (say('Saving'), void setTimeout(say, 100, 'Saved')));
  expect((await click()).field('effect')).toBe('confirmed');
});

test('a known counter confirms nothing, though it is rebuilt, and a busy machine holds it still', async () => {
  const { form, say, call, click } = await start('Up 0 s');
  for (const seconds of [1, 2, 3, 4, 5]) {
    say(`Up ${seconds} s`);
    await call('snapshot');
  }
  const { box } = form.control('Up 5 s');
  form.remove('Up 5 s');
  await call('snapshot');
  form.change('Submit', { onInvoke: () => form.add(new MockControl({ role: 'text', name: 'Up 9 s', box })) });
  expect((await click()).field('effect')).toBe('unverified');
});

test.each(['at once', 'late'])(
  'a row that is selected %s, and then no longer, is not confirmed',
  async (when) => {
    const { desktop, form, call } = await start('Idle');
    const select = (selected) => form.change('Mate', { selected });
    const box = { x: 500, y: 480, width: 80, height: 20 };
    // Like a row of GTK 4.8, it tells that it can be selected only while it is.
    const row = new MockControl({ role: 'list item', name: 'Mate', box });
    form.add(row);
    const driver = await desktop.driverFor(form.info, AbortSignal.any([]));
    const read = driver.tree.bind(driver);
    row.onInvoke = () => {
      if (when === 'at once') select(true);
      driver.tree = async (...asked) => {
        driver.tree = read;
        select(true);
        return read(...asked).finally(() => select(undefined));
      };
    };
    const reply = await call('click', { selector: '[name=Mate]' });
    expect([reply.field('effect'), reply.field('note')]).toEqual([
      'unverified',
      expect.stringMatching(/took .* back/),
    ]);
  },
);

test('a value that is taken back is not confirmed, where the application tells of that late', async () => {
  const { desktop, form, call } = await start('Idle');
  form.change('Discount', { toldLate: true });
  const stop = desktop.subscribe(() => {
    if (form.control('Discount').value !== '9') return;
    stop();
    setTimeout(() => form.change('Discount', { value: '0' }), 350);
  });
  const reply = await call('set_value', { selector: 'slider', value: '9' });
  expect([reply.field('effect'), reply.field('note')]).toEqual([
    'unverified',
    expect.stringContaining('now holds "0"'),
  ]);
});

test('what appears along with the target, while that is being looked for, is no effect', async () => {
  const { desktop, form, call } = await start('Idle');
  const driver = await desktop.driverFor(form.info, AbortSignal.any([]));
  const read = driver.tree.bind(driver);
  const box = { x: 500, y: 480, width: 80, height: 20 };
  driver.tree = (...asked) => {
    driver.tree = read;
    return read(...asked).finally(() =>
      form.add(new MockControl({ role: 'button', name: 'Dead', box, onInvoke() {} })),
    );
  };
  const reply = await call('click', { selector: '[name=Dead]' });
  expect([reply.field('effect'), reply.text.includes('changes:')]).toEqual(['unverified', false]);
});
