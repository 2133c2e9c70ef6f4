import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { centre, DeskhandError, flatten, hasCode, sameRect } from '../port/index.ts';
import type { Check, DesktopEvent, InputEvent, View, WindowInfo, WindowOperation } from '../port/index.ts';
import { waitFor } from './wait-for.ts';
import { openWin32Desktop, type Win32Desktop } from './index.ts';
import { plainLines } from './text.ts';

const STEP_MS = 45_000;
const SETTLE_MS = 10_000;
const ALL = { start: 0, count: 10_000 };

/** Resolves with what was seen. `optional` marks what the driver can do without. */
type Step = [name: string, run: (signal: AbortSignal) => Promise<string>, need?: 'essential' | 'optional'];

async function until<T>(
  what: string,
  signal: AbortSignal,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  const found = await waitFor(SETTLE_MS, signal, async () => (await look()) || undefined);
  if (found === undefined) throw new DeskhandError('timeout', `Waited in vain for ${what}.`);
  return found;
}

/** One Notepad on one temporary file. It reads no other window's controls, and reports no other's title. */
class NotepadTrial {
  readonly #desktop: Win32Desktop;
  readonly #file: string;
  readonly #events: DesktopEvent[] = [];
  #handle = 0;
  #editor = '';
  #expected = '';

