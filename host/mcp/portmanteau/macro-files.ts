import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { DeskhandError } from '../../contract/index.ts';
import { lineVersion, readStepLines } from './mission-files.ts';

export const MAX_MACRO_STEPS = 1000;

export const MacroName = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_. -]{0,59}$/u, 'may hold only letters, digits, spaces and . _ -');

export const MacroStep = z.strictObject({
  version: lineVersion,
  tool: z.string(),
  params: z.record(z.string(), z.unknown()).default({}),
  label: z.string().optional(),
  outcome: z.object({ status: z.string() }).optional(),
  /** The window that the call was aimed at, by which it is found again. */
  window: z.object({ handle: z.int(), pid: z.int(), app: z.string(), title: z.string() }).optional(),
});
export type MacroStep = z.output<typeof MacroStep>;

/** The macros in Deskhand's home, and those in windows-computer-use-mcp's own folder, which is only read. */
export class MacroFiles {
  readonly #own: string;
  readonly #folders: string[];

  constructor(home: string) {
    this.#own = path.join(home, 'macros');
    this.#folders = [this.#own, path.join(homedir(), '.cua-mcp', 'missions', 'macros')];
  }

  find(name: string): string | undefined {
    return this.#folders.map((folder) => path.join(folder, `${name}.jsonl`)).find(existsSync);
  }

  list() {
    const names = this.#folders
      .filter(existsSync)
      .flatMap((folder) => readdirSync(folder))
      .flatMap((file) => /^(.+)\.jsonl$/.exec(file)?.[1] ?? []);
    return [...new Set(names)].sort().flatMap((name) => {
      const file = this.find(name);
      if (!file || !statSync(file).isFile()) return [];
      const { size, mtimeMs } = statSync(file);
      const lines = readFileSync(file, 'utf8').split('\n');
      return {
        name,
        steps: lines.filter((line) => line.trim()).length,
        size_bytes: size,
        modified: mtimeMs / 1000,
      };
    });
  }

  read(name: string): MacroStep[] {
    const file = this.find(name);
    if (file) return readStepLines(file, MacroStep);
    throw new DeskhandError('not_found', `There is no macro ${name}.`, {
      hint: 'list gives the saved ones.',
    });
  }

  write(name: string, steps: readonly MacroStep[]): string {
    const file = path.join(makePrivateFolder(this.#own), `${name}.jsonl`);
    writePrivateFile(file, steps.map((step) => `${JSON.stringify({ version: 1, ...step })}\n`).join(''));
    return file;
  }
}
