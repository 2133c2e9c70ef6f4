// The peers are no dependencies of the project: they go into the cache folder, without their install scripts.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder } from '../../../build/setup/paths.mjs';
import { npm } from '../../../build/setup/run.mjs';

const peerVersions = {
  '@trycua/cua-driver': '0.34.0',
  'computer-use-mcp': '1.8.0',
  '@playwright/mcp': '0.0.86',
};

const folder = path.join(cacheFolder, 'peers');

/** @type {(name: string, file: string) => string} */
export const peerFile = (name, file) => path.join(folder, 'node_modules', name, file);

export function ensurePeers() {
  const missing = Object.entries(peerVersions).filter(([name, version]) => {
    const manifest = peerFile(name, 'package.json');
    return !existsSync(manifest) || JSON.parse(readFileSync(manifest, 'utf8')).version !== version;
  });
  if (!missing.length) return;
  mkdirSync(folder, { recursive: true });
  const options = ['--prefix', folder, '--save-exact', '--ignore-scripts', '--no-audit', '--no-fund'];
  npm('install', ...options, ...missing.map((pair) => pair.join('@')));
}
