// `npm run test:faults [-- VITEST ARGUMENTS]`: every fault at five seeded moments, under both hosts.
import { ensureElectron } from './setup/electron.mjs';
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

await setUp(async () => {
  if (process.getuid?.() !== 0) throw new Error('These tests need Linux, and root to mount a small disk.');
  await ensurePackages();
  await ensureSystemPackages('faults');
  ensureElectron();
});
node('build/build.mjs');
node(
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'e2e/faults/long/vitest.config.mjs',
  ...process.argv.slice(2),
);
