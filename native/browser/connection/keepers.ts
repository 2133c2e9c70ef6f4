import { fork, type ForkOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import path from 'node:path';
import { withoutOpenFiles } from '../../helper/open-files.ts';
import { packageRoot } from '../../helper/package-root.ts';
import { untilAborted, type ProgramCommand } from '../../port/index.ts';
import { Connection, ignore } from './connection.ts';
import {
  linkFile,
  SECRET_BYTES,
  type KeeperLink,
  type KeeperOrder,
  type KeeperReport,
} from './keeper-link.ts';

/** A browser that a policy keeps from being debugged never answers. */
const FIRST_ANSWER_TIMEOUT_MS = 15_000;
const GREETING_TIMEOUT_MS = 5000;

/** Starts a browser under a keeper. Resolves once it can be reached, or has handed its job to a running copy. */
export async function startKept(command: ProgramCommand, folder: string, signal: AbortSignal) {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const keeper = withoutOpenFiles((covers) =>
    fork(path.join(packageRoot, 'dist', 'helpers', 'browser-keeper.js'), {
      env: { ...command.env, ELECTRON_RUN_AS_NODE: '1' },
      cwd: path.parse(folder).root,
      execArgv: ['--max-semi-space-size=2'],
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc', ...covers],
    } as ForkOptions),
  );
  let pid: number | undefined;
  const settled = new Promise<unknown>((resolve, reject) => {
    keeper.on('message', (report: KeeperReport) => {
      if ('pid' in report) pid = report.pid;
      else reject(Object.assign(new Error(), report.failure));
    });
    keeper.on('error', reject).once('disconnect', resolve).once('close', resolve);
    setTimeout(resolve, FIRST_ANSWER_TIMEOUT_MS).unref();
  });
  keeper.send({ command, folder } satisfies KeeperOrder);
  await untilAborted(settled, signal).finally(() => {
    keeper.unref();
    keeper.channel?.unref();
  });
  if (!pid) throw new Error('the process that holds its pipe ended');
  return pid;
}

/** The connection that the nearest keeper among a process's `ancestors` offers, if one does. */
export async function connectKept(ancestors: readonly number[], folder: string) {
  for (const pid of ancestors) {
    const link = await readLink(linkFile(folder, pid)).catch(ignore);
    const socket = link?.version === 1 && (await greet(link));
    if (socket) return { connection: Connection.over(socket), profile: link.profile };
  }
  return undefined;
}

const readLink = async (file: string): Promise<KeeperLink> => JSON.parse(await readFile(file, 'utf8'));

async function greet(link: KeeperLink): Promise<Socket | undefined> {
  const socket = connect(link.address).on('error', ignore);
  try {
    socket.write(Buffer.from(link.hostSecret, 'hex'));
    await once(socket, 'readable', { signal: AbortSignal.timeout(GREETING_TIMEOUT_MS) });
    if (socket.read(SECRET_BYTES)?.toString('hex') === link.keeperSecret) return socket;
  } catch {
    // A keeper that was killed leaves its link behind.
  }
  return void socket.destroy();
}
