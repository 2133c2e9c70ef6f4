import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { nameInId, type InstalledApp } from '../port/index.ts';
import type { RawEntry } from './raw-entries.ts';
import { appName } from './process-identity.ts';
import { findProgram } from './programs.ts';
import { ownFolderOf, sandboxOf, type Sandbox } from './sandboxes.ts';

export interface DesktopEntry {
  installed: InstalledApp;
  /** The words of its Exec line, with their field codes. */
  command: string[];
  folder?: string;
  sandbox?: Sandbox;
}

/** Fills in the codes that stand for facts of the entry itself. Left out, they would leave an option without its value. */
function withOwnFields({ words, name = '', icon, file }: RawEntry): string[] {
  const literal = (text: string) => text.replaceAll('%', '%%');
  const fields: Record<string, string> = { c: name, k: file };
  return words.flatMap((word) => {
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

/** Those that can be started, also where menus leave them out. */
export async function usableEntries(listed: RawEntry[], env: NodeJS.ProcessEnv): Promise<DesktopEntry[]> {
  const entries = await Promise.all(listed.map((entry) => readEntry(entry, env)));
  const options = (entry: DesktopEntry) => withArguments(entry.command, []).length;
  // An application's main entry comes before those for its settings or other modes.
  return entries
    .filter((entry) => entry !== undefined)
    .sort(
      (a, b) =>
        a.installed.app.localeCompare(b.installed.app) ||
        options(a) - options(b) ||
        a.installed.id.length - b.installed.id.length,
    );
}

/** A login adds the folders of Flatpak and snapd, which a host that a client has started would lack. */
export function dataFolders({ HOME = homedir(), XDG_DATA_HOME = '', XDG_DATA_DIRS = '' }: NodeJS.ProcessEnv) {
  // An empty or relative one would mean whatever folder the host was started in.
  const own = path.isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : path.join(HOME, '.local/share');
  const given = XDG_DATA_DIRS ? XDG_DATA_DIRS.split(':') : ['/usr/local/share', '/usr/share'];
  const sandboxed = [
    `${own}/flatpak/exports/share`,
    '/var/lib/flatpak/exports/share',
    '/var/lib/snapd/desktop',
  ];
  const folders = new Set([...given.filter((folder) => path.isAbsolute(folder)), ...sandboxed]);
  return { XDG_DATA_HOME: own, XDG_DATA_DIRS: [...folders].join(':') };
}

async function readEntry(entry: RawEntry, env: NodeJS.ProcessEnv): Promise<DesktopEntry | undefined> {
  const command = withOwnFields(entry);
  const start = command.findIndex((word) => path.basename(word) !== 'env' && !/^\w+=/.test(word));
  const words = withArguments(command.slice(start), []);
  const program = words[0] && findProgram(words[0], env);
  if (!program) return undefined;
  const executable = await realpath(program);
  const sandbox = sandboxOf(executable, words);
  const [app, ...others] = sandbox?.names ?? [appName(executable, words)];
  const otherNames = [...new Set([...others, nameInId(app) ?? app])].filter((name) => name !== app);
  // The name of an interpreter or a sandbox starts many applications, and so names none.
  const isOwnProgram = !sandbox && appName(executable, []) === app;
  const installed = {
    id: entry.id,
    app,
    otherNames,
    command: isOwnProgram ? path.basename(program).toLowerCase() : undefined,
    label: entry.name ?? app,
    terminal: entry.terminal || /\bTerminalEmulator\b/.test(entry.categories ?? ''),
    ownFolder: sandbox && ownFolderOf(sandbox, env),
  };
  return { installed, command, folder: entry.folder, sandbox };
}
