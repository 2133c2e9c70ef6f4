// `npm run test:windows`: runs the Windows driver's tests under Wine. Arguments after `--` go to Vitest.
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';
import { setUpWine } from './setup/wine.mjs';

await setUp(async () => {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Error('These tests run under Wine on x64 Debian. On Windows, run "npm run self-test".');
  }
  await ensurePackages();
  await ensureSystemPackages('windows');
  await setUpWine();
});
node('build/build.mjs', '--host');
node(
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'e2e/windows/vitest.config.mjs',
  ...process.argv.slice(2),
);
