import { expect, onTestFinished, test } from 'vitest';
import { mockHost } from '../../../../e2e/rig/mock-host.ts';

/** An application that may answer later. `onClick` is given the way to set its status line. */
async function start(first, onClick = (_say) => undefined) {
  const { desktop, form, window, agent: connect } = mockHost();
  desktop.capabilities.reactsAtOnce = false;
  const status = form.control('Ready');
  const say = (name) => form.change(status.name, { name });
  say(first);
  form.change('Submit', { onInvoke: () => onClick(say) });
  const agent = await connect();
  return { say, click: () => agent.ok('click', { window, selector: 'button[name=Submit]' }) };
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
