import type { ControlId } from './nodes.ts';
import type { Listeners } from './signals.ts';

/** Applications that show any address that they are given. The first that is installed is the default. */
// prettier-ignore
export const browserApps = [
  'msedge', 'microsoft-edge', 'microsoft-edge-stable', 'chrome', 'google-chrome', 'google-chrome-stable',
  'chromium', 'chromium-browser', 'brave', 'brave-browser', 'vivaldi', 'vivaldi-stable', 'vivaldi-bin',
];

/** One name for a browser, whose launcher and process may have two. Nothing, for any other application. */
export function browserFamily(app: string): string | undefined {
  return browserApps.includes(app) ? /edge|chromium|chrome|brave|vivaldi/.exec(app)?.[0] : undefined;
}

const otherBrowsers =
  /^(firefox|librewolf|waterfox|floorp|zen|seamonkey|epiphany|falkon|konqueror|qutebrowser|opera|iexplore)(-|$)/;

/** Also those that Deskhand cannot drive by the DevTools protocol. */
export function isBrowser(app: string): boolean {
  return browserApps.includes(app) || otherBrowsers.test(app);
}

/** A browser that is launched with this is driven over a pipe, which a process that outlives the host holds. */
export const PIPE_ARGUMENT = '--remote-debugging-pipe';

export const PAGE_CONTROL_PREFIX = 'web:';

/** Whether a control is in a web page, and not one of the browser's own; with `tab`, in that tab's main frame. */
export function isPageControl(id: ControlId, tab = ''): boolean {
  return id.startsWith(PAGE_CONTROL_PREFIX + tab);
}

/** What a caller may reach in a browser. The host decides; the driver asks about each frame as it touches it. */
export interface Reach {
  /** Why a document at this address is out of reach, if it is. */
  refusal(address: string): Error | undefined;
  /** The browser's own controls and pixels are out of reach too: they show other sites. */
  pageOnly: boolean;
}

/** For the operator's own view, and for what opens a browser before any page is read. */
export const EVERY_ORIGIN: Reach = { refusal: () => undefined, pageOnly: false };

/** The address of the web page that this control is, if it is one. */
export function pageAddress({
  automationId,
  value,
}: {
  automationId?: string;
  value?: string;
}): string | undefined {
  return automationId === 'RootWebArea' ? value : undefined;
}

export interface TabInfo {
  id: string;
  /** Both are empty for a tab that is out of reach. */
  url: string;
  title: string;
  withheld: boolean;
  showing: boolean;
}

export type Navigation = { url: string } | 'back' | 'forward' | 'reload';

/** A download that has come in full, and has no name on the disk until it is kept. */
export interface HeldFile {
  url: string;
  /** As the site gave it, so not to be trusted as a path. */
  suggestedName: string;
  bytes: number;
  /** Writes it to a new file, and lets go of it. */
  keep(file: string): Promise<void>;
  discard(): Promise<void>;
}

export interface ComingDownload extends Pick<HeldFile, 'url' | 'suggestedName'> {
  /** It began in a guarded page, and not in another tab of the same profile. */
  own: boolean;
  /** Nothing, if it fails. */
  file: Promise<HeldFile | undefined>;
  cancel(): void;
}

/** What holds in a caller's pages between its calls too. The host decides; the driver enforces. */
export interface PageRules {
  /** Tells of each change of `state` or `confined`. */
  readonly changes: Listeners;
  /** While `leaving`, only downloads are still guarded. While `lifted`, the person has the pages. */
  readonly state: 'held' | 'leaving' | 'lifted' | 'ended';
  /** The pages are limited to origins. */
  readonly confined: boolean;
  /** Why no page or form may go to this address, if that is so. */
  refusal(address: string): Error | undefined;
  keptFromLeaving(refusal: Error): void;
  /** Takes charge of a download that no `download` call asked for. */
  downloading(download: ComingDownload): void;
}

/** What changes a browser. */
export interface TabActions {
  /** Lets go of the keys and buttons that `post` left held. Never fails. */
  release(): Promise<void>;
  /** A blank tab, which then shows. Like `select`, it brings the window forward. */
  open(signal: AbortSignal): Promise<string>;
  select(tab: string, signal: AbortSignal): Promise<void>;
  close(tab: string, signal: AbortSignal): Promise<void>;
  /** Resolves once the site has answered. */
  navigate(tab: string, to: Navigation, signal: AbortSignal): Promise<void>;
  /** Runs a script as the page's own, and gives its result as text. */
  evaluate(tab: string, script: string, signal: AbortSignal): Promise<string>;
  answerDialog(tab: string, accept: boolean, text: string | undefined, signal: AbortSignal): Promise<void>;
  /** `id` is a file field, or a control that opens a file picker. Gives the names that the field then holds. */
  upload(id: ControlId, files: readonly string[], signal: AbortSignal): Promise<string[]>;
  /** Clicks `id`, and waits for the file that this fetches. */
  download(id: ControlId, signal: AbortSignal): Promise<HeldFile>;
}

/** How a page's last dialog was answered, by whomever. */
export interface DialogAnswer {
  accepted: boolean;
  text: string;
}

/** The tabs of one window. */
export interface Tabs {
  readonly actions: TabActions;
  list(signal: AbortSignal): Promise<TabInfo[]>;
  /** Resolves once `rules` hold in the tab. They also hold in every tab that it opens. */
  guard(tab: string, rules: PageRules, signal: AbortSignal): Promise<void>;
  /** Resolves once each link or form that was followed under `rules` has brought its page, or begun its download. */
  untilAnswered(rules: PageRules, signal: AbortSignal): Promise<void>;
  /** Without the values of password fields. */
  html(tab: string, signal: AbortSignal): Promise<string>;
  /** `quietMs` is how long no request has been open. A page that waits on a dialog is `asking`, not `loading`. */
  activity(
    tab: string,
    signal: AbortSignal,
  ): Promise<{ loading: boolean; asking: boolean; quietMs: number; answer?: DialogAnswer }>;
}

/** A TCP port that listens on loopback alone. */
export interface LoopbackPort {
  host: '127.0.0.1' | '[::1]';
  port: number;
}
