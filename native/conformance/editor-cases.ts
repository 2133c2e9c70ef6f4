import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { centre, DeskhandError, flatten, hasCode, sameRect, EVERY_ORIGIN } from '../port/index.ts';
import type {
  Desktop,
  DesktopEvent,
  Frame,
  InputEvent,
  View,
  WindowDriver,
  WindowInfo,
  WindowOperation,
} from '../port/index.ts';
import type { Trial } from './trials.ts';
import { until } from './until.ts';

const ALL = { start: 0, count: 10_000 };

/** A plain text editor that the system has. */
export interface Editor {
  /** As in `InstalledApp.app`. */
  app: string;
  label: string;
  /** What its file holds at the start. */
  emptyFile: string;
  /** An editor with tabs would show the file again at its next start. */
  closesTabBy?: string[];
  /** Each of the driver's ways to take a picture, by name, where it has several. */
  captures?: Record<string, (window: WindowInfo, signal: AbortSignal) => Promise<Frame>>;
}

/** One editor on one temporary file. It reads no other window's controls, and reports no other's title. */
export class EditorTrial {
  readonly #desktop: Desktop;
  readonly #program: Editor;
  readonly #file: string;
  readonly #events: DesktopEvent[] = [];
  #driver!: WindowDriver;
  #handle = 0;
  #textArea = '';
  #expected = '';

