import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { flatten, openDesktop } from '../../native/index.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { handleOf, signal, workbench } from './workbench.ts';

const bench = workbench();

/** Progress bars move by themselves. */
const steady = ({ root }) =>
  flatten(root).map(({ children, value, ...control }) => ({
    ...control,
    children: children.length,
    value: control.role === 'progress bar' ? undefined : value,
  }));

async function firstWalk(window) {
  const desktop = await openDesktop({ env: bench.rig.env });
  try {
    return await (await handleOf(desktop, window)).tree();
  } finally {
    await desktop.close();
  }
}

/** Actions on what shows, each with what the very next tree must say of its control. */
function movesOn(node, text) {
  if (!node.enabled || node.offscreen || node.password) return [];
  if (node.role === 'edit' && node.can.includes('text'))
    return [[{ type: 'setText', text }, { value: text }]];
  if (node.role === 'check box' && node.checked !== 'mixed')
    return [[{ type: 'toggle' }, { checked: !node.checked }]];
  if (node.role === 'tab item') return [[{ type: 'select' }, { selected: true }]];
  return node.grid && node.omitted ? [[{ type: 'scroll', dx: 0, dy: 1 }, {}]] : [];
}

test.each([
  ['GTK, in bulk', () => bench.rig.launch('gtk3-widget-factory')],
  ['Qt', () => launchOrderForm(bench.rig, 'qt')],
])('a later tree equals a first walk after random actions: %s', async (_, launch) => {
  const app = await bench.use(launch());
  await app.control((node) => node.role === 'check box');
  for (const [turn, pick] of fc.sample(fc.nat(), 12).entries()) {
    const moves = (await app.nodes()).flatMap((node) =>
      movesOn(node, `Text ${turn}`).map((move) => [node.id, ...move]),
    );
    const [id, action, expected] = moves[pick % moves.length];
    await app.driver.perform(await app.info(), id, action, signal);
    expect((await app.nodes()).find((node) => node.id === id)).toMatchObject(expected);
  }
  // Scroll bars fade, and layout follows a change by a frame.
  await vi.waitFor(
    async () => expect(steady(await app.tree())).toEqual(steady(await firstWalk(app.window))),
    10_000,
  );
});
