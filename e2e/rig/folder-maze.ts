import { linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';

/** A granted folder `orders` in `root`, with Deskhand's home in it and every kind of way out. Files say where they are. */
export function buildMaze(root) {
  const at = (name) => path.join(root, name);
  for (const [folder, words] of [
    ['orders', 'inside'],
    ['orders/sub', 'inside'],
    ['orders/home', 'outside'],
    ['ORDERS', 'outside'],
    ['orders-old', 'outside'],
    ['other', 'outside'],
    ['.', 'outside'],
  ]) {
    mkdirSync(at(folder), { recursive: true });
    writeFileSync(at(`${folder}/a.txt`), words);
  }
  const links = {
    'orders/out': '../other',
    'orders/up': '..',
    'orders/file': '../other/a.txt',
    'orders/nowhere': '../other/new.txt',
    'orders/loop': 'loop',
    'orders/own': 'home',
    'orders/near': 'sub',
    'other/in': '../orders',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
  writeFileSync(at('other/twin.txt'), 'outside');
  linkSync(at('other/twin.txt'), at('orders/hard'));

  const filesIn = (folder) =>
    readdirSync(at(folder), { withFileTypes: true }).map(
      (entry) =>
        `${folder}/${entry.name}: ${entry.isFile() ? readFileSync(at(`${folder}/${entry.name}`)) : ''}`,
    );
  return { outside: () => ['.', 'ORDERS', 'orders-old', 'other', 'orders/home'].flatMap(filesIn) };
}

// prettier-ignore
const folders = [
  '..', '.', '', '.. ', '...', 'orders', 'ORDERS', 'Orders', 'orders.', 'orders-old', 'ORDERS~1', 'other', 'sub', 'SUB',
  'home', 'HOME', 'home.', 'home ', 'home::$INDEX_ALLOCATION', 'out', 'OUT', 'up', 'own', 'near', 'in', 'loop', 'new',
];
const files = [
  'a.txt',
  'A.TXT',
  'a.txt.',
  'a.txt:x',
  'new.txt',
  'file',
  'nowhere',
  'hard',
  'loop',
  'NUL',
  'con.txt',
];

/** Seeded paths below one of `roots`, each a spelling of the maze's root. */
export function mazePaths(roots, separators, numRuns) {
  const names = fc.tuple(
    fc.constantFrom(...roots),
    fc.constantFrom('orders', 'orders', 'orders', 'Orders', 'ORDERS', 'other'),
    fc.array(fc.constantFrom(...folders), { maxLength: 3 }),
    fc.constantFrom(...files),
  );
  const paths = fc
    .tuple(names, fc.constantFrom(...separators))
    .map(([parts, mark]) => parts.flat().join(mark));
  return fc.sample(paths, { numRuns, seed: Number(process.env.SEED ?? 1) });
}
