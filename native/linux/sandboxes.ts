// Flatpaks and snaps: applications that are started through a launcher, and run in a sandbox.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { DeskhandError, nameInId } from '../port/index.ts';

export interface Sandbox {
  kind: 'flatpak' | 'snap';
  /** A Flatpak's id, or a snap's name. */
  id: string;
  /** What it can be called, best first. */
  names: [string, ...string[]];
}

/** Commands that say nothing of the application. */
const GENERIC =
  /^(sh|bash|env|python[\d.]*|java|node|electron|start|run|launch|launcher|wrapper|main|app|apprun)$/;
const FLATPAK_VALUE_OPTIONS = /^--(arch|branch|command|commit|cwd|env|filesystem|runtime|runtime-version)$/;

/** `words` start with the program, whose links lead to `executable`. */
export function sandboxOf(executable: string, words: readonly string[]): Sandbox | undefined {
  const [launcher, called] = [path.basename(executable), path.basename(words[0] ?? '')];
  const afterRun = words.includes('run') ? words.slice(words.indexOf('run') + 1) : [];
  if (launcher === 'flatpak') return flatpakOf(afterRun);
  if (launcher !== 'snap') return undefined;
  // "libreoffice.writer" is an application of a snap, and "firefox_work" a second copy of one.
  const name = called === 'snap' ? afterRun.find((word) => !word.startsWith('-')) : called;
  const [id = '', part] = name?.toLowerCase().split('.') ?? [];
  const plain = id.replace(/_.*/, '');
  return id ? { kind: 'snap', id, names: part ? [`${id}.${part}`, plain] : [plain, id] } : undefined;
}

function flatpakOf(words: readonly string[]): Sandbox | undefined {
  const at = words.findIndex(
    (word, index) => !word.startsWith('-') && !FLATPAK_VALUE_OPTIONS.test(words[index - 1] ?? ''),
  );
  // A reference may be written "app/ID/ARCH/BRANCH" or "ID//BRANCH".
  const id = words[at]?.replace(/^app\//, '').split('/')[0];
  if (!id) return undefined;
  const options = words.slice(0, at).join('\0');
  const command = path.basename(/(?:^|\0)--command[=\0]([^\0]+)/.exec(options)?.[1] ?? '').toLowerCase();
  const program = nameInId(command) ?? command.replace(/\.(sh|py)$/, '');
  const byId = nameInId(id) ?? id.toLowerCase();
  return {
    kind: 'flatpak',
    id,
    names: [program && !GENERIC.test(program) ? program : byId, byId, id.toLowerCase()],
  };
}

function flatpakInfo(pid: number, key: string): string | undefined {
  try {
    return new RegExp(`^${key}=(.+)$`, 'm').exec(
      readFileSync(`/proc/${pid}/root/.flatpak-info`, 'utf8'),
    )?.[1];
  } catch {
    return undefined;
  }
}

/** The Flatpak or snap that a process runs in. */
export function packageOf(pid: number, executable: string): string | undefined {
  return /^(?:\/var\/lib\/snapd)?\/snap\/([^/]+)\//.exec(executable)?.[1] ?? flatpakInfo(pid, 'name');
}

/** The same for a Flatpak's processes and for the proxy through which they reach a bus. */
export function flatpakInstanceOf(pid: number): string | undefined {
  return flatpakInfo(pid, 'instance-id');
}

/** Where the application may keep files, whatever else its sandbox closes to it. */
export function ownFolderOf({ kind, id }: Sandbox, env: NodeJS.ProcessEnv): string {
  const home = env.HOME ?? homedir();
  return kind === 'snap' ? path.join(home, 'snap', id, 'common') : path.join(home, '.var', 'app', id);
}

export const SNAP_FOLDER_CURE =
  'To give snaps the files of a session, set DESKHAND_HOME to a folder of your home that is not hidden, such as ~/Deskhand.';

/** A snap would start, and then fail to open a file under a hidden folder of the home. */
export function requireReachable(sandbox: Sandbox, args: readonly string[], env: NodeJS.ProcessEnv): void {
  const hidden = args.find((argument) => argument.startsWith(path.join(env.HOME ?? homedir(), '/') + '.'));
  if (sandbox.kind !== 'snap' || !hidden || isClassic(sandbox.id)) return;
  throw new DeskhandError(
    'target_unavailable',
    `${sandbox.id} is a snap, and cannot open ${JSON.stringify(hidden)}, which is in a hidden folder.`,
    { hint: SNAP_FOLDER_CURE },
  );
}

function isClassic(snap: string): boolean {
  const file = `/snap/${snap}/current/meta/snap.yaml`;
  return existsSync(file) && /^confinement: *classic/m.test(readFileSync(file, 'utf8'));
}

/** What a virtual desktop keeps of the session that it was started from. */
export function outerSession({ DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, ...env }: NodeJS.ProcessEnv) {
  const folder = env.DESKHAND_OUTER_RUNTIME_DIR ?? XDG_RUNTIME_DIR ?? `/run/user/${process.getuid?.()}`;
  return {
    DESKHAND_OUTER_RUNTIME_DIR: folder,
    DESKHAND_OUTER_BUS: env.DESKHAND_OUTER_BUS ?? DBUS_SESSION_BUS_ADDRESS ?? `unix:path=${folder}/bus`,
  };
}

/** A snap starts only if it can ask systemd for a scope, and a virtual desktop's own bus does not lead there. */
export function sessionFor(sandbox: Sandbox | undefined, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (sandbox?.kind !== 'snap' || !env.DESKHAND_OUTER_BUS) return {};
  return {
    DBUS_SESSION_BUS_ADDRESS: env.DESKHAND_OUTER_BUS,
    XDG_RUNTIME_DIR: env.DESKHAND_OUTER_RUNTIME_DIR,
    AT_SPI_BUS_ADDRESS: env.DESKHAND_ACCESSIBILITY_BUS,
  };
}
