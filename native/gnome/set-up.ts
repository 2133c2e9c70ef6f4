// Installs and removes the Shell extension, and says how it stands.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { askSessionBus } from '../atspi/objects/bus.ts';
import { packageRoot } from '../helper/package-root.ts';
import {
  DeskhandError,
  messageOf,
  untilAborted,
  type Check,
  type ExtensionStatus,
  type ShellExtension,
} from '../port/index.ts';
import { extensionFolder } from './extension-folder.ts';
import { IN_USE_FILE, KEY_FILE, UUID } from './protocol.ts';
import type { ShellLink } from './shell-link.ts';

const [OLDEST, FIRST_WITH_MODULES, NEWEST] = [43, 45, 51];
const TESTED = [43, 48];
const SHELL = { destination: 'org.gnome.Shell', path: '/org/gnome/Shell' };
const INSTALL = 'on the console’s Connect page, or with "deskhand doctor --install-extension"';
const OWN_DESKTOP = 'Give each agent a desktop of its own, on the Connect page.';

export async function shellVersion(env: NodeJS.ProcessEnv): Promise<string> {
  const property = { interface: 'org.freedesktop.DBus.Properties', member: 'Get', signature: 'ss' };
  return askSessionBus<string>(env, {
    ...SHELL,
    ...property,
    body: ['org.gnome.Shell', 'ShellVersion'],
  }).catch((error: unknown) => {
    throw new DeskhandError('desktop_unavailable', `GNOME Shell does not answer: ${messageOf(error)}`, {
      hint: 'Start Deskhand inside the desktop session.',
    });
  });
}

const codeFor = (major: number) =>
  readFile(
    path.join(packageRoot, 'dist', 'gnome', `${major < FIRST_WITH_MODULES ? OLDEST : FIRST_WITH_MODULES}.js`),
    'utf8',
  );

async function gsettings(
  env: NodeJS.ProcessEnv,
  verb: string,
  key: string,
  ...value: string[]
): Promise<string> {
  return (
    await promisify(execFile)('gsettings', [verb, 'org.gnome.shell', key, ...value], { env })
  ).stdout.trim();
}

/** The Shell's own command refuses an extension that it did not find at login. Other entries stay as they are written. */
async function setListed(env: NodeJS.ProcessEnv, key: string, isListed: boolean): Promise<void> {
  const entries = (await gsettings(env, 'get', key)).match(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g) ?? [];
  const others = entries.filter((entry) => entry !== `'${UUID}'`);
  if (isListed === others.length < entries.length) return;
  await gsettings(env, 'set', key, `[${[...others, ...(isListed ? [`'${UUID}'`] : [])].join(', ')}]`);
}

/** It names this one version, so after an upgrade of GNOME it does not load until the person has agreed again. */
export async function installExtension(env: NodeJS.ProcessEnv, major: number): Promise<void> {
  if (!(major >= OLDEST && major <= NEWEST))
    throw new DeskhandError('unsupported', `The extension is for GNOME ${OLDEST} to ${NEWEST}.`, {
      hint: OWN_DESKTOP,
    });
  const folder = extensionFolder(env);
  const description =
    'Lets Deskhand see and work the applications that you grant to an agent, and hear your Stop key.';
  const metadata = { uuid: UUID, name: 'Deskhand', description, 'shell-version': [String(major)] };
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(path.join(folder, 'extension.js'), await codeFor(major));
  await writeFile(path.join(folder, 'metadata.json'), `${JSON.stringify(metadata, null, 2)}\n`);
  await writeFile(path.join(folder, KEY_FILE), randomBytes(32).toString('hex'), { mode: 0o600 });
  await rm(path.join(folder, IN_USE_FILE), { force: true });
  await setListed(env, 'disabled-extensions', false);
  await setListed(env, 'enabled-extensions', true);
}

