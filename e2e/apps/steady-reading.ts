import { expect } from 'vitest';

/** Every page of a snapshot, or nothing once the window has closed. */
async function wholeSnapshot(agent, window) {
  const lines = [];
  for (let cursor, first = true; first || cursor; first = false) {
    const { text, code } = await agent.call('snapshot', { window, cursor });
    if (code === 'missing_window') return [];
    expect(code, text).toBeUndefined();
    cursor = /with cursor "(\S+)"/.exec(text)?.[1];
    lines.push(...text.split('\n').filter((line) => !/^observation: |with cursor "/.test(line)));
  }
  return lines;
}

/** Once an application has come to rest, two readings of its window are the same, refs and all. */
export async function expectSteadyReading(agent, window) {
  if (!window) return;
  let last = await wholeSnapshot(agent, window);
  const differences = async () => {
    const [before, now] = [last, (last = await wholeSnapshot(agent, window))];
    const only = (lines, others) => lines.filter((line) => !others.includes(line));
    return [...only(before, now), ...only(now, before)];
  };
  await expect.poll(differences, { timeout: 60_000 }).toEqual([]);
}
