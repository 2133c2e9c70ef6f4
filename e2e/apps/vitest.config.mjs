import { defineConfig } from 'vitest/config';
import { root } from '../../build/setup/paths.mjs';
import { startingFirst } from '../rig/start-first.mjs';

export default defineConfig({
  test: {
    root,
    include: [process.env.DESKHAND_APPS ?? 'e2e/apps/{,promoted/}*.test.ts'],
    reporters: ['verbose', './e2e/apps/cost-reporter.mjs'],
    // Each file has displays of its own.
    maxWorkers: 2,
    sequence: { sequencer: startingFirst('remap-race.test.ts') },
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 100 } },
  },
});
