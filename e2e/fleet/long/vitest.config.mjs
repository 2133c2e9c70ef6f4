import { defineConfig } from 'vitest/config';
import { root } from '../../../build/setup/paths.mjs';

export default defineConfig({
  test: {
    root,
    include: ['e2e/fleet/**/*.test.ts'],
    setupFiles: ['e2e/rig/seed.ts'],
    reporters: ['verbose'],
    fileParallelism: false,
    testTimeout: 240_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000, interval: 20 } },
  },
});
