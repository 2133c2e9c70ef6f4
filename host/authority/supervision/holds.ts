import {
  DeskhandError,
  Listeners,
  type HoldView,
  type ProcessIdentity,
  type SessionView,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Decision } from '../decisions.ts';
import { ownerChain } from '../grant.ts';
import type { SavedDecisions, TakeOver } from './saved-decisions.ts';

/** Pauses and take-overs. They belong to a client, whatever its sessions do, and only the operator ends them. */
export class Holds {
  readonly changes = new Listeners();
  readonly handedBack = new Listeners<TakeOver>();
  readonly #saved: SavedDecisions;
  readonly #decisions: Listeners<Decision>;

  constructor(saved: SavedDecisions, decisions: Listeners<Decision>) {
    this.#saved = saved;
    this.#decisions = decisions;
  }

  statusOf(client: string): SessionView['status'] {
    const { lost, pauses } = this.#saved.current;
    if (this.#takeOverOf(client)) return 'taken_over';
    return lost || pauses.some((pause) => pause.client === client) ? 'paused' : 'active';
  }

  pause(client: string): void {
    const { pauses } = this.#saved.current;
    if (pauses.some((pause) => pause.client === client)) return;
    this.#saved.change({ pauses: [...pauses, { client, since: Date.now() }] });
    this.#decided({ type: 'paused', client });
  }

  /** Without a client, ends the pause of all that a lost file has caused. */
  unpause(client?: string): void {
    const { lost, pauses } = this.#saved.current;
    const others = pauses.filter((pause) => pause.client !== client);
    if (client === undefined ? !lost : others.length === pauses.length) return;
    this.#saved.change({ pauses: others, lost: client === undefined ? undefined : lost });
    this.#decided({ type: 'continued', client });
  }

  /** No agent sees or works `processes` until the person hands back. */
  takeOver(client: string, processes: readonly ProcessIdentity[], need?: string): void {
    const earlier = this.#takeOverOf(client);
    const held = new Map(
      [...(earlier?.processes ?? []), ...processes].map(({ pid, started, app }) => [
        `${pid} ${started}`,
        { pid, started, app },
      ]),
    );
    const others = this.#saved.current.takeOvers.filter((other) => other !== earlier);
    const since = earlier?.since ?? Date.now();
    const takeOver = { client, since, need: need ?? earlier?.need, processes: [...held.values()] };
    this.#saved.change({ takeOvers: [...others, takeOver] });
    this.#decided({ type: 'taken_over', client });
  }

  handBack(client: string): void {
    const ended = this.#takeOverOf(client);
    if (!ended) return;
    this.#saved.change({ takeOvers: this.#saved.current.takeOvers.filter((other) => other !== ended) });
    this.handedBack.emit(ended);
    this.#decided({ type: 'handed_back', client });
  }

  /** Why no agent or recording may see or work `window` now, if that is so. */
  whyHeld(window: WindowInfo, all: readonly WindowInfo[]): DeskhandError | undefined {
    const [held] = this.#on(window, all);
    return held && withPerson(held);
  }

  /** The same for the console's own pictures, which stop only while the person may be entering something private. */
  whyPrivate(window: WindowInfo, all: readonly WindowInfo[]): DeskhandError | undefined {
    const held = this.#on(window, all).find(({ need }) => need);
    return held && withPerson(held);
  }

  /** `open` are the windows of every desktop, once they have been listed: a process that has none left is not named. */
  view(open: readonly WindowInfo[]): HoldView[] {
    const { lost, pauses, takeOvers } = this.#saved.current;
    const appsOf = (takeOver: TakeOver) =>
      (open.length ? open.map(({ process }) => process) : takeOver.processes)
        .filter((process) => includesProcess(takeOver, process))
        .map(({ app }) => app);
    return [
      ...(lost ? [{ kind: 'pause' as const, ...lost }] : []),
      ...takeOvers.map((takeOver) => {
        const { client, since, need } = takeOver;
        return { kind: 'take_over' as const, client, since, need, apps: [...new Set(appsOf(takeOver))] };
      }),
      ...pauses.map((pause) => ({ kind: 'pause' as const, ...pause })),
    ];
  }

  #takeOverOf(client: string): TakeOver | undefined {
    return this.#saved.current.takeOvers.find((takeOver) => takeOver.client === client);
  }

  #on(window: WindowInfo, all: readonly WindowInfo[]): TakeOver[] {
    return this.#saved.current.takeOvers.filter((takeOver) =>
      ownerChain(window, all).some(({ process }) => includesProcess(takeOver, process)),
    );
  }

  #decided(decision: Decision): void {
    this.changes.emit();
    this.#decisions.emit(decision);
  }
}

export function includesProcess(
  { processes }: { processes: readonly Pick<ProcessIdentity, 'pid' | 'started'>[] },
  { pid, started }: Pick<ProcessIdentity, 'pid' | 'started'>,
): boolean {
  return processes.some((held) => held.pid === pid && held.started === started);
}

function withPerson({ need = 'working' }: TakeOver): DeskhandError {
  return new DeskhandError('user_active', `The person is ${need} there, so capture is paused.`, {
    hint: 'Wait until they hand back, then take a new snapshot.',
  });
}
