import { Authority, type AuthorityOptions } from './authority/authority.ts';
import { StopListener } from './authority/stop-listener.ts';
import { Accepted } from './base/accepted.ts';
import { ClientTokens } from './connect/client-tokens.ts';
import { DeskhandError, familyOf, Listeners, type Desktop, type WindowInfo } from './contract/index.ts';
import { Guards } from './guards.ts';
import { Recorder } from './recording/index.ts';
import { OwnDesktops } from './own-desktops.ts';
import { ProfileStore } from './profiles/store.ts';
import { Preparations } from './session/capture-preparation/preparations.ts';
import { Desk } from './session/desk.ts';
import { PicturesAhead } from './session/pictures-ahead.ts';
import { tightest, type Restrictions } from './session/restrictions.ts';
import { Session, type SessionOptions } from './session/session.ts';
import type { StepObserver } from './session/step-record.ts';
import { SettingsStore, type Settings } from './settings.ts';
import { Vision } from './vision/vision.ts';
import { Workflows } from './workflow/workflows.ts';

interface EngineOptions extends AuthorityOptions {
  desktop: Desktop;
  virtual?: boolean;
  /** Its host holds the home's lock. */
  ownsHome?: boolean;
  /** What the programs on agents' own desktops inherit. */
  env?: NodeJS.ProcessEnv;
  /** Applies to every session. */
  restrictions?: Restrictions;
}

export const MAX_SESSIONS = 64;

/** Told apart in light and dark, and all dark enough for white text. */
const colours = ['#2563eb', '#0f766e', '#9333ea', '#b45309', '#be185d', '#4d7c0f', '#0e7490', '#4f46e5'];

/** The desktops, the authority and the sessions, with no way in from outside the process. */
export class Engine {
  readonly home: string;
  readonly authority: Authority;
  readonly restrictions: Restrictions;
  /** Something that the console shows has changed. */
  readonly changes = new Listeners();
  readonly opened = new Listeners<Session>();
  readonly sessions = new Map<string, Session>();
  readonly observers: StepObserver[] = [];
  readonly recorder: Recorder;
  readonly workflows: Workflows;
  /** The desk of sessions that are given no other. */
  readonly desk: Desk;
  readonly ownDesktops: OwnDesktops;
  readonly vision: Vision;
  readonly profiles: ProfileStore;
  readonly tokens: ClientTokens;
  readonly guards: Guards;
  readonly #settings: SettingsStore;
  readonly #preparations: Preparations;
  readonly #desks = new Map<Desk, StopListener>();
  #closing = false;

