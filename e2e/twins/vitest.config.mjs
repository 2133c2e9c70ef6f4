import { defineConfig } from 'vitest/config';
import { root } from '../../build/setup/paths.mjs';

export default defineConfig({
  test: {
    root,
    include: ['e2e/twins/{full,long}/*.test.ts'],
    setupFiles: ['e2e/rig/seed.ts'],
    // Each file has displays of its own, and spends much of its time waiting for applications.
    maxWorkers: 3,
    testTimeout: 90_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});
