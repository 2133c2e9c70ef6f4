import { setTimeout as pause } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import {
  DeskhandError,
  Listeners,
  untilAborted,
  type DialogAnswer,
  type InputSent,
} from '../../port/index.ts';
import { ifRefused, ignore, type CdpEvent, type Connection, type Send } from '../connection/connection.ts';
import { Announcements } from './announcements.ts';
import { Navigations } from './navigations.ts';
import { TabGuard } from './tab-guard.ts';

/** One document of a tab, as it was when the frames were listed. */
export interface PageFrame {
  id: string;
  /** Another for each document that the frame loads. */
  loader: string;
  /** Whose document it is: one with no address of its own goes by the page that made it. */
  address: string;
  parent?: PageFrame;
  /** Frames of one process share a session, and so a system of coordinates. */
  sessionId: string;
  send: Send;
}

export class DialogOpen extends DeskhandError {
  constructor() {
    super('target_covered', 'The page is waiting for an answer to its dialog.', {
      hint: 'Take a snapshot, then accept or dismiss the dialog.',
    });
  }
}

function pageCrashed(inputSent: InputSent): DeskhandError {
  return new DeskhandError('target_unavailable', 'The page has crashed.', {
    hint: 'Reload it with the browser tool.',
    inputSent,
  });
}

/** The built-in PDF viewer, which shows only what its parent loaded. */
const PDF_VIEWER = 'chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai/';
const VISIBILITY_TIMEOUT_MS = 1000;
const LOAD_GRACE_MS = 2000;

export function addressOf(url: string, maker: string | undefined): string {
  const borrowed = !url || /^(about:(blank|srcdoc)|data:)/.test(url) || url.startsWith(PDF_VIEWER);
  return (borrowed && maker) || url || 'about:blank';
}

/** A page that is attached to, with the frames that it has in other processes. */
export class Tab {
  readonly id: string;
  readonly send: Send;
  readonly changes = new Listeners();
  dialog?: Protocol.Page.JavascriptDialogOpeningEvent & { address: string; answer: string; serial: number };
  answer?: DialogAnswer;
  /** What the page was last kept from doing, for its tree. */
  blocked?: string;
  readonly guard: TabGuard;
  readonly navigations = new Navigations();
  readonly announcements = new Announcements(this);
  loading = false;
  /** It is told that it shows and has the focus, so that it works while covered. */
  awake = false;
  readonly #connection: Connection;
  readonly #sessionId: string;
  readonly #opener?: string;
  readonly #sessions = new Map<string, Send>();
  readonly #worlds = new Map<string, Promise<number>>();
  /** Open requests, each with the document that made it. */
  readonly #requests = new Map<string, { frameId?: string; loaderId: string }>();
  /** The frames as they were last listed. A page cannot list them while it shows a dialog. */
  #listed: readonly PageFrame[] = [];
  #crashed = false;
  #lastRequestAt = performance.now();
  #dialogs = 0;

  constructor(connection: Connection, id: string, sessionId: string, opener?: string) {
    this.#connection = connection;
    this.id = id;
    this.#sessionId = sessionId;
    this.#opener = opener;
    this.guard = new TabGuard(this, this.#sessions);
    this.send = this.#adopt(sessionId);
    this.send('Inspector.enable').catch(ignore);
  }

  get quietMs(): number {
    return this.#requests.size || this.loading ? 0 : performance.now() - this.#lastRequestAt;
  }

  note(blocked: string): void {
    this.blocked = blocked;
    this.changes.emit();
  }

  requireAlive(): void {
    if (this.#crashed) throw pageCrashed('no');
  }

  /** A dialog stops the page, which then answers nothing. So does a crash. */
  unlessDialog<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.dialog) return reject(new DialogOpen());
      const hadCrashed = this.#crashed;
      const stop = this.changes.subscribe(() => {
        if (!this.dialog && (hadCrashed || !this.#crashed)) return;
        stop();
        reject(this.dialog ? new DialogOpen() : pageCrashed('unknown'));
      });
      void work().then(resolve, reject).finally(stop);
    });
  }