  constructor(desktop: Desktop, program: Editor, file: string) {
    this.#program = program;
    this.#desktop = desktop;
    this.#file = file;
    desktop.subscribe((event) => this.#events.push(event));
  }

  /** In order: each goes on from where the last one ended. */
  cases(): Trial[] {
    const ocr: Trial = ['Windows OCR', (signal) => this.#recognize(signal), 'optional'];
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
            this.#driver.perform(
              await this.#window(signal),
              this.#textArea,
              { type: 'insertText', text },
              signal,
            ),
          ),
        'optional',
      ],
      [
        'Posted keys',
        (signal) =>
          this.#append('posted ', signal, async (text) =>
            this.#driver.post(await this.#window(signal), [{ type: 'text', text }], signal),
          ),
        'optional',
      ],
      ['Paste', (signal) => this.#paste(signal)],
      ['Capture', (signal) => this.#capture(undefined, signal)],
      ...Object.keys(this.#program.captures ?? {}).map((method): Trial => [
        `Capture by ${method}`,
        (signal) => this.#capture(method, signal),
        'optional',
      ]),
      ...(this.#desktop.ocr ? [ocr] : []),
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
    if (!window) throw new DeskhandError('missing_window', `${this.#program.label} has closed.`);
    return window;
  }

  async #launch(signal: AbortSignal): Promise<string> {
    const { processes, windows } = this.#desktop;
    const { app: name, label } = this.#program;
    const editors = async () => (await windows.list(signal)).filter(({ process }) => process.app === name);
    // An editor with tabs would put the file among the person's own.
    if ((await editors()).length)
      throw new DeskhandError('invalid_request', `${label} is open.`, {
        hint: 'Close it, then run this again.',
      });
    const installed = await processes.installed(signal);
    const app = installed.find((other) => other.app === name);
    if (!app) throw new DeskhandError('not_found', `${label} is not among ${installed.length} applications.`);
    await processes.launch(app, [this.#file], signal);
    const { handle, className, process } = await until('its window', signal, async () =>
      (await editors()).find(({ title }) => title.includes(path.parse(this.#file).name)),
    );
    this.#handle = handle;
    this.#driver = await this.#desktop.driverFor(await this.#window(signal), signal, EVERY_ORIGIN);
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
      (await this.#driver.tree(await this.#window(signal), { view, maxNodes: 2000 }, signal)).root,
    );
  }

  async #readTrees(signal: AbortSignal): Promise<string> {
    const editor = await until('the text area', signal, async () =>
      (await this.#nodes('control', signal)).find(
        ({ role, multiline }) => multiline && (role === 'edit' || role === 'document'),
      ),
    );
    this.#textArea = editor.id;
    const counts: string[] = [];
    for (const view of ['raw', 'control', 'content'] as const)
      counts.push(`${(await this.#nodes(view, signal)).length} ${view}`);
    return `${counts.join(', ')}; the text area is ${editor.id}, ${editor.role} ${editor.className} (${editor.can.join(', ')})`;
  }

  async #text(signal: AbortSignal): Promise<string> {
    return (await this.#driver.text(await this.#window(signal), this.#textArea, ALL, signal)).text;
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
      this.#driver.perform(await this.#window(signal), this.#textArea, { type: 'setText', text }, signal),
    );
  }

  async #send(events: InputEvent[], signal: AbortSignal): Promise<void> {
    const front = (await this.#desktop.windows.list(signal)).find(({ active }) => active);
    if (!front || (front.handle !== this.#handle && front.owner !== this.#handle)) {
      throw new DeskhandError('focus_lost', `${this.#program.label} is not in front, so nothing was sent.`);
    }
    await this.#desktop.input.send(events, front.handle, signal).finally(() => this.#desktop.input.release());
  }

  #press(keys: string[], signal: AbortSignal): Promise<void> {
    const strokes = (order: string[], down: boolean) =>
      order.map((key): InputEvent => ({ type: 'key', key, down }));
    return this.#send([...strokes(keys, true), ...strokes(keys.toReversed(), false)], signal);
  }

  async #click(signal: AbortSignal): Promise<string> {
    const { windows } = this.#desktop;
    const window = await this.#window(signal);
    const to = centre((await this.#driver.read(window, this.#textArea, signal)).bounds ?? window.bounds);
    await until(
      'the editor to be uncovered',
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
    await until(
      'the focus',
      signal,
      async () => (await this.#driver.focused(window, signal))?.id === this.#textArea,
    );
    await until(
      'the hit test',
      signal,
      async () => (await this.#driver.controlAt(window, to, signal))?.id === this.#textArea,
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
    const capture = this.#program.captures?.[only ?? ''] ?? this.#driver.capture.bind(this.#driver);
    const { method, width, height, pixels, redactions } = await capture(await this.#window(signal), signal);
    const colours = new Set(new Uint32Array(Uint8Array.from(pixels).buffer)).size;
    return `${method}, ${width}x${height}, ${colours} colours, ${redactions.length} parts blacked out`;
  }

  async #recognize(signal: AbortSignal): Promise<string> {
    const frame = await this.#driver.capture(await this.#window(signal), signal);
    const lines = await this.#desktop.ocr?.read(frame, ['eng'], signal);
    if (!lines) throw new DeskhandError('unsupported', 'Windows has no OCR for English here.');
    const words = lines.flat();
    if (!words.some(({ text }) => /pasted/i.test(text)))
      throw new DeskhandError('not_found', `"pasted" is not among the ${words.length} words read.`);
    return `${words.length} words, with what was typed`;
  }

  async #saved(signal: AbortSignal): Promise<string> {
    // An editor may hold the file while it writes.
    const onDisk = async () =>
      (await readFile(this.#file, 'utf8').catch(() => '')).replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    await until('the file to hold the text', signal, async () => (await onDisk()) === this.#expected);
    return 'the file is exact';
  }

  async #saveByMenu(signal: AbortSignal): Promise<string> {
    await this.#driver.menu(await this.#window(signal), ['File', 'Save'], signal);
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
    const { closesTabBy } = this.#program;
    // Just after a restore Wine may drop a chord's modifier, and the letter would leave the file unsaved.
    const hasTabs = async () =>
      (await this.#nodes('control', signal)).some(({ role }) => role === 'tab item');
    if (closesTabBy && (await hasTabs())) await this.#press(closesTabBy, signal);
    await this.#desktop.windows.operate(this.#handle, { type: 'close' }, signal).catch((error: unknown) => {
      // Its last tab takes the window along.
      if (!hasCode(error, 'missing_window')) throw error;
    });
    await until('the window to close', signal, async () => !(await this.#listed(signal)));
    return 'it is gone';
  }
}
