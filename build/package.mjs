// `npm run package`: builds this platform's installers into release/. Arguments go to electron-builder;
// `--dir` gives the unpacked application alone.
import { ensureElectron } from './setup/electron.mjs';
import { buildAfresh, ensurePackages, node, setUp } from './setup/run.mjs';

await setUp(async () => {
  await ensurePackages();
  ensureElectron();
});
buildAfresh();
node(
  'node_modules/electron-builder/cli.js',
  ...['--config', 'build/packaging/electron-builder.mjs', '--publish', 'never'],
  ...process.argv.slice(2),
);
