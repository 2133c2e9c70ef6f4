import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { root } from '../../build/setup/paths.mjs';

/** The shortest file takes the longest, so it must not start last. */
class RaceFirst extends BaseSequencer {
  /** @override @param {import('vitest/node').TestSpecification[]} files */
  async sort(files) {
    const sorted = await super.sort(files);
    const race = sorted.filter(({ moduleId }) => moduleId.includes('remap-race'));
    return [...new Set([...race, ...sorted])];
  }
}

export default defineConfig({
  test: {
    root,
    include: ['e2e/apps/*.test.ts'],
    reporters: ['verbose'],
    // Each file has displays of its own.
    maxWorkers: 2,
    sequence: { sequencer: RaceFirst },
    testTimeout: 240_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 100 } },
  },
});
