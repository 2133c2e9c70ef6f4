import type { PlacedWindow } from '../atspi/objects/placed-window.ts';
import { identify, loadsQt } from '../linux/process-identity.ts';
import { guessOwner } from '../linux/guessed-owner.ts';
import type { ProcessIdentity } from '../port/index.ts';
import type { Receiver } from './caught-up.ts';
import type { ShellWindow } from './protocol.ts';
import type { ShellLink } from './shell-link.ts';

/** What stays true of a window for as long as it lives. */
interface Known {
  process: ProcessIdentity;
  isX11: boolean;
  /** Qt before 6.8 tells neither Wayland nor accessibility whether a dialog is modal, so each is taken to be. */
  hidesModality: boolean;
  guessedOwner?: number;
}

/** The Shell's windows with their processes and owners. */
export class Layout {
  readonly #link: ShellLink;
  #known = new Map<number, Known>();

  constructor(link: ShellLink) {
    this.#link = link;
    link.events.subscribe(({ type }) => type === 'connection' && this.#known.clear());
  }

  /** With `awake`, that window's program keeps its controls in their places while it is covered. */
  async read(signal: AbortSignal, awake?: number): Promise<PlacedWindow[]> {
    const listed = await this.#link.call('layout', { awake }, signal);
    const before = this.#known;
    const known = (this.#known = new Map<number, Known>());
    const place = ({ pid, isX11, splash, ...window }: ShellWindow): PlacedWindow => {
      const facts = before.get(window.handle) ?? {
        process: identify(pid),
        isX11,
        hidesModality: !isX11 && loadsQt(pid),
      };
      known.set(window.handle, facts);
      const modal = window.modal || (facts.hidesModality && window.kind === 'dialog');
      return {
        ...window,
        modal,
        process: facts.process,
        splash: splash || undefined,
        knowsNoPlace: !isX11,
        dropsPosts: true,
      };
    };
    const all = listed.map(place);
    for (const window of all) {
      const facts = known.get(window.handle);
      if (facts && !window.owner && (window.kind === 'dialog' || window.kind === 'popup'))
        window.owner = facts.guessedOwner = guessOwner(window, all, facts.guessedOwner);
    }
    return all;
  }

  /** By the last list of windows. */
  receiverOf(handle: number): Receiver {
    const known = this.#known.get(handle);
    return { pid: known?.process.pid ?? 0, shell: known?.isX11 ? this.#link.shellPid : undefined };
  }
}
