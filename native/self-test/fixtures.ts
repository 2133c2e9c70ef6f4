// The WinForms and WPF programs, which Windows' own PowerShell compiles from assets/self-test/.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Harness } from '../conformance/harness.ts';
import { Absent } from '../conformance/trials.ts';
import { until } from '../conformance/until.ts';
import { packageRoot } from '../helper/package-root.ts';
import type { OrderFormState } from '../port/order-form-spec.ts';
import type { Bench } from './bench.ts';

export const toolkits = {
  WinForms: ['System.Windows.Forms', 'System.Drawing'],
  Wpf: ['PresentationFramework', 'PresentationCore', 'WindowsBase', 'System.Xaml'],
};

export type Toolkit = keyof typeof toolkits;

/** Paths go in as variables, which need no quoting, and a command needs no execution policy. */
const COMPILE = `$ErrorActionPreference = 'Stop'
  $loaded = $env:FIXTURE_USES -split ',' | ForEach-Object { [Reflection.Assembly]::LoadWithPartialName($_).Location }
  Add-Type -LiteralPath ($env:FIXTURE_SOURCES -split '\\|') -ReferencedAssemblies ($loaded + 'System.Core') -OutputType WindowsApplication -OutputAssembly $env:FIXTURE_OUTPUT`;

/** A program of its own, since a window of PowerShell's counts as a terminal. Gives its path. */
export async function compile(
  { folder }: Bench,
  toolkit: Toolkit,
  kind: 'Order' | 'Twin',
  signal: AbortSignal,
) {
  const powerShell = path.join(
    process.env.SystemRoot ?? '',
    'System32/WindowsPowerShell/v1.0/powershell.exe',
  );
  if (!existsSync(powerShell)) throw new Absent('Windows PowerShell is not installed.');
  // PowerShell cannot look into the packaged application's archive.
  const sources = await Promise.all(
    ['Shared.cs', `${toolkit}${kind}.cs`].map(async (name) => {
      await writeFile(
        path.join(folder, name),
        await readFile(path.join(packageRoot, 'assets', 'self-test', name)),
      );
      return path.join(folder, name);
    }),
  );
  const program = path.join(folder, `${toolkit}-${kind}.exe`.toLowerCase());
  const env = {
    ...process.env,
    // PowerShell 7's modules do not load in Windows PowerShell.
    PSModulePath: undefined,
    FIXTURE_USES: toolkits[toolkit].join(),
    FIXTURE_SOURCES: sources.join('|'),
    FIXTURE_OUTPUT: program,
  };
  const args = ['-NoProfile', '-NonInteractive', '-Command', COMPILE.replaceAll('\n', ';')];
  await promisify(execFile)(powerShell, args, { env, signal, windowsHide: true }).catch(
    (error: { stderr?: string; message: string }) => {
      throw new Error(`PowerShell could not compile it. ${error.stderr || error.message}`);
    },
  );
  if (!existsSync(program)) throw new Absent('PowerShell here compiles nothing.');
  return program;
}

export async function start(bench: Bench, program: string, args: string[] = []) {
  bench.stop.throwIfAborted();
  const child = spawn(program, args);
  const exited = once(child, 'exit').catch(() => undefined);
  const close = async () => void (child.kill(), await exited);
  bench.afterwards(close);
  await once(child, 'spawn');
  return { child, close };
}

let forms = 0;

export function orderForms(bench: Bench, program: () => string): Harness {
  return {
    desktop: bench.desktop,
    async open({ title, rows = 200 }) {
      const file = path.join(bench.folder, `form-${++forms}.json`);
      const { close } = await start(bench, program(), [
        '--state',
        file,
        '--title',
        title,
        '--rows',
        String(rows),
      ]);
      const state = () =>
        until(
          "the form's state",
          bench.stop,
          async () => JSON.parse(await readFile(file, 'utf8')) as OrderFormState,
        );
      await state();
      return { state, close };
    },
    close: () => Promise.resolve(),
  };
}
