// `npm run test:fleet [-- VITEST ARGUMENTS]`: workers, faults and Stop against a real Temporal server.
import { ensureFleetSdk, ensureTemporal } from './setup/fleet.mjs';
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

await setUp(async () => {
  if (process.platform !== 'linux') throw new Error('These tests need Linux.');
  await ensurePackages();
  await ensureSystemPackages('test');
  ensureTemporal();
});
ensureFleetSdk();
node(
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'e2e/fleet/long/vitest.config.mjs',
  ...process.argv.slice(2),
);
if (process.argv.length === 2) {
  node('build/build.mjs');
  node('node_modules/playwright/cli.js', 'test', '-c', 'e2e/scripts.config.mjs', 'fleet/console');
}
