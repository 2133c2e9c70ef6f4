import type { Holds } from '../../authority/supervision/holds.ts';
import { DeskhandError, Listeners, type ProcessIdentity } from '../../contract/index.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import { tightest } from '../pipeline/restrictions.ts';
import { Session, type SessionContext, type SessionOptions } from '../pipeline/session.ts';

export const MAX_SESSIONS = 64;

/** Told apart in light and dark, and all dark enough for white text. */
const colours = ['#2563eb', '#0f766e', '#9333ea', '#b45309', '#be185d', '#4d7c0f', '#0e7490', '#4f46e5'];

interface SessionsSetup {
  /** What all sessions share. It is asked for at each opening, since some of it needs this registry to exist. */
  context(): Omit<SessionContext, 'desktop' | 'colour' | 'takeOver'>;
  holds: Holds;
  /** Where a client works, unless its tool set asks for another desktop. */
  desktopOf(client: string): SharedDesktop;
  /** Whether a run that this client started is going on. It would end with the client's session. */
  hasRun(client: string): boolean;
}

/** The open sessions. */
export class Sessions {
  readonly opened = new Listeners<Session>();
  /** One has opened, closed or changed. */
  readonly changes = new Listeners();
  readonly #setup: SessionsSetup;
  readonly #open = new Map<string, Session>();
  #closing = false;

  constructor(setup: SessionsSetup) {
    this.#setup = setup;
    setup.holds.changes.subscribe(() => this.all().forEach((session) => session.followHolds()));
    setup.holds.handedBack.subscribe((takeOver) =>
      this.all().forEach((session) => session.handedBack(takeOver)),
    );
  }

  get size(): number {
    return this.#open.size;
  }

  /** The oldest first. */
  all(): Session[] {
    return [...this.#open.values()];
  }

  has(id: string): boolean {
    return this.#open.has(id);
  }

  require(id: string): Session {
    const session = this.#open.get(id);
    if (session) return session;
    throw new DeskhandError('not_found', 'That session has ended.');
  }

  open(options: SessionOptions): Session {
    if (this.#closing) throw new DeskhandError('backend_unavailable', 'Deskhand is shutting down.');
    if (this.size >= MAX_SESSIONS) this.#mostIdle()?.close();
    if (this.size >= MAX_SESSIONS) {
      throw new DeskhandError('session_limit_reached', `The host already has ${MAX_SESSIONS} sessions.`, {
        hint: 'Close a client that is no longer needed.',
      });
    }
    const context = this.#setup.context();
    const inUse = (colour: string) => this.all().filter((other) => other.context.colour === colour).length;
    const session = new Session(options, {
      ...context,
      desktop: options.desktop ?? this.#setup.desktopOf(options.client),
      colour: colours.reduce((best, colour) => (inUse(colour) < inUse(best) ? colour : best)),
      takeOver: (client, need, process) => this.takeOver(client, need, process),
      restrictions: tightest(context.restrictions, options.restrictions ?? {}),
    });
    this.#open.set(session.id, session);
    session.changes.subscribe(() => this.changes.emit());
    session.closed.subscribe(() => {
      this.#open.delete(session.id);
      this.changes.emit();
    });
    this.opened.emit(session);
    this.changes.emit();
    return session;
  }

  /** Holds the client, and keeps from every agent each process that any of its sessions has a grant on or works in. */
  takeOver(client: string, need?: string, also?: ProcessIdentity): void {
    const had = this.all()
      .filter(({ options }) => options.client === client)
      .flatMap(({ access, touched, identities }) => [
        ...access.live().flatMap(({ scopes }) => scopes.flatMap(({ process }) => process ?? [])),
        ...[...touched].flatMap((handle) => identities.get(handle) ?? []),
      ]);
    this.#setup.holds.takeOver(client, also ? [...had, also] : had, need);
  }

  close(): void {
    this.#closing = true;
    for (const session of this.all()) session.close();
  }

  /** The session that has least to lose by giving way. One that waits for the operator's answer never does. */
  #mostIdle(): Session | undefined {
    const asking = new Set(
      this.#setup
        .context()
        .authority.prompts.list()
        .map(({ from }) => from.sessionId),
    );
    const stake = ({ access, status }: Session) =>
      // A pause or take-over outlives the session, so it is only the last to go.
      Math.max(
        status === 'active' ? 0 : 3,
        ...access.live().map(({ origin }) => (origin === 'rule' ? 1 : 2)),
      );
    return this.all()
      .filter(({ id, access }) => !asking.has(id) && !access.hasRevocations)
      .filter(
        (session) => session.idleMs > session.givesWayAfterMs && !this.#setup.hasRun(session.options.client),
      )
      .sort((a, b) => stake(a) - stake(b) || b.idleMs - a.idleMs)[0];
  }
}
