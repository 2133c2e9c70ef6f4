import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { untilQtHasKeys } from '../atspi/acting/qt-keys.ts';
import { untilProcessIdle } from '../atspi/objects/idle.ts';
import type { Registry } from '../atspi/objects/registry.ts';
import { isRunning, processStatus } from '../linux/process-identity.ts';
import { untilAborted, type InputEvent } from '../port/index.ts';

/** Qt reads its input in a thread of its own. */
const READER = /^(WaylandEventThr|QXcbEventQueue)/;
const PASSES_ON_WITHIN_MS = 250;

/** The process that input is for, and for an X11 window the Shell's, of which XWayland is a child. */
export interface Receiver {
  pid: number;
  shell?: number;
}

/** Wayland cannot ask a client whether it has handled its input. One that has it, answers, and then rests, has. */
export async function caughtUp(
  { pid, shell }: Receiver,
  sent: readonly InputEvent[],
  registry: Registry | undefined,
  signal: AbortSignal,
): Promise<void> {
  const passers = [...(shell ? xwaylandOf(shell) : []), ...readersOf(pid)];
  const deadline = performance.now() + PASSES_ON_WITHIN_MS;
  // One may wake another as it goes to sleep, so each is looked at twice.
  while ([...passers, ...passers].some(isRunning) && performance.now() < deadline)
    await pause(1, null, { signal });
  const answers = () =>
    untilAborted(Promise.all(registry?.known(pid).map((app) => app.answers()) ?? []), signal);
  // The first answer may come in the very turn in which it reads the input.
  await answers().then(answers);
  await untilQtHasKeys(registry, pid, sent, signal);
  await untilProcessIdle(pid, answers, signal);
}

function xwaylandOf(shell: number): number[] {
  return listed(() => readFileSync(`/proc/${shell}/task/${shell}/children`, 'utf8').split(' '), /^Xwayland$/);
}

function readersOf(pid: number): number[] {
  return listed(() => readdirSync(`/proc/${pid}/task`), READER);
}

/** The processes or threads of that name. None, if their parent has gone. */
function listed(ids: () => string[], name: RegExp): number[] {
  try {
    return ids()
      .map(Number)
      .filter((id) => name.test(processStatus(id)?.name ?? ''));
  } catch {
    return [];
  }
}
