import { readdir, readFile, readlink } from 'node:fs/promises';
import { DeskhandError, messageOf, untilAborted, type LoopbackPort, type Processes } from '../port/index.ts';
import { withArguments, type DesktopEntry } from './desktop-entries.ts';
import { withJavaAccessibility } from './java-accessibility.ts';
import { ancestorsOf } from './process-identity.ts';
import { forWorkedProgram, type Showing } from './programs.ts';
import { requireReachable, sessionFor } from './sandboxes.ts';
import { startWatched } from './start-watched.ts';

export function linuxProcesses(
  env: NodeJS.ProcessEnv,
  listEntries: (signal: AbortSignal) => Promise<DesktopEntry[]>,
  showing?: Showing,
): Processes {
  /** What is started is the entry as it was when it was listed, and judged. */
  let listed = new Map<string, DesktopEntry>();
  return {
    async installed(signal) {
      const entries = await listEntries(signal);
      listed = new Map(entries.map((entry) => [entry.installed.id, entry]));
      return entries.map(({ installed }) => installed);
    },

    async launch({ app, id, label, unlisted }, args, signal, start) {
      const entry: Omit<DesktopEntry, 'installed'> | undefined = unlisted
        ? { command: /^[a-z][a-z\d+.-]+:/i.test(id) ? ['xdg-open', id] : [id], folder: '' }
        : (listed.get(id) ?? (await listEntries(signal)).find((other) => other.installed.id === id));
      if (!entry) throw new DeskhandError('not_found', `${label} is not installed.`);
      if (entry.sandbox) requireReachable(entry.sandbox, args, env);
      const [program = '', ...words] = withArguments(entry.command, args);
      // A sandbox has its own files, among which Java's wrapper is not.
      const own = entry.sandbox ? { ...env, ...sessionFor(entry.sandbox, env) } : withJavaAccessibility(env);
      const inherited = Object.entries(forWorkedProgram(own, showing)).filter(
        ([name]) => !name.startsWith('DESKHAND_'),
      );
      try {
        const command = {
          program,
          args: words,
          env: Object.fromEntries(inherited),
          cwd: entry.folder || env.HOME,
        };
        return start ? { pid: await start(command) } : await startWatched(command, app);
      } catch (error) {
        throw new DeskhandError('backend_error', `${label} did not start: ${messageOf(error)}`);
      }
    },

    async ancestors(pid, signal) {
      signal.throwIfAborted();
      return ancestorsOf(pid);
    },

    connectedFrom: (clientPort, serverPort, signal) =>
      untilAborted(holdersOf(clientPort, serverPort), signal),

    listening: (pid, signal) => untilAborted(listeningOn(pid), signal),
  };
}

/** As /proc/net writes them. */
const LISTENING = '0A';
const loopbacks: Record<string, LoopbackPort['host']> = {
  '0100007F': '127.0.0.1',
  '00000000000000000000000001000000': '[::1]',
};

const portOf = (address = '') => parseInt(address.split(':')[1] ?? '', 16);

async function tcpSockets() {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  return tables
    .flatMap((table) => table.split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .map(([, local = '', remote, state, ...rest]) => ({ local, remote, state, link: `socket:[${rest[5]}]` }));
}

async function openFiles(pid: number): Promise<string[]> {
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')));
}

async function holdersOf(clientPort: number, serverPort: number): Promise<number[]> {
  const sockets = (await tcpSockets())
    .filter(({ local, remote }) => portOf(local) === clientPort && portOf(remote) === serverPort)
    .map(({ link }) => link);
  if (!sockets.length) return [];
  const holders: number[] = [];
  for (const pid of (await readdir('/proc')).map(Number).filter(Boolean)) {
    if ((await openFiles(pid)).some((link) => sockets.includes(link))) holders.push(pid);
  }
  return holders;
}

async function listeningOn(pid: number): Promise<LoopbackPort[]> {
  const [sockets, own] = await Promise.all([tcpSockets(), openFiles(pid)]);
  return sockets.flatMap(({ local, state, link }) => {
    const host = loopbacks[local.split(':')[0] ?? ''];
    return host && state === LISTENING && own.includes(link) ? { host, port: portOf(local) } : [];
  });
}
