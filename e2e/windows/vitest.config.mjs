import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { root } from '../../build/setup/paths.mjs';

/** Vitest starts the largest files first, and the shortest file here takes the longest. */
class ConformanceFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(moduleId.endsWith('/conformance.test.ts'));
    return (await super.sort(files)).sort((one, other) => isLong(other) - isLong(one));
  }
}

export default defineConfig({
  test: {
    root,
    include: [process.env.WINE_TESTS ?? 'e2e/windows/*.test.ts'],
    globalSetup: ['e2e/windows/rig/set-up.ts'],
    setupFiles: ['e2e/rig/seed.ts'],
    // Each file has a Wine and a display of its own.
    maxWorkers: 2,
    sequence: { sequencer: ConformanceFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
});
