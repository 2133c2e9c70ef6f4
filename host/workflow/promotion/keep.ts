import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Writes a promoted workflow into `folder`, over no other file. Gives its path, or that of one with just this text. */
export function keepPromotion(folder: string, { name, yaml }: { name: string; yaml: string }): string {
  let file = path.join(folder, `${name}.yaml`);
  for (let count = 2; existsSync(file); count++) {
    if (readFileSync(file, 'utf8') === yaml) return file;
    file = path.join(folder, `${name}-${count}.yaml`);
  }
  writeFileSync(file, yaml, { flag: 'wx', mode: 0o600 });
  return file;
}
