import type { LoopbackPort, Reach } from './browser.ts';
import type { WindowDriver } from './driver.ts';
import type { Hand } from './hand.ts';
import type { PersonInput, RawInput } from './input.ts';
import type { SystemOcr } from './ocr.ts';
import type { ShellExtension } from './shell-extension.ts';
import type { WindowInfo, Windows } from './windows.ts';

export type DesktopEvent =
  /** A window came, went, moved, or changed its title, state or place in the stack. */
  | { type: 'windows' }
  /** Something in this process's controls changed. */
  | { type: 'controls'; pid: number; change: 'focus' | 'structure' | 'state' | 'value' }
  | { type: 'person'; input: PersonInput }
  /** The monitors changed, or the desktop went away or came back. */
  | { type: 'display' };

export interface Clipboard {
  readText(signal: AbortSignal): Promise<string>;
  writeText(text: string, signal: AbortSignal): Promise<void>;
  /** Puts `text` there for the process `borrower` to paste. It waits for any earlier loan to end. */
  lend(text: string, borrower: number, signal: AbortSignal): Promise<Loan>;
  /** A paste is meant in this process now, so it gets what is on the clipboard, whatever it was lent before. */
  settle(borrower: number, signal: AbortSignal): Promise<void>;
}

export interface Loan {
  /** Resolves once the borrower has fetched the text. */
  fetched(signal: AbortSignal): Promise<void>;
  /**
   * Puts back what was there, in every format, for all but the borrower. However late that fetches, it gets the
   * text, or with `withhold` nothing.
   */
  giveBack(options?: { withhold?: boolean }): Promise<void>;
}

export interface InstalledApp {
  /** As in `ProcessIdentity.app`. */
  app: string;
  /** What else it can be started by, as a Flatpak by its id. */
  otherNames?: string[];
  /** The command that starts it, where that is not its name: "libreoffice" for "soffice". */
  command?: string;
  /** Set if it runs in a sandbox that may keep it from Deskhand's home: a folder in which it can keep files. */
  ownFolder?: string;
  label: string;
  /** The system's own key for starting it: a desktop entry id, a path or an application model id. */
  id: string;
  /** It runs inside a terminal. */
  terminal?: boolean;
  /** It is not from `installed`: `id` is a program's name or path, or an address, as a workflow wrote it. */
  unlisted?: boolean;
}

/** How a program would be started. */
export interface ProgramCommand {
  program: string;
  args: readonly string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

/** Starts a program in the driver's place, and gives its process id. */
export type ProgramStarter = (command: ProgramCommand) => Promise<number | undefined>;

export interface ProgramExit {
  /** Its exit code, or the signal that ended it. */
  status: number | string;
  /** The end of what it printed. */
  lastWords: string;
  /** Something that it started, or another copy of it, is running and may yet show a window. */
  othersRun: boolean;
}

export interface StartedProgram {
  pid?: number;
  /** Nothing, while it runs. Absent where the driver cannot tell. */
  exit?(): ProgramExit | undefined;
}

export interface Processes {
  installed(signal: AbortSignal): Promise<InstalledApp[]>;
  /** Starts it on this desktop with accessibility on, with no shell, to outlive the host. */
  launch(
    app: InstalledApp,
    args: readonly string[],
    signal: AbortSignal,
    start?: ProgramStarter,
  ): Promise<StartedProgram>;
  /** Its parent, that one's parent, and so on. */
  ancestors(pid: number, signal: AbortSignal): Promise<number[]>;
  /** The local processes that hold the client's end of a loopback TCP connection. */
  connectedFrom(clientPort: number, serverPort: number, signal: AbortSignal): Promise<number[]>;
  /** The ports on which this very process listens. */
  listening(pid: number, signal: AbortSignal): Promise<LoopbackPort[]>;
}

export interface Check {
  name: string;
  /** `absent`: this machine lacks what the check needs, so nothing is known. */
  status: 'ok' | 'warning' | 'failed' | 'absent';
  detail: string;
  fix?: string;
}

/** How a desktop differs from others, as far as the host must know. What is absent is not so. */
export interface DesktopCapabilities {
  /** Its applications have shown all that an input causes by the time that input has been delivered. */
  reactsAtOnce?: boolean;
  /** To give a control the focus brings its window to the front. */
  focusRaises?: boolean;
  /** The pointer moves or resizes a window while Alt is held. */
  altMovesWindows?: boolean;
  /** Virtual desktops can be started beside it. */
  virtualDesktops?: boolean;
}

/**
 * One screen, pointer and keyboard. While it is locked or gone, calls give `desktop_unavailable`; it
 * recovers by itself.
 */
export interface Desktop {
  /** For showing, and for profiles. The host chooses nothing by it: that is what `capabilities` are for. */
  readonly platform: 'x11' | 'gnome' | 'win32' | 'mock';
  readonly capabilities: DesktopCapabilities;
  readonly windows: Windows;
  readonly input: RawInput;
  readonly hand: Hand;
  readonly clipboard: Clipboard;
  readonly processes: Processes;
  readonly ocr?: SystemOcr;
  readonly extension?: ShellExtension;
  /** For one call: a browser's driver is of the tabs as they are now. */
  driverFor(window: WindowInfo, signal: AbortSignal, reach: Reach): Promise<WindowDriver>;
  /** Returns the function that ends the subscription. */
  subscribe(listener: (event: DesktopEvent) => void): () => void;
  diagnose(signal: AbortSignal): Promise<Check[]>;
  close(): Promise<void>;
}
