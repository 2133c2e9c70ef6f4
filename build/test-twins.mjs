// `npm run test:twins [-- NAME…]` and `npm run test:walk`: every job of the twin test, and the long random walk.
import { ensureGtk } from './setup/gtk.mjs';
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

const [folder, ...names] = process.argv.slice(2);

await setUp(async () => {
  if (process.platform !== 'linux') throw new Error('These tests need Linux.');
  await ensurePackages();
  await ensureSystemPackages('twins');
  ensureGtk('4.22');
});
node('build/build.mjs', '--host');
const files = (names.length ? names : ['']).map((name) => `e2e/twins/${folder}/${name}`);
node('node_modules/vitest/vitest.mjs', 'run', '--config', 'e2e/twins/vitest.config.mjs', ...files);
