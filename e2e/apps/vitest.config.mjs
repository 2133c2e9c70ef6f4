import { defineConfig } from 'vitest/config';
import { root } from '../../build/setup/paths.mjs';

export default defineConfig({
  test: {
    root,
    include: ['e2e/apps/*.test.ts'],
    reporters: ['verbose'],
    // Each file has displays of its own.
    maxWorkers: 2,
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 100 } },
  },
});
