import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import path from 'node:path';
import { realFolder, socketAddresses } from './address.ts';

interface HostProcess {
  pid: number;
  suspended: boolean;
  /** It has locked a home, if perhaps one that has since been replaced. Version 0.1 does not. */
  holdsLock: boolean;
}

/** Processes end while they are looked at, and other accounts' cannot be. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** On Linux, the process that listens for `home`, of whatever version, even if its socket's file has been deleted. */
export function findHostProcess(home: string): HostProcess | undefined {
  const [addresses, real] = [socketAddresses(home), realFolder(home)];
  const isOurs = (address: string) =>
    addresses.includes(address) ||
    (path.basename(address) === 'host.sock' && realFolder(path.dirname(address)) === real);
  const table = attempt(() => readFileSync('/proc/net/unix', 'utf8')) ?? '';
  const sockets = [...table.matchAll(/^\S+ \S+ \S+ 00010000 \S+ \S+ +(\d+) (\/.*)$/gm)]
    .filter(([, , address = '']) => isOurs(address))
    .map(([, inode]) => `socket:[${inode}]`);
  if (!sockets.length) return undefined;
  const mounts = (pid: string) => attempt(() => readlinkSync(`/proc/${pid}/ns/mnt`));
  const listens = (pid: string) =>
    attempt(() => readdirSync(`/proc/${pid}/fd`))?.some((descriptor) =>
      sockets.includes(attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)) ?? ''),
    );
  // In a container, the same path is another folder.
  const pid = readdirSync('/proc').find(
    (name) => /^\d+$/.test(name) && mounts(name) === mounts('self') && listens(name),
  );
  if (!pid) return undefined;
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, 'utf8')) ?? '';
  const holdsLock = !!attempt(() => readdirSync(`/proc/${pid}/fd`))?.some((descriptor) =>
    attempt(
      () =>
        statSync(`/proc/${pid}/fd/${descriptor}`).isDirectory() &&
        /^lock:.*FLOCK/m.test(readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8')),
    ),
  );
  return { pid: Number(pid), holdsLock, suspended: /^State:\s+[Tt]/m.test(status) };
}
