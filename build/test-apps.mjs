// `npm run test:apps [-- --compositor] [--runs N] [NAME…]`: whole tasks on real applications.
import { parseArgs } from 'node:util';
import { ensurePgAdmin } from './setup/electron.mjs';
import { ensureGtk } from './setup/gtk.mjs';
import { command, ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

const { values, positionals } = parseArgs({
  options: { compositor: { type: 'boolean' }, runs: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const runs = Number(values.runs);

await setUp(async () => {
  if (process.platform !== 'linux') throw new Error('These tests need Linux.');
  if (!Number.isInteger(runs) || runs < 1) throw new Error('--runs takes a whole number, 1 or more.');
  await ensurePackages();
  await ensureSystemPackages('apps');
  ensurePgAdmin();
  ensureGtk('4.14');
  ensureGtk('4.22');
});
node('build/build.mjs', '--host');
if (values.compositor) process.env.DESKHAND_APPS_COMPOSITOR = '1';
const options = [
  '--config',
  'e2e/apps/vitest.config.mjs',
  ...(positionals.length ? ['--passWithNoTests'] : []),
];
/** @type {[string, ...string[]]} */
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...options, ...positionals];
for (let run = 1; run <= runs; run++) {
  node(...vitest);
  // VLC refuses to run as root, so there its whole desktop is in a namespace in which the account is another.
  const asUser =
    process.getuid?.() === 0 ? ['bwrap', '--unshare-user', '--uid', '1000', '--dev-bind', '/', '/'] : [];
  command('env', 'DESKHAND_APPS=e2e/apps/not-root/*.test.ts', ...asUser, process.execPath, ...vitest);
  console.log(`Run ${run} of ${runs} passed.`);
}
