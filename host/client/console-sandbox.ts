import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { packageRoot } from '../../native/helper/package-root.ts';
import { isPackaged, ownAppImage } from './launcher.ts';

export interface SandboxProblem {
  cause: string;
  cure: string;
}

/** The console ends at once when it is given this. By then Chromium has built its sandbox, or given up. */
export const CHECK_SANDBOX = '--check-sandbox';
const CHECK_TIMEOUT_MS = 10_000;

/** What starts the console, or `undefined` if Electron is not on this machine and is not to be fetched. */
export async function electronCommand(fetch: boolean): Promise<string[] | undefined> {
  if (isPackaged) return [process.execPath];
  if (process.versions.electron) return [process.execPath, packageRoot];
  const setUp = pathToFileURL(path.join(packageRoot, 'build', 'setup', 'electron.mjs')).href;
  const runtime = (await import(setUp)) as Record<
    'ensureElectron' | 'findElectron',
    () => string | undefined
  >;
  const program = fetch ? runtime.ensureElectron() : runtime.findElectron();
  return program === undefined ? undefined : [program, packageRoot];
}

/** Nothing that is inherited may run the console as Node, or without its sandbox. */
export function consoleEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE: _asNode, ELECTRON_DISABLE_SANDBOX: _unsandboxed, ...rest } = env;
  return rest;
}

/** Why Chromium can build no sandbox for this account, if that is so. */
export async function sandboxProblem(): Promise<SandboxProblem | undefined> {
  if (process.platform !== 'linux' || process.getuid?.() === 0) return undefined;
  const fails = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, {
      env: consoleEnvironment(process.env),
      timeout: CHECK_TIMEOUT_MS,
    }).then(
      () => undefined,
      (error: { stderr?: string }) => error.stderr ?? '',
    );
  const refusal = await fails('unshare', '--user', '--map-root-user', 'true');
  if (refusal === undefined) return undefined;
  // An AppArmor profile or a set-uid helper may still let this one program.
  const [program, ...args] = (await electronCommand(false)) ?? [];
  const complaint = program && (await fails(program, ...args, '--ozone-platform=headless', CHECK_SANDBOX));
  const lacksSandbox = program ? /sandbox|namespace/i.test(complaint ?? '') : !!refusal;
  return lacksSandbox ? explainSandbox(kernelSetting, ownAppImage() ? undefined : program) : undefined;
}

function kernelSetting(name: string): string | undefined {
  const file = path.join('/proc/sys', ...name.split('.'));
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

/** `program` is the console's executable, if it has a lasting path. */
export function explainSandbox(
  setting: (name: string) => string | undefined,
  program?: string,
): SandboxProblem {
  const because = (why: string) =>
    `This account may not make user namespaces, which Chromium's sandbox needs: ${why}.`;
  const forShell = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;
  if (setting('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    const profile = `abi <abi/4.0>, profile deskhand-console "${program}" flags=(unconfined) { userns, }`;
    const file = '/etc/apparmor.d/deskhand-console';
    const allow = `, or allow this one program with: echo ${forShell(profile)} | sudo tee ${file} && sudo apparmor_parser -r ${file}`;
    return {
      cause: because('AppArmor restricts them'),
      cure: `Install Deskhand's deb package${program ? allow : '.'}`,
    };
  }
  for (const [name, value] of [
    ['kernel.unprivileged_userns_clone', 1],
    ['user.max_user_namespaces', 10_000],
  ] as const) {
    if (setting(name) === '0')
      return { cause: because(`${name} is 0`), cure: `Allow them with: sudo sysctl ${name}=${value}` };
  }
  return {
    cause: because('a container or a security policy forbids them'),
    cure: 'Start Deskhand outside that container, or ask the administrator to allow user namespaces.',
  };
}
