// `npm run test:wayland [-- --gnome 43|48] [PART…]` and `npm run bench:wayland`: headless GNOME, from Debian's packages.
import { parseArgs } from 'node:util';
import { ensureElectron } from './setup/electron.mjs';
import { ensureGnome } from './setup/gnome.mjs';
import { ensurePackages, node, setUp } from './setup/run.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

const { values, positionals } = parseArgs({ options: { gnome: { type: 'string' } }, allowPositionals: true });
const versions = /** @type {const} */ ([43, 48]).filter(
  (one) => (values.gnome ?? String(one)) === String(one),
);

/** @type {(config: string, ...more: string[]) => void} */
const vitest = (config, ...more) =>
  node('node_modules/vitest/vitest.mjs', 'run', '--config', `e2e/${config}/vitest.config.mjs`, ...more);
/** @param {string} script */
const playwright = (script) =>
  node('node_modules/playwright/cli.js', 'test', '-c', 'e2e/scripts.config.mjs', script);

const PROGRAMS = 'GNOME Text Editor|GNOME Calculator|Mousepad|FeatherPad|Thunar|Meld|Zim|AbiWord|Gnumeric';

/** @type {Record<string, () => void>} */
const parts = {
  driver: () => vitest('wayland', '--exclude', '**/twins-*'),
  twins: () => vitest('wayland', 'twins-'),
  apps: () => vitest('apps', 'apps/gtk4', 'apps/tools', 'apps/editors', '-t', PROGRAMS),
  console: () => playwright('wayland/console'),
  bench: () => playwright('bench/gnome'),
};
const chosen = positionals.length ? positionals : Object.keys(parts).filter((name) => name !== 'bench');

await setUp(async () => {
  if (process.platform !== 'linux') throw new Error('These tests need Linux.');
  if (!versions.length) throw new Error('--gnome takes 43 or 48.');
  if (!chosen.every((name) => Object.hasOwn(parts, name)))
    throw new Error(`The parts are ${Object.keys(parts).join(', ')}.`);
  await ensurePackages();
  await ensureSystemPackages('wayland');
  ensureElectron();
  for (const version of versions) await ensureGnome(version);
});
node('build/build.mjs');
for (const version of versions) {
  process.env.DESKHAND_GNOME = String(version);
  console.log(`GNOME ${version}`);
  for (const name of chosen) parts[name]?.();
}
