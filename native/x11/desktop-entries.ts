import { readdir, readFile, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { InstalledApp } from '../port/index.ts';
import { appName } from './process-identity.ts';
import { findProgram } from './programs.ts';

export interface DesktopEntry extends InstalledApp {
  /** The words of its Exec line, with their field codes. */
  command: string[];
  folder?: string;
}

const escapes: Record<string, string> = { s: ' ', n: '\n', t: '\t', r: '\r', '\\': '\\' };

/** The keys of a file's main group. */
export function parseEntry(text: string): Map<string, string> {
  const keys = new Map<string, string>();
  let inMainGroup = false;
  for (const line of text.split(/\r?\n/)) {
    if (line.startsWith('[')) inMainGroup = line.trim() === '[Desktop Entry]';
    const [, key, value = ''] = /^([\w-]+)\s*=\s*(.*)$/s.exec(line) ?? [];
    if (inMainGroup && key)
      keys.set(
        key,
        value.replace(/\\(.)/g, (all, mark: string) => escapes[mark] ?? all),
      );
  }
  return keys;
}

export function splitCommand(line: string): string[] {
  const words = line.match(/(?:"(?:\\.|[^"\\])*"|'[^']*'|\S)+/gs) ?? [];
  return words.map((word) =>
    word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/gs, (_, double?: string, single?: string) => {
      return double?.replace(/\\(["`$\\])/g, '$1') ?? single ?? '';
    }),
  );
}

/** Fills in the codes that stand for facts of the entry itself. Left out, they would leave an option without its value. */
export function withOwnFields(command: readonly string[], keys: Map<string, string>, file: string): string[] {
  const literal = (text: string) => text.replaceAll('%', '%%');
  const fields: Record<string, string> = { c: keys.get('Name') ?? '', k: file };
  const icon = keys.get('Icon');
  return command.flatMap((word) => {
    if (word === '%i') return icon ? ['--icon', literal(icon)] : [];
    return word.replace(/%(.)/g, (code, letter: string) =>
      letter in fields ? literal(fields[letter] ?? '') : code,
    );
  });
}

/** The arguments go in as whole words, where the entry takes documents or else at the end, and never inside one. */
export function withArguments(command: readonly string[], args: readonly string[]): string[] {
  const slot = command.findIndex((word) => /^%[fFuU]$/.test(word));
  const words = command.flatMap((word, index) => {
    if (index === slot) return args;
    return /^%[^%]$/.test(word) ? [] : [word.replace(/%(.)/g, (_, code) => (code === '%' ? '%' : ''))];
  });
  return slot < 0 ? [...words, ...args] : words;
}

/** The installed applications, also those that menus leave out. An entry in an earlier folder hides a later one with its id. */
export async function desktopEntries(env: NodeJS.ProcessEnv): Promise<DesktopEntry[]> {
  const own = env.XDG_DATA_HOME || path.join(env.HOME ?? homedir(), '.local/share');
  const bases = [own, ...(env.XDG_DATA_DIRS || '/usr/local/share:/usr/share').split(':')];
  const files = new Map<string, string>();
  // An empty or relative one would mean whatever folder the host was started in.
  for (const base of bases.filter((one) => path.isAbsolute(one))) {
    const folder = path.join(base, 'applications');
    for (const file of await readdir(folder, { recursive: true }).catch(() => [])) {
      const id = file.replaceAll('/', '-');
      if (id.endsWith('.desktop') && !files.has(id)) files.set(id, path.join(folder, file));
    }
  }
  const entries = await Promise.all([...files].map(([id, file]) => readEntry(id, file, env)));
  const found = entries.filter((entry) => entry !== undefined);
  const options = (entry: DesktopEntry) => withArguments(entry.command, []).length;
  // An application's main entry comes before those for its settings or other modes.
  return found.sort(
    (a, b) => a.app.localeCompare(b.app) || options(a) - options(b) || a.id.length - b.id.length,
  );
}

async function readEntry(
  id: string,
  file: string,
  env: NodeJS.ProcessEnv,
): Promise<DesktopEntry | undefined> {
  const keys = parseEntry(await readFile(file, 'utf8').catch(() => ''));
  if (keys.get('Type') !== 'Application' || keys.get('Hidden') === 'true') return undefined;
  const needed = keys.get('TryExec');
  if (needed && !findProgram(needed, env)) return undefined;
  const command = withOwnFields(splitCommand(keys.get('Exec') ?? ''), keys, file);
  const start = command.findIndex((word) => path.basename(word) !== 'env' && !/^\w+=/.test(word));
  const words = withArguments(command.slice(start), []);
  const program = words[0] && findProgram(words[0], env);
  if (!program) return undefined;
  const app = appName(await realpath(program), words);
  const terminal =
    keys.get('Terminal') === 'true' || /\bTerminalEmulator\b/.test(keys.get('Categories') ?? '');
  return { id, app, label: keys.get('Name') ?? app, terminal, command, folder: keys.get('Path') };
}
