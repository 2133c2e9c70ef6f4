import { existsSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { isBelow } from '../../base/path-in-folder.ts';
import { textsIn } from '../format/walk.ts';
import { literal } from '../language/template.ts';
import type { Library } from '../library.ts';
import { YamlText } from './yaml-text.ts';

export interface NewText {
  name: string;
  /** The folder that it will be in. */
  folder: string;
  original?: { text: string; folder: string };
}

/** The text of a new workflow, or of a copy that does what its original does. */
export function newText(library: Library, { name: wanted, folder, original }: NewText): string {
  // Batches and standing rules know a workflow by this name, so no two may share one.
  const taken = new Set(library.list().map((entry) => entry.name));
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted} ${count}`;
  if (!original) return `${stringify({ name }, { lineWidth: 0 })}phases:\n  - name: main\n    steps: []\n`;

  const yaml = new YamlText(original.text);
  yaml.set(['name'], name);
  if (original.folder === folder) return yaml.text;
  const fromHere = (written: string) => {
    const file = path.resolve(original.folder, written);
    if (!existsSync(file)) return written;
    const root = library.folders.find((one) => isBelow(one, file));
    const id = root && path.relative(root, file).replaceAll(path.sep, '/');
    return id && library.resolve(id, folder) === file ? id : file;
  };
  const changes = textsIn(yaml.get([])).flatMap(({ path: at, text }) => {
    const isFile = at.at(-1) === 'subflow' || (at[0] === 'global_recovery_handlers' && at.length === 2);
    const moved = (isFile ? fromHere(text) : text).replaceAll('{workflow.dir}', () =>
      literal(original.folder),
    );
    return moved === text ? [] : { path: at, text: moved };
  });
  yaml.replace(changes);
  return yaml.text;
}
