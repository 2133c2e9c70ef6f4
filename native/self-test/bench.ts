import { DeskhandError, familyOf, type Check, type Desktop } from '../port/index.ts';
import type { Win32Desktop } from '../win32/index.ts';

/** Calls one of the default tools. */
export type CallTool = (
  tool: string,
  args: Record<string, unknown>,
) => Promise<{ text: string; isError?: boolean }>;

/** A host with a home of its own, whose one client may do `can` in `apps`. */
export type OpenAgent = (
  desktop: Desktop,
  home: string,
  rule: { apps: string[]; can: string[] },
) => Promise<{ call: CallTool; close(): Promise<void> }>;

/** What every part of the self-test works with. */
export interface Bench {
  desktop: Win32Desktop;
  /** An empty folder, which is deleted afterwards. */
  folder: string;
  /** Aborts at the person's Escape. */
  stop: AbortSignal;
  /** The variables of the account that this process was started without. */
  missingVariables: readonly string[];
  agent(apps: string[], can: string[]): ReturnType<OpenAgent>;
  /** `end` runs when the part is over, however it ends. */
  afterwards(end: () => unknown): void;
}

export type Part = (bench: Bench) => Promise<Check[]>;

/** The cases send keys without the host's checks, so none may go out once another window has come to the front. */
export function guarded(desktop: Win32Desktop, stop: AbortSignal): Win32Desktop {
  const { input, windows } = desktop;
  const send: typeof input.send = async (events, handle, signal) => {
    stop.throwIfAborted();
    const all = await windows.list(signal);
    const [target, front] = [all.find((one) => one.handle === handle), all.find(({ active }) => active)];
    const isInFront =
      target && front && (front.process.pid === target.process.pid || familyOf(target, all).includes(front));
    if (!isInFront) throw new DeskhandError('focus_lost', 'Another window is in front, so nothing was sent.');
    await input.send(events, handle, AbortSignal.any([signal, stop]));
  };
  return {
    ...desktop,
    input: {
      send,
      release: () => input.release(),
      pointer: (signal) => input.pointer(signal),
      hearsPerson: () => input.hearsPerson(),
    },
  };
}

/** A reply's value for one of its named lines. */
export const fieldOf = (text: string, name: string) => new RegExp(`^${name}: (.*)$`, 'm').exec(text)?.[1];
