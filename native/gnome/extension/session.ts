import type { ShellApi, ShellEvent } from '../protocol.ts';
import { Catcher } from './catcher.ts';
import { clipboard } from './clipboard.ts';
import { Devices } from './devices.ts';
import { Hearing } from './hearing.ts';
import { Overlays } from './overlays.ts';
import { Pictures } from './pictures.ts';
import { Handlers, Refusal, shell, St, ui } from './shell.ts';
import { operate, restack } from './window-operations.ts';
import { describe, find, plain, stacked, windowAt, WindowWatch } from './windows.ts';

type Methods = {
  [Name in Exclude<keyof ShellApi, 'hello' | 'capture'>]: (
    argument: Parameters<ShellApi[Name]>[0],
  ) => ReturnType<ShellApi[Name]> | Promise<ReturnType<ShellApi[Name]>>;
};

/** All that the extension does for one host, and undoes when that goes. */
export class Session {
  readonly #pictures = new Pictures();
  readonly #parts: { close(): void }[];
  readonly #methods: Methods;

  constructor(tell: (event: ShellEvent) => void) {
    const pictures = this.#pictures;
    const [devices, overlays] = [new Devices(), new Overlays()];
    const catcher = new Catcher((at) => tell({ type: 'caught', at }));
    const hearing = new Hearing(devices, (input) => tell({ type: 'heard', input }));
    let follows = false;
    hearing.tellsAll = () => follows && !catcher.isCatching;
    const handlers = new Handlers()
      .on(ui.Main.layoutManager, ['monitors-changed'], () => tell({ type: 'display' }))
      .on(ui.keyboard.getInputSourceManager(), ['current-source-changed'], () => tell({ type: 'keyboard' }));
    const watch = new WindowWatch(() => tell({ type: 'windows' }));
    const borrowing = clipboard.serve((pid) => tell({ type: 'fetched', pid }));
    this.#parts = [devices, catcher, overlays, hearing, pictures, handlers, watch, borrowing];

    this.#methods = {
      async selfTest() {
        const [top] = stacked().filter((window) => describe(window).state === 'normal');
        if (top) await pictures.take(top.get_stable_sequence()).catch(unlessRefused);
        devices.keyboard();
        return devices.probe();
      },
      async layout({ awake }) {
        if (awake) await pictures.wake(awake);
        return stacked().map(describe);
      },
      at: windowAt,
      operate: ({ window, operation }) => operate(find(window), operation),
      restack: ({ window, below }) => restack(find(window), below ? find(below) : undefined),
      monitors() {
        const scale = St.ThemeContext.get_for_stage(shell.stage).scale_factor;
        return ui.Main.layoutManager.monitors.map((monitor) => ({ bounds: plain(monitor), scale }));
      },
      keyboard: () => devices.keyboard(),
      send: (strokes) => devices.send(strokes),
      commit: (text) => devices.commit(text),
      release: () => devices.release(),
      pointer() {
        const [x, y] = shell.get_pointer();
        return { x, y };
      },
      hand(orders) {
        follows = orders.follows;
        if (orders.catches) catcher.begin();
        else catcher.close();
      },
      overlays: (pieces) => overlays.draw(pieces),
      readText: () => clipboard.readText(),
      writeText: (text) => clipboard.writeText(text),
      borrow: ({ pid, text }) => clipboard.borrow(pid, text),
    };
  }

  async answer(method: string, argument: unknown): Promise<{ value: unknown; bytes?: Uint8Array }> {
    if (method === 'capture') {
      const { window, stamp } = argument as Parameters<ShellApi['capture']>[0];
      return this.#pictures.take(window, stamp);
    }
    if (!Object.hasOwn(this.#methods, method))
      throw new Refusal('invalid_request', 'There is no such request.');
    return { value: (await this.#methods[method as keyof Methods](argument as never)) ?? null };
  }

  close(): void {
    for (const part of this.#parts) {
      try {
        part.close();
      } catch (error) {
        console.error(error);
      }
    }
  }
}

/** A window may go at any moment, which says nothing of the Shell. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof Refusal)) throw error;
}
