import { defineConfig } from 'vitest/config';
import { root } from '../../build/setup/paths.mjs';
import { startingFirst } from '../rig/start-first.mjs';

export default defineConfig({
  test: {
    root,
    include: [process.env.WINE_TESTS ?? 'e2e/windows/*.test.ts'],
    globalSetup: ['e2e/windows/rig/set-up.ts'],
    setupFiles: ['e2e/rig/seed.ts'],
    // Each file has a Wine and a display of its own.
    maxWorkers: 2,
    sequence: { sequencer: startingFirst('conformance.test.ts') },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
