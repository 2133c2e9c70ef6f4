import { expect, test } from 'vitest';
import { walk } from './walk.ts';

test.each(['GTK 3', 'Chromium by CDP'])(
  'a short random walk in %s confirms nothing that the model contradicts',
  async (name) => {
    const { contradicted, honest, honestConfirmed, weak } = await walk(name, 32);
    expect(contradicted).toEqual([]);
    expect(honestConfirmed / honest, weak.join('\n\n')).toBeGreaterThanOrEqual(0.9);
  },
  180_000,
);
