// Bundles everything into dist/. `--host` leaves out the console's pages, which take the longest.
import { chmodSync, readdirSync } from 'node:fs';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { drawIcons } from './icons.mjs';
import { root } from './setup/paths.mjs';

process.chdir(root);

/** @type {esbuild.BuildOptions} */
const forNode = { bundle: true, platform: 'node', target: 'node20', packages: 'external', sourcemap: true };

/** Each `name.helper.ts` is the entry of a child process. */
const helpers = ['native', 'host'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.helper.ts'))
    .map((file) => ({ in: path.join(folder, file), out: `helpers/${path.basename(file, '.helper.ts')}` })),
);

const entries = [
  { in: 'host/cli/main.ts', out: 'cli' },
  { in: 'host/index.ts', out: 'index' },
  { in: 'electron/main.ts', out: 'electron/main' },
];

await esbuild.build({
  ...forNode,
  entryPoints: [...entries, ...helpers],
  format: 'esm',
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  outdir: 'dist',
});
chmodSync('dist/cli.js', 0o755);

// Temporal's SDK is not installed yet. It joins these with its own code when a worker first starts.
await esbuild.build({
  ...forNode,
  entryPoints: { 'fleet-workflows': 'host/fleet/temporal/workflows.ts' },
  format: 'esm',
  sourcemap: false,
  tsconfigRaw: {},
  outdir: 'dist',
});

// GNOME Shell's extension: a script for 43 and 44, whose `init` must be a variable of its own, and a module for the rest.
const forShell = { bundle: true, target: 'firefox102', external: ['resource://*'], outdir: 'dist/gnome' };
await esbuild.build({
  ...forShell,
  entryPoints: { 43: 'native/gnome/extension/entry-43.ts' },
  globalName: 'deskhand',
  footer: { js: 'var init = deskhand.init;' },
});
await esbuild.build({
  ...forShell,
  entryPoints: { 45: 'native/gnome/extension/entry-45.ts' },
  format: 'esm',
});

// A sandboxed preload script must be one CommonJS file.
await esbuild.build({
  bundle: true,
  entryPoints: ['electron/preload.ts', 'electron/video/encoder-preload.ts'],
  format: 'cjs',
  external: ['electron'],
  outdir: 'dist/electron',
  outExtension: { '.js': '.cjs' },
});

if (!process.argv.includes('--host')) {
  const vite = await import('vite');
  const { default: react } = await import('@vitejs/plugin-react');
  await vite.build({
    root: 'renderer',
    base: './',
    logLevel: 'warn',
    plugins: [react()],
    build: {
      outDir: '../dist/renderer',
      emptyOutDir: true,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1000,
      rolldownOptions: {
        input: ['index', 'prompt', 'banner', 'blank'].map((page) => `renderer/${page}.html`),
      },
    },
  });
  await drawIcons();
  // An exported recording carries the viewer inside it, as one script and one style sheet.
  await esbuild.build({
    bundle: true,
    minify: true,
    entryPoints: { viewer: 'renderer/export/main.tsx' },
    loader: { '.woff2': 'dataurl' },
    outdir: 'dist/export',
  });
}