  constructor(desktop: Win32Desktop, file: string) {
    this.#desktop = desktop;
    this.#file = file;
    desktop.subscribe((event) => this.#events.push(event));
  }

  steps(): Step[] {
    const { driver } = this.#desktop;
    return [
      ['Launch', (signal) => this.#launch(signal), 'essential'],
      [
        'Activate',
        (signal) => this.#operate({ type: 'activate' }, ({ active }) => active, signal),
        'essential',
      ],
      ['Move and resize', (signal) => this.#place(signal)],
      ['Tree', (signal) => this.#readTrees(signal), 'essential'],
      ['Set text', (signal) => this.#setText(signal)],
      ['Click, focus and hit test', (signal) => this.#click(signal), 'essential'],
      [
        'Unicode keys',
        (signal) =>
          this.#append(' Grüße 日本語 🎉\n', signal, (text) => this.#send([{ type: 'text', text }], signal)),
      ],
      [
        'Insert text',
        (signal) =>
          this.#append('inserted ', signal, async (text) =>
            driver.perform(await this.#window(signal), this.#editor, { type: 'insertText', text }, signal),
          ),
        'optional',
      ],
      [
        'Posted keys',
        (signal) =>
          this.#append('posted ', signal, async (text) =>
            driver.post(await this.#window(signal), [{ type: 'text', text }], signal),
          ),
        'optional',
      ],
      ['Paste', (signal) => this.#paste(signal)],
      ['Capture', (signal) => this.#capture(undefined, signal)],
      ...['printwindow', 'wgc', 'screen-region'].map((method): Step => [
        `Capture by ${method}`,
        (signal) => this.#capture(method, signal),
        'optional',
      ]),
      ['Windows OCR', (signal) => this.#recognize(signal), 'optional'],
      ['Save by menu', (signal) => this.#saveByMenu(signal), 'optional'],
      ['Save by keys', (signal) => this.#saveByKeys(signal)],
      ['Dialog', (signal) => this.#dialog(signal)],
      [
        'Minimise',
        (signal) => this.#operate({ type: 'minimize' }, ({ state }) => state === 'minimized', signal),
      ],
      ['Restore', (signal) => this.#operate({ type: 'activate' }, ({ state }) => state === 'normal', signal)],
      ['Events', async () => this.#countEvents()],
      ['Close', (signal) => this.#close(signal)],
    ];
  }

  async #listed(signal: AbortSignal): Promise<WindowInfo | undefined> {
    return (await this.#desktop.windows.list(signal)).find(({ handle }) => handle === this.#handle);
  }

  async #window(signal: AbortSignal): Promise<WindowInfo> {
    const window = await this.#listed(signal);
    if (!window) throw new DeskhandError('missing_window', 'Notepad has closed.');
    return window;
  }

  async #launch(signal: AbortSignal): Promise<string> {
    const { processes, windows } = this.#desktop;
    const notepads = async () =>
      (await windows.list(signal)).filter(({ process }) => process.app === 'notepad');
    // A Notepad with tabs would put the file among the person's own.
    if ((await notepads()).length)
      throw new DeskhandError('invalid_request', 'Notepad is open.', {
        hint: 'Close it, then run this again.',
      });
    const installed = await processes.installed(signal);
    const app = installed.find((other) => other.app === 'notepad');
    if (!app) throw new DeskhandError('not_found', `Notepad is not among ${installed.length} applications.`);
    await processes.launch(app, [this.#file], signal);
    const { handle, className, process } = await until('its window', signal, async () =>
      (await notepads()).find(({ title }) => title.includes(path.parse(this.#file).name)),
    );
    this.#handle = handle;
    return `${installed.length} applications listed; window class ${className}, from ${process.executable}`;
  }

  async #operate(
    operation: WindowOperation,
    isDone: (window: WindowInfo) => boolean,
    signal: AbortSignal,
  ): Promise<string> {
    await this.#desktop.windows.operate(this.#handle, operation, signal);
    await until('the window to change', signal, async () => isDone(await this.#window(signal)));
    return 'read back';
  }

  async #place(signal: AbortSignal): Promise<string> {
    const [monitor] = await this.#desktop.windows.monitors(signal);
    if (!monitor) throw new DeskhandError('desktop_unavailable', 'There is no monitor.');
    const { x, y, width, height } = monitor.bounds;
    const bounds = { x: x + 80, y: y + 80, width: Math.round(width * 0.6), height: Math.round(height * 0.6) };
    return this.#operate({ type: 'frame', bounds }, (window) => sameRect(window.bounds, bounds), signal);
  }

  async #nodes(view: View, signal: AbortSignal) {
    return flatten(
      (await this.#desktop.driver.tree(await this.#window(signal), { view, maxNodes: 2000 }, signal)).root,
    );
  }

  async #readTrees(signal: AbortSignal): Promise<string> {
    const editor = await until('the text area', signal, async () =>
      (await this.#nodes('control', signal)).find(
        ({ role, multiline }) => multiline && (role === 'edit' || role === 'document'),
      ),
    );
    this.#editor = editor.id;
    const counts: string[] = [];
    for (const view of ['raw', 'control', 'content'] as const)
      counts.push(`${(await this.#nodes(view, signal)).length} ${view}`);
    const source = editor.id.startsWith('msaa:') ? 'MSAA' : 'UI Automation';
    return `${counts.join(', ')} through ${source}; the text area is ${editor.role} ${editor.className} (${editor.can.join(', ')})`;
  }

  async #text(signal: AbortSignal): Promise<string> {
    return (await this.#desktop.driver.text(await this.#window(signal), this.#editor, ALL, signal)).text;
  }

  async #append(text: string, signal: AbortSignal, enter: (text: string) => Promise<void>): Promise<string> {
    this.#expected = (await this.#text(signal)) + text;
    await enter(text);
    await until('the text', signal, async () => (await this.#text(signal)) === this.#expected).catch(
      async (error) => {
        if (!hasCode(error, 'timeout')) throw error;
        const found = JSON.stringify((await this.#text(signal)).slice(-100));
        throw new DeskhandError(
          'input_failed',
          `Expected ${JSON.stringify(this.#expected)}, and read ${found}.`,
        );
      },
    );
    return 'read back exactly';
  }

  #setText(signal: AbortSignal): Promise<string> {
    return this.#append('Deskhand\n123', signal, async (text) =>
      this.#desktop.driver.perform(
        await this.#window(signal),
        this.#editor,
        { type: 'setText', text },
        signal,
      ),
    );
  }

  async #send(events: InputEvent[], signal: AbortSignal): Promise<void> {
    const front = (await this.#desktop.windows.list(signal)).find(({ active }) => active);
    if (!front || (front.handle !== this.#handle && front.owner !== this.#handle)) {
      throw new DeskhandError('focus_lost', 'Notepad is not in front, so nothing was sent.');
    }
    await this.#desktop.input.send(events, front.handle, signal).finally(() => this.#desktop.input.release());
  }

  #press(keys: string[], signal: AbortSignal): Promise<void> {
    const strokes = (order: string[], down: boolean) =>
      order.map((key): InputEvent => ({ type: 'key', key, down }));
    return this.#send([...strokes(keys, true), ...strokes(keys.toReversed(), false)], signal);
  }

  async #click(signal: AbortSignal): Promise<string> {
    const { driver, windows } = this.#desktop;
    const window = await this.#window(signal);
    const to = centre((await driver.read(window, this.#editor, signal)).bounds ?? window.bounds);
    await until(
      'Notepad to be uncovered',
      signal,
      async () => (await windows.at(to, signal)) === this.#handle,
    );
    await this.#send(
      [
        { type: 'move', to },
        ...[true, false].map((down): InputEvent => ({ type: 'button', button: 'left', down })),
      ],
      signal,
    );
    await this.#press(['ctrl', 'end'], signal);
    await until('the focus', signal, async () => (await driver.focused(window, signal))?.id === this.#editor);
    await until(
      'the hit test',
      signal,
      async () => (await driver.controlAt(window, to, signal))?.id === this.#editor,
    );
    return 'both give the text area';
  }

  async #paste(signal: AbortSignal): Promise<string> {
    const { clipboard } = this.#desktop;
    const before = await clipboard.readText(signal);
    const loan = await clipboard.lend('pasted é', (await this.#window(signal)).process.pid, signal);
    await this.#append('pasted é', signal, () => this.#press(['ctrl', 'v'], signal)).finally(() =>
      loan.giveBack(),
    );
    if ((await clipboard.readText(signal)) !== before)
      throw new DeskhandError('backend_error', 'The clipboard was not put back.');
    return 'read back exactly; the clipboard is as it was';
  }

  async #capture(only: string | undefined, signal: AbortSignal): Promise<string> {
    const { method, width, height, pixels, redactions } = await this.#desktop.driver.capture(
      await this.#window(signal),
      signal,
      only,
    );
    const colours = new Set(new Uint32Array(Uint8Array.from(pixels).buffer)).size;
    return `${method}, ${width}x${height}, ${colours} colours, ${redactions.length} parts blacked out`;
  }

  async #recognize(signal: AbortSignal): Promise<string> {
    const frame = await this.#desktop.driver.capture(await this.#window(signal), signal);
    const lines = await this.#desktop.ocr?.read(frame, ['eng'], signal);
    if (!lines) throw new DeskhandError('unsupported', 'Windows has no OCR for English here.');
    const words = lines.flat();
    if (!words.some(({ text }) => /pasted/i.test(text)))
      throw new DeskhandError('not_found', `"pasted" is not among the ${words.length} words read.`);
    return `${words.length} words, with what was typed`;
  }

  async #saved(signal: AbortSignal): Promise<string> {
    // Notepad holds the file while it writes.
    const onDisk = async () =>
      plainLines((await readFile(this.#file, 'utf8').catch(() => '')).replace(/^\uFEFF/, ''));
    await until('the file to hold the text', signal, async () => (await onDisk()) === this.#expected);
    return 'the file is exact';
  }

  async #saveByMenu(signal: AbortSignal): Promise<string> {
    await this.#desktop.driver.menu(await this.#window(signal), ['File', 'Save'], signal);
    return this.#saved(signal);
  }

  async #saveByKeys(signal: AbortSignal): Promise<string> {
    await this.#append('.', signal, (text) => this.#send([{ type: 'text', text }], signal));
    await this.#press(['ctrl', 's'], signal);
    return this.#saved(signal);
  }

  async #dialog(signal: AbortSignal): Promise<string> {
    const dialog = async () =>
      (await this.#desktop.windows.list(signal)).find(
        ({ owner, modal, active }) => owner === this.#handle && modal && active,
      );
    await this.#press(['ctrl', 'o'], signal);
    const { handle } = await until('the Open dialog', signal, dialog);
    try {
      const node = await until('its controls', signal, async () =>
        (await this.#nodes('control', signal)).find(
          ({ window, children }) => window === handle && children.length > 1,
        ),
      );
      return `a child of its owner, with ${flatten(node).length} controls`;
    } finally {
      await this.#press(['escape'], signal);
      await until('the dialog to close', signal, async () => !(await dialog()));
    }
  }

  #countEvents(): string {
    const count = (type: DesktopEvent['type']) => this.#events.filter((event) => event.type === type).length;
    const summary = `${count('windows')} of windows, ${count('controls')} of controls, ${count('person')} from the person`;
    if (!count('windows')) throw new DeskhandError('backend_error', `Too few: ${summary}.`);
    return summary;
  }

  async #close(signal: AbortSignal): Promise<string> {
    await this.#desktop.windows.operate(this.#handle, { type: 'close' }, signal);
    await until('the window to close', signal, async () => !(await this.#listed(signal)));
    return 'it is gone';
  }
}

/** Drives Notepad through every part of the driver. The person's Escape ends it. */
export async function selfTest(): Promise<Check[]> {
  const folder = await mkdtemp(path.join(tmpdir(), 'deskhand-'));
  const file = path.join(folder, `${path.basename(folder)}.txt`);
  // The byte order mark makes every Notepad save as UTF-8.
  await writeFile(file, '\uFEFF');
  const desktop = await openWin32Desktop();
  const stop = new AbortController();
  desktop.subscribe((event) => {
    if (event.type === 'person' && event.input.type === 'key' && event.input.key === 'escape') {
      stop.abort(new DeskhandError('user_interrupted', 'Escape was pressed.'));
    }
  });
  try {
    const checks = await desktop.diagnose(AbortSignal.timeout(STEP_MS));
    for (const [name, run, need] of new NotepadTrial(desktop, file).steps()) {
      const started = performance.now();
      try {
        const detail = await run(AbortSignal.any([stop.signal, AbortSignal.timeout(STEP_MS)]));
        checks.push({
          name,
          status: 'ok',
          detail: `${detail} (${Math.round(performance.now() - started)} ms)`,
        });
      } catch (error) {
        const { code, message, hint } = DeskhandError.from(error);
        const status = need === 'optional' && !stop.signal.aborted ? 'warning' : 'failed';
        checks.push({ name, status, detail: `${code}: ${message}`, fix: hint });
        if (need === 'essential' || stop.signal.aborted) break;
      }
    }
    return checks;
  } finally {
    await desktop.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
