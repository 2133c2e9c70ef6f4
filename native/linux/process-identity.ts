import { closeSync, openSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { uptime } from 'node:os';
import path from 'node:path';
import type { ProcessIdentity } from '../port/index.ts';
import { packageOf } from './sandboxes.ts';

const INTERPRETER =
  /^(python|pypy|perl|ruby|node|nodejs|electron|java|gjs|gjs-console|wish|tclsh|lua|luajit|mono|mono-sgen|dotnet|php)[\d.]*$/;
const WINE = /^wine(64)?(-preloader)?$/;
/** Interpreters' options whose value is the next argument. */
const TAKES_VALUE = /^(-[WXIr]|-cp|-classpath|--class-path|--module-path|-p|--require|--import|--add-\w+)$/;
const INLINE_CODE = /^(-c|-e|--eval)$/;
/** File and folder names that say nothing of the application. */
const GENERIC = /^(main|__main__|index|app|run|start|cli|dist|build|out|src|lib|bin|resources|electron|\.*)$/;

const statStart = Buffer.alloc(48);

/** What the operator calls a program: its executable's name, or for an interpreter its script's or package's. */
export function appName(executable: string, commandLine: readonly string[], folder = '/'): string {
  const program = path.basename(executable).toLowerCase();
  if (WINE.test(program)) return withoutExe(path.win32.basename(commandLine[0] ?? program).toLowerCase());
  if (!INTERPRETER.test(program)) return withoutExe(program);
  for (let index = 1; index < commandLine.length; index++) {
    const argument = commandLine[index] ?? '';
    if (INLINE_CODE.test(argument)) break;
    if (argument === '-m') return (commandLine[index + 1] ?? program).toLowerCase();
    if (TAKES_VALUE.test(argument)) index++;
    else if (!argument.startsWith('-')) return scriptName(path.resolve(folder, argument)) ?? program;
  }
  return program;
}

function withoutExe(name: string): string {
  return name.replace(/\.exe$/, '');
}

function scriptName(file: string): string | undefined {
  const plain = file.toLowerCase().replace(/\.(pyw?|pl|rb|[cm]?js|jar|asar|tcl|lua|exe|dll|php)$/, '');
  return plain.split('/').findLast((part) => !GENERIC.test(part));
}

function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** Nothing, once the process is gone. */
export function processStatus(pid: number): { name: string; parent: number; started: string } | undefined {
  const stat = orEmpty(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  // The name stands in brackets, and may itself hold brackets and spaces.
  const end = stat.lastIndexOf(')');
  if (end < 0) return undefined;
  const fields = stat.slice(end + 2).split(' ');
  return {
    name: stat.slice(stat.indexOf('(') + 1, end),
    parent: Number(fields[1]),
    started: fields[19] ?? '',
  };
}

/** Its parent, that one's parent, and so on. */
export function ancestorsOf(pid: number): number[] {
  const found: number[] = [];
  for (let parent = processStatus(pid)?.parent; parent; parent = processStatus(parent)?.parent)
    found.push(parent);
  return found;
}

/** Whether its main thread is at work, or waits for a processor or a disk, as opposed to sleeping. */
export function isRunning(pid: number): boolean {
  // Asked in a tight loop, so only the start of the line is read: the id, the name and the state.
  const start = orEmpty(() => {
    const file = openSync(`/proc/${pid}/task/${pid}/stat`, 'r');
    try {
      return statStart.toString('latin1', 0, readSync(file, statStart));
    } finally {
      closeSync(file);
    }
  });
  return /\) [RD][^)]*$/.test(start);
}

/** The kernel counts a process's start in hundredths of a second since it booted. */
export function secondsRunning({ started }: ProcessIdentity): number {
  return started ? uptime() - Number(started) / 100 : Infinity;
}

export function loadsLibrary(pid: number, name: string): boolean {
  return orEmpty(() => readFileSync(`/proc/${pid}/maps`, 'utf8')).includes(`/${name}.so`);
}

export function startedWith(pid: number, variable: string): boolean {
  return `\0${orEmpty(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))}`.includes(`\0${variable}=`);
}

export function loadsQt(pid: number): boolean {
  return ['libQt5Gui', 'libQt6Gui'].some((library) => loadsLibrary(pid, library));
}

export function identify(pid: number): ProcessIdentity {
  const status = pid ? processStatus(pid) : undefined;
  if (!status) return { pid: 0, started: '', executable: '', app: '' };
  const executable = orEmpty(() => readlinkSync(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, '');
  const words = orEmpty(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))
    .split('\0')
    .filter(Boolean);
  // Electron rewrites its command line as one string.
  const commandLine = words.length === 1 && !/\.exe$/i.test(words.join()) ? words.join().split(' ') : words;
  const folder = orEmpty(() => readlinkSync(`/proc/${pid}/cwd`)) || '/';
  const app = appName(executable || (commandLine[0] ?? status.name), commandLine, folder);
  const sandbox = packageOf(pid, executable);
  return { pid, started: status.started, executable, app, ...(sandbox && { package: sandbox }) };
}
