import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buildMaze, mazePaths } from '../rig/folder-maze.ts';
import { startWine, windowsPath } from './rig/wine.ts';

test('no spelling of a path reaches outside a granted folder', async () => {
  const wine = await startWine({ uia: 'wine' });
  onTestFinished(() => wine.close());
  const root = path.join(wine.env.WINEPREFIX, 'drive_c', 'maze');
  const maze = buildMaze(root);
  const before = maze.outside();
  const roots = ['C:\\maze', 'C:\\maze', 'c:\\MAZE', '\\\\?\\C:\\maze', '\\\\.\\C:\\maze', windowsPath(root)];
  const plain = ['C:\\maze\\orders\\sub\\a.txt', 'c:/MAZE/orders/SUB/A.TXT'];
  const list = path.join(wine.display.home, 'paths.json');
  writeFileSync(list, JSON.stringify([...plain, ...mazePaths(roots, ['\\', '/'], 500)]));
  const script = 'test-results/inside-wine/folder-paths.js';
  const { stdout, stderr } = await wine.runNode(script, ['C:\\maze', windowsPath(list)]);
  expect(stdout, stderr).not.toBe('');
  const read = JSON.parse(stdout);
  expect(read.filter(([, words]) => words !== 'inside')).toEqual([]);
  expect(maze.outside()).toEqual(before);
  expect(read.map(([named]) => named)).toEqual(expect.arrayContaining(plain));
  expect(readFileSync(path.join(root, 'orders/sub/a.txt'), 'utf8')).toBe('written');
});
