// `npm start`: sets up, builds and opens the console. With no display, it serves a private virtual desktop.
// Arguments after `--` go to the deskhand command.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { findElectron } from './setup/electron.mjs';
import { root } from './setup/paths.mjs';
import { ensurePackages, setUp } from './setup/run.mjs';
import { step } from './setup/steps.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY);
const [first] = process.argv.slice(2);
const wantsConsole =
  first === undefined || (first.startsWith('-') && !/^(-h|--help|-V|--version)$/.test(first));
if (!hasDisplay && wantsConsole) process.argv.splice(2, 0, 'serve', '--virtual');

await setUp(async () => {
  // First, so that a user who must ask for these is told before anything is downloaded.
  await ensureSystemPackages('run');
  await ensurePackages();
  await step('Building Deskhand', process.execPath, ['build/build.mjs']);
  if (!hasDisplay || !(wantsConsole || first === 'demo') || findElectron()) return;
  await step('Fetching Electron', process.execPath, ['build/setup/fetch-electron.mjs']).catch((error) => {
    console.error(`${error.message}\nWithout Electron, the console is served to your browser.`);
    if (wantsConsole) process.argv.splice(2, Infinity, 'serve');
  });
});

// In this process, so that signals reach the host.
process.chdir(process.env.INIT_CWD ?? '.');
await import(pathToFileURL(path.join(root, 'dist', 'cli.js')).href);
