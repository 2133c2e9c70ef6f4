// Tells a Windows user what works on their machine. It works only windows that it has opened, on files that it has made.
import { mkdtemp, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { withBrowsers } from '../browser/index.ts';
import { DeskhandError, messageOf, type Check } from '../port/index.ts';
import { openWin32Desktop } from '../win32/index.ts';
import { calculatorPart, edgePart, explorerPart, notepadPart, saveAsPart } from './applications.ts';
import { guarded, type Bench, type OpenAgent, type Part } from './bench.ts';
import { machinePart } from './machine-quirks.ts';
import { formPart, quirkPart, twinPart } from './toolkits.ts';

const parts: Record<string, Part> = {
  machine: machinePart,
  notepad: notepadPart,
  'save-as': saveAsPart,
  calculator: calculatorPart,
  explorer: explorerPart,
  edge: edgePart,
  'winforms-quirks': quirkPart('WinForms'),
  'winforms-cases': formPart('WinForms'),
  'winforms-twins': twinPart('WinForms'),
  'wpf-quirks': quirkPart('Wpf'),
  'wpf-cases': formPart('Wpf'),
  'wpf-twins': twinPart('Wpf'),
};

export interface SelfTestOptions {
  /** The names of the parts to run; by default, all. */
  only?: readonly string[];
  missingVariables: readonly string[];
  openAgent: OpenAgent;
  /** Ends it as the person's Escape does. */
  signal: AbortSignal;
  /** Told as each part begins, with all that is known by then. */
  onPart(name: string, checks: readonly Check[]): void;
}

export async function selfTest(options: SelfTestOptions): Promise<Check[]> {
  const { only = Object.keys(parts) } = options;
  const unknown = only.find((name) => !Object.hasOwn(parts, name));
  if (unknown)
    throw new DeskhandError(
      'invalid_request',
      `There is no part "${unknown}". There are ${Object.keys(parts).join(', ')}.`,
    );
  const desktop = await openWin32Desktop();
  const escape = new AbortController();
  const stop = AbortSignal.any([escape.signal, options.signal]);
  desktop.subscribe((event) => {
    if (event.type === 'person' && event.input.type === 'key' && event.input.key === 'escape')
      escape.abort(new DeskhandError('user_interrupted', 'Escape was pressed.'));
  });
  const checks: Check[] = [];
  try {
    for (const [name, part] of Object.entries(parts)) {
      if (!only.includes(name) || stop.aborted) continue;
      options.onPart(name, checks);
      const titles = async () => (await desktop.windows.list(stop).catch(() => [])).map(({ title }) => title);
      const hide = hiding(await titles());
      const found = await runPart(part, guarded(desktop, stop), stop, options);
      checks.push(
        ...found.map((check) => ({ ...check, name: `${name}: ${check.name}`, detail: hide(check.detail) })),
      );
    }
  } finally {
    await desktop.close();
  }
  return stop.aborted
    ? [...checks, { name: 'Ended early', status: 'failed', detail: messageOf(stop.reason) }]
    : checks;
}

/** Takes the titles of the person's windows, and their account's name, out of a text. */
function hiding(titles: string[]): (text: string) => string {
  const long = titles.filter((title) => title.length > 'Notepad'.length);
  return (text) =>
    long
      .reduce((rest, title) => rest.replaceAll(title, '(another window)'), text)
      .replaceAll(homedir(), '%USERPROFILE%');
}

async function runPart(
  part: Part,
  desktop: Bench['desktop'],
  stop: AbortSignal,
  { missingVariables, openAgent }: SelfTestOptions,
): Promise<Check[]> {
  const folder = await mkdtemp(path.join(tmpdir(), 'deskhand-'));
  const endings: (() => unknown)[] = [() => rm(folder, { recursive: true, force: true, maxRetries: 5 })];
  const afterwards = (end: () => unknown) => void endings.push(end);
  async function agent(apps: string[], can: string[]) {
    const home = await mkdtemp(path.join(folder, 'home-'));
    // One driver serves all, so that none takes another's input for the person's.
    const opened = await openAgent(withBrowsers({ ...desktop, close: () => Promise.resolve() }, home), home, {
      apps,
      can,
    });
    afterwards(opened.close);
    return opened;
  }
  try {
    return await part({ desktop, folder, stop, missingVariables, agent, afterwards });
  } catch (error) {
    return [{ name: 'Set-up', status: 'failed', detail: messageOf(error) }];
  } finally {
    for (const end of [() => desktop.input.release(), ...endings.toReversed()])
      await Promise.allSettled([(async () => end())()]);
  }
}