  constructor(options: EngineOptions) {
    this.home = options.home;
    this.restrictions = options.restrictions ?? {};
    const accepted = new Accepted(this.home, options.ownsHome);
    this.#settings = new SettingsStore(this.home, accepted);
    this.vision = new Vision({ home: this.home, languages: () => this.settings.ocr_languages });
    this.profiles = new ProfileStore(this.home, process.env, accepted);
    this.tokens = new ClientTokens(this.home, accepted);
    this.authority = new Authority(options, accepted);
    this.observers.push((this.recorder = new Recorder(this)), new PicturesAhead());
    this.workflows = new Workflows(this);
    this.desk = this.addDesk(options.desktop, options.virtual);
    this.ownDesktops = new OwnDesktops(this, options.env);
    this.#preparations = new Preparations(this.home, this.desk);
    const { stop, prompts, policy, protection } = this.authority;
    stop.changes.subscribe(() => this.#followStop());
    this.#settings.confined.subscribe((client) => this.ownDesktops.confine(client));
    this.guards = new Guards(this.authority, [this.#settings, this.profiles, this.tokens], accepted);
    for (const { changes } of [prompts, policy, protection, this.guards])
      changes.subscribe(() => this.changes.emit());
  }

  get settings(): Settings {
    return this.#settings.current;
  }

  changeSettings(changes: Partial<Settings>): void {
    this.#settings.save(changes);
    this.changes.emit();
  }

  addDesk(desktop: Desktop, virtual = false): Desk {
    const desk = new Desk(desktop, virtual);
    const sessions = () => [...this.sessions.values()].filter((session) => session.desk === desk);
    const listener = new StopListener(desk, {
      stop: this.authority.stop,
      settings: () => this.settings,
      // The person's corner also stops agents that work elsewhere.
      attended: () => this.sessions.size > 0,
      controlledWindowInFront: async () => {
        const working = sessions().filter(
          (session) => session.status !== 'taken_over' && session.touched.size,
        );
        if (!working.length) return false;
        const all = await desk.windows(AbortSignal.timeout(1000));
        const controlled = working.flatMap((session) => controlledWindows(session, all));
        return controlled.some((window) => familyOf(window, all).some((member) => member.active));
      },
    });
    desk.events.subscribe(({ type }) => {
      if (type === 'display') for (const session of sessions()) session.observations.clear();
      if (type === 'display' || (type === 'windows' && sessions().length)) this.changes.emit();
    });
    this.#desks.set(desk, listener);
    return desk;
  }

  async removeDesk(desk: Desk): Promise<void> {
    this.#desks.get(desk)?.close();
    this.#desks.delete(desk);
    await desk.desktop.close();
  }

  openSession(options: SessionOptions): Session {
    if (this.#closing) throw new DeskhandError('backend_unavailable', 'Deskhand is shutting down.');
    if (this.sessions.size >= MAX_SESSIONS) this.#mostIdle()?.close();
    if (this.sessions.size >= MAX_SESSIONS) {
      throw new DeskhandError('session_limit_reached', `The host already has ${MAX_SESSIONS} sessions.`, {
        hint: 'Close a client that is no longer needed.',
      });
    }
    const inUse = (colour: string) =>
      [...this.sessions.values()].filter(({ context }) => context.colour === colour).length;
    const session = new Session(options, {
      home: this.home,
      authority: this.authority,
      desk: options.desk ?? this.ownDesktops.running(options.client) ?? this.desk,
      colour: colours.reduce((best, colour) => (inUse(colour) < inUse(best) ? colour : best)),
      restrictions: tightest(this.restrictions, options.restrictions ?? {}),
      observers: this.observers,
      vision: this.vision,
      profiles: this.profiles,
      preparations: this.#preparations,
    });
    this.sessions.set(session.id, session);
    session.changes.subscribe(() => this.changes.emit());
    session.closed.subscribe(() => {
      this.sessions.delete(session.id);
      this.changes.emit();
    });
    this.opened.emit(session);
    this.changes.emit();
    return session;
  }

  async close(): Promise<void> {
    if (this.#closing) return;
    this.#closing = true;
    for (const session of this.sessions.values()) session.close();
    await Promise.all([this.vision.close(), this.#preparations.close()]);
    for (const [desk, listener] of this.#desks) {
      listener.close();
      await desk.releaseInput();
    }
    await this.workflows.close();
    await this.recorder.close();
    await this.ownDesktops.close();
    this.guards.close();
    this.authority.policy.close();
    await this.removeDesk(this.desk);
  }

  /** The session that has least to lose by giving way. One that the operator is dealing with never does. */
  #mostIdle(): Session | undefined {
    const asking = new Set(this.authority.prompts.list().map(({ from }) => from.sessionId));
    // A run has a session of its own, and ends with the one that started it.
    const running = new Set(this.workflows.state.active.map(({ client }) => client));
    const stake = ({ access }: Session) =>
      Math.max(0, ...access.live().map(({ origin }) => (origin === 'rule' ? 1 : 2)));
    return [...this.sessions.values()]
      .filter(({ id, status, access }) => status === 'active' && !asking.has(id) && !access.hasRevocations)
      .filter((session) => session.idleMs > session.givesWayAfterMs && !running.has(session.options.client))
      .sort((a, b) => stake(a) - stake(b) || b.idleMs - a.idleMs)[0];
  }

  #followStop(): void {
    const stopped = this.authority.stop.error();
    for (const session of this.sessions.values()) {
      if (stopped) session.halt(stopped);
      // The person may have changed anything meanwhile.
      else session.observations.clear();
    }
    if (stopped) for (const desk of this.#desks.keys()) void desk.releaseInput();
    this.changes.emit();
  }
}

/** The windows that a session has worked and still holds a grant on, the latest first. A dialog counts as its owner. */
export function controlledWindows(session: Session, all: readonly WindowInfo[]): WindowInfo[] {
  const grants = session.access.live();
  const covered = (window: WindowInfo) => grants.some((grant) => grant.covers(window, all));
  const top = (window: WindowInfo): WindowInfo =>
    all.find((other) => !other.owner && covered(other) && familyOf(other, all).includes(window)) ?? window;
  const touched = [...session.touched]
    .reverse()
    .flatMap((handle) => all.find((window) => window.handle === handle) ?? []);
  const { protection } = session.context.authority;
  return [
    ...new Set(touched.filter((window) => covered(window) && !protection.reason(window, all)).map(top)),
  ];
}
