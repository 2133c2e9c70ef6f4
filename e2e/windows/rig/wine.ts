import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { root } from '../../../build/setup/paths.mjs';
import { cached, wine } from '../../../build/setup/wine.mjs';
import { guids } from '../../../native/win32/api/interface-table.ts';
import { startTethered, type Tethered } from '../../../native/linux/tethered.ts';
import { fixtureArguments, readStateFile, type OrderFormOptions } from '../../conformance/fixture.ts';
import { startTestDesktop } from '../../rig/desktop.ts';
import { programs } from './programs.ts';

export const PROBE = 'test-results/inside-wine/probe.js';

const RUN_MS = 800_000;
const template = path.join(wine.folder, 'prefix');
const settings = {
  WINEDEBUG: process.env.WINEDEBUG ?? '-all',
  WINELOADER: wine.loader,
  WINESERVER: wine.server,
  WINEDLLOVERRIDES: 'mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d',
};

const runtimeClasses = [
  'Globalization.Language',
  'Graphics.Capture.Direct3D11CaptureFramePool',
  'Graphics.Capture.GraphicsCaptureItem',
  'Graphics.Imaging.SoftwareBitmap',
  'Media.Ocr.OcrEngine',
  'Security.Cryptography.CryptographicBuffer',
];

/** A file of this machine, as programs under Wine name it. */
export const windowsPath = (file: string): string => `Z:${file.replaceAll('/', '\\')}`;

/** Whatever a first program starts would hold its pipes for good, so these get none. */
async function runDetached(env: NodeJS.ProcessEnv, program: string, ...args: string[]): Promise<void> {
  const [code] = await once(spawn(program, args, { env, stdio: 'ignore', timeout: RUN_MS }), 'exit');
  if (code !== 0) throw new Error(`${path.basename(program)} ${args.join(' ')} ended with ${code}.`);
}

/** Without a name, it sets the key's default value. */
function setRegistry(env: NodeJS.ProcessEnv, key: string, data: string, name?: string): Promise<void> {
  return runDetached(
    env,
    wine.loader,
    'reg',
    'add',
    key,
    '/f',
    ...(name ? ['/v', name] : ['/ve']),
    '/d',
    data,
  );
}

export function createPrefix(): Promise<void> {
  return cached(template, async () => {
    const env = { PATH: process.env.PATH, HOME: template, WINEPREFIX: template, ...settings };
    await runDetached(env, wine.loader, 'wineboot', '--init');
    await runDetached(env, wine.server, '--wait');
  });
}

/** Hard links make a prefix in no time. Only the registry is written in place. */
async function copyPrefix(): Promise<string> {
  const prefix = await mkdtemp(`${template}-in-use-`);
  await promisify(execFile)('cp', ['-al', `${template}/.`, prefix]);
  for (const file of (await readdir(template)).filter((name) => name.endsWith('.reg'))) {
    await rm(path.join(prefix, file));
    await copyFile(path.join(template, file), path.join(prefix, file));
  }
  return prefix;
}

/** Puts the double in place of Direct3D, and has it serve the Windows Runtime's classes. */
async function installRuntimeDouble(env: Record<string, string>): Promise<void> {
  const library = path.join(env.WINEPREFIX, 'drive_c/windows/system32/d3d11.dll');
  await rm(library, { force: true });
  await copyFile(programs.runtimeDouble, library);
  env.WINEDLLOVERRIDES += ';d3d11=n';
  for (const name of runtimeClasses) {
    const key = `HKLM\\Software\\Microsoft\\WindowsRuntime\\ActivatableClassId\\Windows.${name}`;
    await setRegistry(env, key, 'C:\\windows\\system32\\d3d11.dll', 'DllPath');
  }
}

async function installPowerShellDouble(env: Record<string, string>): Promise<void> {
  const program = path.join(env.WINEPREFIX, 'drive_c/windows/system32/WindowsPowerShell/v1.0/powershell.exe');
  await rm(program, { force: true });
  await copyFile(programs.standIns, program);
  env.WINEDLLOVERRIDES += ';powershell.exe=n';
  Object.assign(env, {
    STAND_IN_ORDER: windowsPath(programs.orderForm),
    STAND_IN_TWIN: windowsPath(programs.twin),
  });
}

/** One of the stand-ins in programs/, or Wine itself. */
type Provider = 'double' | 'wine';

export type Wine = Awaited<ReturnType<typeof startWine>>;

