// `npm run test:user`: the README's commands and the demo, for an account that is not root.
import { ensureElectron } from './setup/electron.mjs';
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

await setUp(async () => {
  if (process.getuid?.() !== 0)
    throw new Error('These tests need Linux, and root to become another account.');
  await ensurePackages();
  await ensureSystemPackages('user');
  ensureElectron();
});
node('node_modules/playwright/cli.js', 'test', '-c', 'e2e/scripts.config.mjs', 'faults/user');