export function shellExtension(env: NodeJS.ProcessEnv, link: ShellLink): ShellExtension {
  const folder = extensionFolder(env);

  async function standing(major: number): Promise<Pick<ExtensionStatus, 'state' | 'detail' | 'fix'>> {
    if (!(major >= OLDEST && major <= NEWEST))
      return {
        state: 'unsupported',
        detail: `Deskhand’s extension is for GNOME ${OLDEST} to ${NEWEST}.`,
        fix: OWN_DESKTOP,
      };
    const read = (file: string) => readFile(path.join(folder, file), 'utf8').catch(() => '');
    const code = await read('extension.js');
    if (!code)
      return {
        state: 'absent',
        detail: 'Deskhand needs its Shell extension to see windows and to hear the Stop key.',
        fix: `Install it ${INSTALL}.`,
      };
    const problem = await link.connected().then(() => link.deafness, messageOf);
    const isCurrent = code === (await codeFor(major)) && (await read('metadata.json')).includes(`"${major}"`);
    if (!isCurrent)
      return {
        state: 'outdated',
        detail: 'The extension was installed for another version of Deskhand or of GNOME.',
        fix: `Install it again ${INSTALL}.`,
      };
    if (!problem) return { state: 'running', detail: 'The extension runs, and has passed its own test.' };
    if (link.deafness) return { state: 'failed', detail: `${problem} So nothing is sent.`, fix: OWN_DESKTOP };
    const off = (detail: string, fix: string) => ({ state: 'off' as const, detail, fix });
    if (existsSync(path.join(folder, IN_USE_FILE)) && /unexpectedly/.test(problem))
      return off(problem, `To try it once more, install it again ${INSTALL}.`);
    if ((await gsettings(env, 'get', 'disable-user-extensions')) === 'true')
      return off(
        'All extensions are switched off.',
        'Switch them on in GNOME’s Extensions application, or run "gsettings reset org.gnome.shell disable-user-extensions".',
      );
    if (!(await gsettings(env, 'get', 'enabled-extensions')).includes(UUID))
      return off('The extension is switched off.', `Install it again ${INSTALL}.`);
    const asked = {
      ...SHELL,
      interface: 'org.gnome.Shell.Extensions',
      member: 'GetExtensionInfo',
      signature: 's',
      body: [UUID],
    };
    const known = await askSessionBus<{ uuid?: string; error?: string }>(env, asked);
    if (known.error)
      return {
        state: 'failed',
        detail: `GNOME Shell could not start the extension: ${known.error}`,
        fix: OWN_DESKTOP,
      };
    if (!known.uuid || /another version/.test(problem))
      return {
        state: 'needs_login',
        detail: 'The extension is installed, and GNOME Shell loads it at the next login.',
        fix: 'Log out, and log in again.',
      };
    return { state: 'failed', detail: problem, fix: 'If the screen is not locked, log out and in again.' };
  }

  async function status(): Promise<ExtensionStatus> {
    const version = await shellVersion(env);
    const major = parseInt(version);
    const caution = TESTED.includes(major)
      ? undefined
      : `The extension has been run only on GNOME ${TESTED.join(' and ')}, and a fault in it can end your session. Save your work first. It tests itself each time that Deskhand connects, and stays off after a crash.`;
    return { version, caution, ...(await standing(major)) };
  }

  return {
    status: (signal) => untilAborted(status(), signal),
    install: async () => installExtension(env, parseInt(await shellVersion(env))),
    async remove() {
      await setListed(env, 'enabled-extensions', false);
      await rm(folder, { recursive: true, force: true });
    },
  };
}

export function extensionCheck({ version, state, detail, fix, caution }: ExtensionStatus): Check {
  const name = `GNOME ${version} on Wayland`;
  if (state !== 'running') return { name, status: 'failed', detail, fix };
  return caution
    ? { name, status: 'warning', detail: `${detail} ${caution}` }
    : { name, status: 'ok', detail };
}
