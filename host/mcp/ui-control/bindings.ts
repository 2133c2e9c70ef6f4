import { DeskhandError, messageOf, type Ending, sameProcess } from '../../contract/index.ts';
import type { Recording } from '../../recording/recording.ts';
import { findWindows } from '../../session/queries/choose-window.ts';
import { readWindowState } from '../../session/queries/window-state.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import { Turns } from '../../session/desktop/turns.ts';
import type { KeptSnapshot } from './kept-snapshot.ts';
import { narrowed, requireSameWindow, windowIn } from './scope.ts';
import { readVariables, type Scope, type Variables } from './variables.ts';
import type { ToolServices } from '../services.ts';

/** One logical session: a window, and the one snapshot that may be acted on. */
export interface Binding {
  id: string;
  /** As last listed. */
  window: ShownWindow;
  scope: Scope;
  current?: KeptSnapshot;
  /** The last snapshot, spent or not, against which the next one's changes are told. */
  previous?: KeptSnapshot;
  recording?: Recording;
  /** It ends after this long without a call, where that is not what the variables say. */
  idleMs?: number;
}

const MAX_BINDINGS = 32;
const all = new WeakMap<Session, Bindings>();

export function sessionName(asked = ''): string {
  return asked.replace(/[^\w.-]/gu, '_').slice(0, 80) || 'default';
}

/** A connection's logical sessions. They share its one engine session, so a new name escapes no pause, limit or revocation. */
export class Bindings {
  readonly variables: Variables;
  readonly #services: ToolServices;
  readonly #session: Session;
  readonly #open = new Map<string, Binding>();
  readonly #idleTimers = new Map<string, NodeJS.Timeout>();
  readonly #turns = new Turns<string>();

  private constructor(services: ToolServices, session: Session) {
    this.variables = readVariables(session.options.env);
    this.#services = services;
    this.#session = session;
    session.closed.subscribe(() => this.#idleTimers.forEach((timer) => clearTimeout(timer)));
  }

  static of({ services, session }: { services: ToolServices; session: Session }): Bindings {
    const bindings = all.get(session) ?? new Bindings(services, session);
    all.set(session, bindings);
    return bindings;
  }

  get(id: string): Binding | undefined {
    return this.#open.get(id);
  }

  /** For a session that could not be opened after all. Its prompt stays up for the next attempt. */
  forget(id: string): void {
    this.#open.delete(id);
  }

  /** Runs one logical session's calls in order, and ends it when it has had none for its lease. */
  async inTurn<T>({ progress }: Call, id: string, work: () => Promise<T>): Promise<T> {
    const endTurn = await this.#turns.take(id, progress);
    clearTimeout(this.#idleTimers.get(id));
    try {
      return await work();
    } finally {
      this.#idleTimers.delete(id);
      const open = this.#open.get(id);
      const idleMs = open?.idleMs ?? this.variables.idleMs;
      if (open)
        this.#idleTimers.set(id, setTimeout(() => void this.stop(id, 'disconnected'), idleMs).unref());
      endTurn();
    }
  }

  /** Opens the session on first use. It grants nothing: each step is authorized by itself. */
  async bind(call: Call, id: string, asked: Scope): Promise<Binding> {
    const { identities } = this.#session;
    const scope = narrowed(this.variables.scope, asked);
    const open = this.#open.get(id);
    if (open) {
      const [now] = await findWindows(call, { handle: open.window.handle });
      if (now && sameProcess(now.process, open.window.process)) open.window = now;
      if (asked.window_title !== undefined) await learnTitle(call, open);
      requireSameWindow(open.window, open.scope, asked);
      // Whatever another session has bound since, the pipeline must compare the window with this one's.
      identities.set(open.window.handle, open.window.process);
      return open;
    }
    if (this.#open.size >= MAX_BINDINGS) {
      throw new DeskhandError('session_limit_reached', `${MAX_BINDINGS} sessions are open already.`);
    }
    const window = await windowIn(call, scope, this.variables);
    identities.set(window.handle, window.process);
    const binding = { id, window, scope };
    this.#open.set(id, binding);
    return binding;
  }

  /** Never fails. Gives what could not be tidied up; the session then stays, so that stopping can be repeated. */
  async stop(id: string, ending: Ending = 'task'): Promise<string | undefined> {
    const session = this.#session;
    const binding = this.#open.get(id);
    if (!binding) return undefined;
    binding.current = undefined;
    try {
      if (binding.recording) await this.#services.recorder.stop(binding.recording, ending, session);
    } catch (error) {
      return messageOf(error);
    }
    const preparation = session.context.preparations.of(session);
    if (preparation?.window === binding.window.handle) {
      await preparation.restore();
      if (!preparation.journal.cleanup_verified) return preparation.journal.failure;
    }
    this.#open.delete(id);
    if (this.#open.size) return undefined;
    if (ending !== 'task') this.#services.recorder.endTask(session, ending);
    session.release();
    return undefined;
  }
}

/** For a check by title before the window's first use, which then comes first. */
export async function learnTitle(call: Call, binding: Binding): Promise<void> {
  if (binding.window.untitled) binding.window = (await readWindowState(call, binding.window.handle)).window;
}

export function targetOf({ window }: Binding) {
  return { process_id: window.process.pid, window_handle: window.handle, window_title: window.title };
}
