import { defineConfig } from 'vitest/config';
import { root } from '../../build/setup/paths.mjs';

export default defineConfig({
  test: {
    root,
    include: ['e2e/wayland/*.test.ts', 'e2e/x11/editor-trial.test.ts'],
    setupFiles: ['e2e/rig/seed.ts'],
    // A Shell that draws without a graphics card takes most of a core.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});
