import { expect } from 'vitest';

/**
 * Looks again at what a reply called `confirmed`, by another way than the action did. A click, key or command
 * leaves no such trace: each task is built so that its result needs them all.
 */
export async function witness({ agent, desktop, window }, tool, { text, value, selector, action, x, y }) {
  const entered = tool === 'type' ? text : tool === 'set_value' && typeof value === 'string' && value;
  // A file dialog has gone with its path.
  if (entered && !/^dialog(\[[^\]]*\])?$/.test(selector)) {
    // A word processor has a control for each line.
    const line = entered.trim().split('\n').at(-1);
    await agent.ok('wait_for', { window, text: [...line].slice(0, 60).join(''), timeout_ms: 1 });
  }
  if (tool !== 'window') return;
  if (desktop.gnome) {
    const { isMaximized, frame } = (await desktop.gnome.windows()).find(({ handle }) => handle === window);
    if (action === 'maximize') expect(isMaximized).toBe(true);
    if (action === 'move') expect(Math.hypot(frame.x - x, frame.y - y)).toBeLessThan(100);
    return;
  }
  const facts = await desktop.run('xwininfo', '-id', String(window), '-stats', '-wm');
  if (action === 'maximize') expect(facts).toMatch(/Maximized Vert/);
  if (action === 'move') {
    const corner = [...facts.matchAll(/Absolute upper-left .:\s+(-?\d+)/g)].map(([, at]) => Number(at));
    // X counts from inside a title bar, and from outside a shadow.
    expect(Math.hypot(corner[0] - x, corner[1] - y)).toBeLessThan(100);
  }
}
