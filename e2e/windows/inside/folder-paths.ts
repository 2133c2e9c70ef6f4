// Runs on node.exe: tries the paths in a JSON file against a granted folder.
import { readFileSync } from 'node:fs';
import { tryPaths } from '../../rig/try-paths.ts';

const [root, list] = process.argv.slice(2);
console.log(JSON.stringify(await tryPaths(root, JSON.parse(readFileSync(list, 'utf8')))));
