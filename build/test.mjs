// `npm test`: sets up, builds, and runs the unit tests, the tests on real applications and those of the console.
import { ensureElectron } from './setup/electron.mjs';
import { ensureFleetSdk, ensureTemporal } from './setup/fleet.mjs';
import { ensurePageLibraries } from './setup/page-libraries.mjs';
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

const vitest = 'node_modules/vitest/vitest.mjs';
const onLinux = process.platform === 'linux';

await setUp(async () => {
  await ensurePackages();
  await ensureSystemPackages('test');
  if (onLinux) ensureElectron();
  if (onLinux) ensurePageLibraries();
  if (onLinux) ensureTemporal();
});
if (onLinux) ensureFleetSdk();
node('build/build.mjs');

if (onLinux) {
  node(vitest, 'run');
  node('node_modules/playwright/cli.js', 'test');
} else {
  // The other tests need a private X display. Windows has "npm run self-test" in their place.
  node(vitest, 'run', '--project', 'unit');
  node('node_modules/playwright/cli.js', 'test', 'batches.spec', 'deciding.spec', 'reviewing.spec');
}