  /** Every frame as it is now, each after its parent. */
  async frames(): Promise<[PageFrame, ...PageFrame[]]> {
    this.requireAlive();
    const treeOf = async (sessionId: string, send: Send) => ({
      sessionId,
      send,
      tree: (await send('Page.getFrameTree')).frameTree,
    });
    const remote = [...this.#sessions].filter(([sessionId]) => sessionId !== this.#sessionId);
    const [main, ...others] = await Promise.all([
      treeOf(this.#sessionId, this.send),
      ...remote.map(([sessionId, send]) => treeOf(sessionId, send).catch(ifRefused)),
    ]);
    const collect = ({ tree, ...session }: typeof main, parent?: PageFrame): [PageFrame, ...PageFrame[]] => {
      const { id, loaderId, url, unreachableUrl } = tree.frame;
      const address = addressOf(unreachableUrl ?? url, parent?.address ?? this.#opener);
      const frame = { ...session, id, loader: loaderId.slice(0, 8), address, parent };
      const below = [
        ...(tree.childFrames ?? []).map((child) => ({ ...session, tree: child })),
        ...others.flatMap((other) => (other?.tree.frame.parentId === id ? [other] : [])),
      ];
      return [frame, ...below.flatMap((child) => collect(child, frame))];
    };
    return (this.#listed = collect(main));
  }

  /** A context that shares the frame's document but none of its scripts, which so cannot mislead ours. */
  world({ id, loader, send }: PageFrame): Promise<number> {
    const key = `${id}:${loader}`;
    const world =
      this.#worlds.get(key) ??
      send('Page.createIsolatedWorld', { frameId: id, worldName: 'deskhand' }).then(
        ({ executionContextId }) => executionContextId,
      );
    this.#worlds.set(key, world);
    world.catch(() => this.#worlds.delete(key));
    return world;
  }

  async setAwake(enabled: boolean): Promise<void> {
    if (this.awake === enabled) return;
    this.awake = enabled;
    await this.send('Emulation.setFocusEmulationEnabled', { enabled });
  }

  async isVisible(): Promise<boolean> {
    const ask = async () => {
      const [main] = await this.frames();
      const contextId = await this.world(main);
      const { result } = await this.send('Runtime.evaluate', { expression: 'document.hidden', contextId });
      return result.value === false;
    };
    return untilAborted(this.unlessDialog(ask), AbortSignal.timeout(VISIBILITY_TIMEOUT_MS)).catch(
      () => false,
    );
  }

  /** Gives a page that an action began to load a moment, so that the next look is at that page. */
  async settle(signal: AbortSignal): Promise<void> {
    if (!this.loading || this.dialog) return;
    const ended = new AbortController();
    const stop = this.changes.subscribe(() => (!this.loading || this.dialog) && ended.abort());
    await pause(LOAD_GRACE_MS, undefined, { signal: AbortSignal.any([signal, ended.signal]) }).catch(ignore);
    stop();
  }

  hear(event: CdpEvent): void {
    if (!this.#sessions.has(event.sessionId ?? '')) return;
    this.guard.hear(event);
    this.navigations.hear(event);
    this.announcements.hear(event);
    switch (event.method) {
      case 'Target.attachedToTarget':
        if (event.params.targetInfo.type === 'iframe') this.#adopt(event.params.sessionId);
        break;
      case 'Target.detachedFromTarget':
        this.#sessions.delete(event.params.sessionId);
        this.#worlds.clear();
        break;
      case 'Inspector.targetCrashed':
      case 'Inspector.targetReloadedAfterCrash':
        if (event.sessionId === this.#sessionId) this.#crashed = event.method === 'Inspector.targetCrashed';
        break;
      case 'Page.javascriptDialogOpening': {
        const { url, frameId, defaultPrompt: answer = '' } = event.params;
        const address = addressOf(url, this.#makerOf(frameId));
        this.dialog = { ...event.params, address, answer, serial: ++this.#dialogs };
        break;
      }
      case 'Page.javascriptDialogClosed':
        this.dialog = undefined;
        this.answer = { accepted: event.params.result, text: event.params.userInput };
        break;
      case 'Page.frameStartedLoading':
      case 'Page.frameStoppedLoading':
        if (event.params.frameId === this.id) this.loading = event.method === 'Page.frameStartedLoading';
        break;
      case 'Page.frameNavigated': {
        const { id, loaderId, parentId } = event.params.frame;
        this.#worlds.clear();
        if (!parentId) this.blocked = undefined;
        this.#forgetRequests((made) => made.loaderId !== loaderId && (!parentId || made.frameId === id));
        break;
      }
      case 'Page.frameDetached':
        this.#forgetRequests((made) => made.frameId === event.params.frameId);
        break;
      case 'Network.requestWillBeSent': {
        const { requestId, frameId, loaderId, type } = event.params;
        // An event stream never ends, and the end of a worker's script is told to the worker.
        if (type !== 'EventSource' && loaderId) this.#requests.set(requestId, { frameId, loaderId });
        return;
      }
      case 'Network.loadingFinished':
      case 'Network.loadingFailed':
        if (this.#requests.delete(event.params.requestId)) this.#lastRequestAt = performance.now();
        return;
      default:
        return;
    }
    this.changes.emit();
  }

  /** Whose a blank frame is. One that has not been listed yet could be anyone's. */
  #makerOf(frameId = this.id): string | undefined {
    if (frameId === this.id) return this.#opener;
    return this.#listed.find(({ id }) => id === frameId)?.address ?? 'about:srcdoc';
  }

  #forgetRequests(gone: (made: { frameId?: string; loaderId: string }) => boolean): void {
    for (const [id, made] of this.#requests) if (gone(made)) this.#requests.delete(id);
  }

  /** Nothing here is waited for: a page with a dialog open would not answer, and commands keep their order. */
  #adopt(sessionId: string): Send {
    const send = this.#connection.session(sessionId);
    this.#sessions.set(sessionId, send);
    const frames = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true };
    send('Target.setAutoAttach', { ...frames, filter: [{ type: 'iframe' }] }).catch(ignore);
    send('Page.enable', {}).catch(ignore);
    send('Network.enable', { maxTotalBufferSize: 1, maxResourceBufferSize: 1 }).catch(ignore);
    this.guard.adopt(send);
    return send;
  }
}
