// `npm run test:walk`. ACTIONS=n sets its length.
import { expect, test } from 'vitest';
import { walk } from '../walk.ts';

const fixtures = [
  'GTK 3',
  'GTK 4.8',
  'GTK 4.22',
  'Qt 5',
  'Qt 6',
  'Chromium by CDP',
  'Chromium',
  'Firefox',
] as const;
const count = Number(process.env.ACTIONS ?? 10_000) / fixtures.length;

test.concurrent.each(fixtures)(
  'a random walk in %s confirms nothing that the model contradicts',
  async (name) => {
    const { contradicted, weak, ...counts } = await walk(name, count, { undoesLate: true });
    console.info(name, counts, weak.slice(0, 5).join('\n\n'));
    expect(contradicted).toEqual([]);
    expect(counts.honestConfirmed / counts.honest).toBeGreaterThanOrEqual(0.95);
  },
  0,
);
