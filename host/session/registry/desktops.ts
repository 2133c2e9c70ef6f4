import type { Stop } from '../../authority/stop/stop.ts';
import { familyOf, Listeners, type Desktop } from '../../contract/index.ts';
import type { SettingsStore } from '../../settings/settings.ts';
import { SharedDesktop } from '../desktop/shared-desktop.ts';
import { controlledWindows } from './controlled-windows.ts';
import type { Sessions } from './sessions.ts';
import { StopListener } from './stop-listener.ts';

interface DesktopsSetup {
  main: Desktop;
  virtual?: boolean;
  sessions: Sessions;
  stop: Stop;
  settings: SettingsStore;
}

/** The desktops that the host works on. Stop is heard on each, and ends the work on all. */
export class Desktops {
  /** That of the sessions which are given no other. */
  readonly main: SharedDesktop;
  /** Something that the console shows of them has changed. */
  readonly changes = new Listeners();
  readonly #sessions: Sessions;
  readonly #stop: Stop;
  readonly #settings: SettingsStore;
  readonly #listeners = new Map<SharedDesktop, StopListener>();

  constructor({ main, virtual, sessions, stop, settings }: DesktopsSetup) {
    this.#sessions = sessions;
    this.#stop = stop;
    this.#settings = settings;
    this.main = this.add(main, virtual);
    stop.changes.subscribe(() => this.#followStop());
  }

  add(native: Desktop, virtual = false): SharedDesktop {
    const desktop = new SharedDesktop(native, virtual);
    const sessions = () => this.#sessions.all().filter((session) => session.desktop === desktop);
    const listener = new StopListener(desktop, {
      stop: this.#stop,
      settings: () => this.#settings.current,
      // The person's corner also stops agents that work elsewhere.
      attended: () => this.#sessions.size > 0,
      controlledWindowInFront: async () => {
        const working = sessions().filter(
          (session) => session.status !== 'taken_over' && session.touched.size,
        );
        if (!working.length) return false;
        const all = await desktop.windows(AbortSignal.timeout(1000));
        const controlled = working.flatMap((session) => controlledWindows(session, all));
        return controlled.some((window) => familyOf(window, all).some((member) => member.active));
      },
    });
    desktop.events.subscribe(({ type }) => {
      if (type === 'display') for (const session of sessions()) session.observations.clear();
      if (type === 'display' || (type === 'windows' && sessions().length)) this.changes.emit();
    });
    this.#listeners.set(desktop, listener);
    return desktop;
  }

  async remove(desktop: SharedDesktop): Promise<void> {
    this.#listeners.get(desktop)?.close();
    this.#listeners.delete(desktop);
    await desktop.native.close();
  }

  /** For the host's end: the person has their desk back, no key stays down, and Stop is no longer listened for. */
  async releaseAll(): Promise<void> {
    for (const [desktop, listener] of this.#listeners) {
      await desktop.desk.givenBack;
      listener.close();
      await desktop.releaseInput();
    }
  }

  #followStop(): void {
    const stopped = this.#stop.error();
    for (const session of this.#sessions.all()) {
      if (stopped) session.halt(stopped);
      // The person may have changed anything meanwhile.
      else session.observations.clear();
    }
    if (stopped) for (const desktop of this.#listeners.keys()) void desktop.releaseInput();
    this.changes.emit();
  }
}
