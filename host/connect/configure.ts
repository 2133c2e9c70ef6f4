import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { replaceFile } from '../base/replace-file.ts';
import { DeskhandError, messageOf, type ClientSetup, type KnownClient } from '../contract/index.ts';
import { resolveHome } from '../base/home.ts';
import { writePrivateFile } from '../base/atomic-file.ts';
import { launcher, type Launcher } from '../client/launcher.ts';
import { clients } from './clients.ts';
import { tableOf, withEntry, type Entry } from './formats/format.ts';
import { isElectronAppRunning } from './running.ts';

export interface SetupOptions {
  home: string;
  /** Says where the clients keep their files. */
  env?: NodeJS.ProcessEnv;
  tools?: string;
  /** The client is to leave all approvals to Deskhand's operator. */
  unattended?: boolean;
}

const BYTE_ORDER_MARK = '\ufeff';

/** Clients strip the variables that may have chosen this home. */
function homeVariable({ home }: SetupOptions): Record<string, string> {
  return home === resolveHome({}) ? {} : { DESKHAND_HOME: home };
}

/** For a client that has no entry in the table, as one line for the platform's shell. */
export function shellCommand(client: string, options: SetupOptions): string {
  return shellLine(['mcp', ...withTools(['--client', client], options.tools)], options);
}

export function shellCallCommand(options: SetupOptions): string {
  return shellLine(['call'], options);
}

function shellLine(words: readonly string[], options: SetupOptions): string {
  const own = launcher();
  const args = [...own.args, ...words];
  const env = { ...own.env, ...homeVariable(options) };
  const onWindows = process.platform === 'win32';
  const word = (text: string) => {
    if (/^[\w/.:@-]+$/.test(text)) return text;
    return onWindows ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;
  };
  const variables = Object.entries(env).map(([name, value]) =>
    onWindows ? `set "${name}=${value}" &&` : `${name}=${word(value)}`,
  );
  return [...variables, ...[own.command, ...args].map(word)].join(' ');
}

/** An earlier entry's way to start Deskhand, mended only where it no longer leads to this installation. */
function startFrom(earlier: Entry, before: readonly string[], own: Launcher): Launcher {
  const [script] = own.args;
  const at = script
    ? before.findLastIndex((argument) => path.win32.basename(argument) === path.basename(script))
    : -1;
  const command = String(earlier.command);
  // Outside a package, the console writes Electron as the runtime and the command writes Node. Either will do.
  const runs = !path.isAbsolute(command) || existsSync(command);
  if (script && at >= 0) return { ...(runs ? { command, env: {} } : own), args: before.with(at, script) };
  return before.includes(own.command) ? { command, args: [...before], env: {} } : own;
}

function withTools(flags: readonly string[], tools: string | undefined): string[] {
  const at = flags.findLastIndex((flag) => /^--tools(=|$)/.test(flag));
  if (!tools || at < 0) return [...flags, ...(tools ? ['--tools', tools] : [])];
  return flags[at] === '--tools' ? flags.toSpliced(at + 1, 1, tools) : flags.with(at, `--tools=${tools}`);
}

/** What the user has made of an earlier entry stays: its name for the client, or a variable, may be what narrows the agent. */
function entryFor(client: KnownClient, options: SetupOptions, earlier?: Entry): Entry {
  const { fields, unattended, title } = clients[client];
  if (options.unattended && !unattended) {
    throw new DeskhandError('invalid_request', `${title}'s entry has no setting for its approvals.`, {
      hint: "Leave --unattended out, and allow Deskhand's tools in that client's own settings.",
    });
  }
  const args = Array.isArray(earlier?.args) ? earlier.args.map(String) : [];
  const at = args.indexOf('mcp');
  const start = earlier && at >= 0 ? startFrom(earlier, args.slice(0, at), launcher()) : launcher();
  const flags = withTools(at >= 0 ? args.slice(at + 1) : ['--client', client], options.tools);
  const env = { ...tableOf(earlier?.env, '"env"'), ...start.env, ...homeVariable(options) };
  return {
    ...(earlier ?? fields),
    command: start.command,
    args: [...start.args, 'mcp', ...flags],
    ...(options.unattended && unattended),
    ...(Object.keys(env).length > 0 && { env }),
  };
}

function readConfiguration(file: string) {
  const bytes = existsSync(file) ? readFileSync(file) : undefined;
  const whole = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  const mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  return { bytes, mark, text: whole.slice(mark.length) };
}

/** The entry in a file that the client is retiring, if that has one. */
function retiringEntry(client: KnownClient, { env = process.env }: SetupOptions) {
  const { retiring } = clients[client];
  try {
    const file = retiring?.file(env) ?? '';
    const entry = retiring?.format.read(readConfiguration(file).text);
    return entry && { file, entry };
  } catch {
    // The client cannot read it either.
    return undefined;
  }
}

/** The file as it is, and as it should be if that differs. */
function plan(client: KnownClient, file: string, options: SetupOptions) {
  const { format, fields } = clients[client];
  const { bytes, mark, text } = readConfiguration(file);
  const earlier = format.read(text);
  const old = retiringEntry(client, options)?.entry;
  const carried = old && {
    ...fields,
    command: old.command,
    args: old.args,
    ...(!!old.env && { env: old.env }),
  };
  const wanted = withEntry(format, text, entryFor(client, options, earlier ?? carried));
  return { bytes, earlier, wanted: wanted === text ? undefined : mark + wanted };
}

const cannotChange = (file: string, error: unknown) =>
  `${file} cannot be changed. ${messageOf(error).split('\n')[0]}`;

export function describeClient(client: KnownClient, options: SetupOptions): ClientSetup {
  const { title, format } = clients[client];
  const old = retiringEntry(client, options)?.file;
  const leftOver = old ? ` Then remove deskhand from ${old}, which ${title} is retiring.` : '';
  const nextStep = clients[client].nextStep + leftOver;
  const file = clients[client].file(options.env ?? process.env);
  const configuration = format.add('', entryFor(client, options)).trimEnd();
  const known = { client, title, file, configuration, nextStep };
  try {
    const { earlier, wanted } = plan(client, file, options);
    return { ...known, status: !wanted ? 'written' : earlier ? 'different' : 'absent' };
  } catch (error) {
    return { ...known, status: 'unreadable', problem: cannotChange(file, error) };
  }
}

function requireNotRunning(client: KnownClient, file: string): void {
  const { title, rewritesFile } = clients[client];
  if (!rewritesFile || !isElectronAppRunning(path.dirname(file))) return;
  throw new DeskhandError(
    'invalid_action',
    `${title} is running, and would erase the entry. Nothing was changed.`,
    {
      hint: 'Quit it from its tray icon, since closing its window does not, and then try again.',
    },
  );
}

export function writeClient(client: KnownClient, options: SetupOptions): { file: string; backup?: string } {
  const file = clients[client].file(options.env ?? process.env);
  let backup: string | undefined;
  try {
    const { bytes, wanted } = plan(client, file, options);
    if (!wanted) return { file };
    requireNotRunning(client, file);
    mkdirSync(path.dirname(file), { recursive: true });
    if (bytes)
      writePrivateFile((backup = `${file}.${new Date().toISOString().replace(/\D/g, '')}.bak`), bytes);
    replaceFile(file, wanted);
    return { file, backup };
  } catch (error) {
    if (backup) rmSync(backup, { force: true });
    if (error instanceof DeskhandError) throw error;
    throw new DeskhandError('invalid_action', cannotChange(file, error), {
      hint: 'It was left as it is. Correct it, or add the entry by hand.',
    });
  }
}