/** A fresh Windows on a private display. It says who serves UI Automation, capture and OCR, and PowerShell. */
export async function startWine({
  uia,
  runtime,
  powerShell,
}: {
  uia: Provider;
  runtime?: Provider;
  powerShell?: Provider;
}) {
  const [display, prefix] = await Promise.all([startTestDesktop(), copyPrefix()]);
  const reports = path.join(display.home, 'uia-reports');
  await mkdir(reports);
  const env: Record<string, string> = {
    ...display.env,
    ...settings,
    WINEPREFIX: prefix,
    DOUBLE_REPORTS: windowsPath(reports),
    NODE_PATH: windowsPath(wine.nativePackages),
    NODE_OPTIONS: `--require ${JSON.stringify(windowsPath(path.join(root, 'e2e/windows/rig/koffi-under-wine.cjs')))}`,
  };
  const server = startTethered(wine.server, ['--foreground', '--persistent'], env);
  const started: Tethered[] = [];
  await runDetached(env, wine.loader, 'wineboot');
  if (runtime === 'double') await installRuntimeDouble(env);
  if (powerShell === 'double') await installPowerShellDouble(env);
  if (uia === 'double') {
    const key = `HKCR\\CLSID\\{${guids.CLSID_CUIAutomation8}}\\InprocServer32`;
    await setRegistry(env, key, windowsPath(programs.uiaDouble));
  }

  /** Starts a Windows program. It is ended at `close`. */
  function start(program: string, ...args: string[]): Tethered {
    const running = startTethered(wine.loader, [program, ...args], env);
    started.push(running);
    return running;
  }

  /** What runs a script on node.exe with working standard streams, for `spawn` or an MCP transport. */
  function node(script: string, args: string[] = [], more: Record<string, string> = {}) {
    return {
      command: wine.loader,
      args: [programs.withPipes, windowsPath(wine.node), windowsPath(path.resolve(root, script)), ...args],
      env: { ...env, ...more },
    };
  }

  /** Runs a script on node.exe to its end. It prints to files, as whatever it launches would keep pipes open. */
  async function runNode(...what: Parameters<typeof node>) {
    const { command, args, env } = node(...what);
    const folder = await mkdtemp(path.join(display.home, 'output-'));
    const files = ['stdout', 'stderr'].map((name) => path.join(folder, name));
    const descriptors = files.map((file) => openSync(file, 'w'));
    const child = spawn(command, args, { env, stdio: ['ignore', ...descriptors], timeout: RUN_MS });
    descriptors.forEach((descriptor) => closeSync(descriptor));
    const [code] = await once(child, 'exit');
    const [stdout, stderr] = await Promise.all(files.map((file) => readFile(file, 'utf8')));
    return { code, stdout, stderr };
  }

  let forms = 0;
  return {
    /** The X side: `person`, `run` and `home`. */
    display,
    env,
    start,
    node,
    runNode,
    /** Runs a Windows program to its end. */
    run: (program: string, ...args: string[]) => runDetached(env, wine.loader, program, ...args),
    /** As the person does in Windows' settings. */
    async setAccountVariables(variables: Record<string, string>) {
      for (const [name, value] of Object.entries(variables))
        await setRegistry(env, 'HKCU\\Environment', value, name);
    },
    /** Runs one of the probes in inside/probe.ts, and gives its answer. */
    async probe(...args: string[]) {
      const { code, stdout, stderr } = await runNode(PROBE, args);
      if (code !== 0) throw new Error(`The probe ${args[0]} ended with ${code}. ${stderr}`);
      return JSON.parse(stdout);
    },
    async openOrderForm(options?: OrderFormOptions) {
      const file = path.join(display.home, `order-form-${++forms}.json`);
      const { child, end } = start(programs.orderForm, ...fixtureArguments(windowsPath(file), options));
      const state = () => readStateFile(file);
      await expect.poll(state).toBeDefined();
      return { state, close: end, process: child };
    },
    /** The Unix ids of this prefix's processes whose command line holds `part`. */
    async processIds(part: string): Promise<number[]> {
      const read = (pid: string, file: string) => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
      const ids: number[] = [];
      for (const pid of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
        if (
          (await read(pid, 'cmdline')).includes(part) &&
          (await read(pid, 'environ')).includes(`WINEPREFIX=${prefix}\0`)
        )
          ids.push(Number(pid));
      }
      return ids;
    },
    /** What the double counted in each process that has ended since the last call. */
    async doubleReports(): Promise<Record<'live' | 'calls' | 'rows' | 'events' | 'unexpected', number>[]> {
      const files = (await readdir(reports)).map((name) => path.join(reports, name));
      const counts = await Promise.all(files.map(async (file) => JSON.parse(await readFile(file, 'utf8'))));
      await Promise.all(files.map((file) => rm(file)));
      return counts;
    },
    async close(): Promise<void> {
      await Promise.all(started.map((running) => running.end()));
      await runDetached(env, wine.server, '--kill');
      await server.end();
      await display.close();
      await rm(prefix, { recursive: true, force: true });
    },
  };
}
