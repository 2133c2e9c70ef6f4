import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    setupFiles: ['e2e/rig/seed.ts'],
    // Each file has a display of its own, and spends much of its time waiting for applications.
    maxWorkers: 3,
    unstubEnvs: true,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{build,electron,renderer,host,native}/**/*.test.{ts,tsx}'],
          testTimeout: 60_000,
          // Loading the host again for each file would take longer than the tests do.
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: 'desktop',
          include: ['e2e/**/*.test.ts'],
          exclude: [
            'e2e/{windows,apps,soak,package,wayland}/**',
            'e2e/vision/large/**',
            'e2e/{faults,fleet}/long/**',
            'e2e/twins/{full,long}/**',
          ],
          testTimeout: 180_000,
          hookTimeout: 90_000,
        },
      },
    ],
  },
});
