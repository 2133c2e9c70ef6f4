import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { sha256 } from '../base/home.ts';

/** A Unix socket's path has room for little more than this. */
const MAX_SOCKET_PATH = 100;

function addressFor(home: string): string {
  const inHome = path.join(home, 'host.sock');
  if (Buffer.byteLength(inHome) <= MAX_SOCKET_PATH) return inHome;
  // Not TMPDIR where /tmp is there: MCP clients strip it, and both ends must agree.
  const folder = process.platform === 'linux' ? '/tmp' : tmpdir();
  return path.join(folder, `deskhand-${process.getuid?.()}`, `${sha256(home).slice(0, 32)}.sock`);
}

export function realFolder(folder: string): string {
  try {
    return realpathSync(folder);
  } catch {
    return folder;
  }
}

/** Where the host of `home` listens, except on Windows. Only the account that owns it can connect. */
export function socketAddress(home: string): string {
  return addressFor(realFolder(home));
}

/** With the one where a host of version 0.1 listens, which Stop must reach too. */
export function socketAddresses(home: string): string[] {
  return [...new Set([socketAddress(home), addressFor(home)])];
}
