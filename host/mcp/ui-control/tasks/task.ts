import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Grant } from '../../../authority/grant.ts';
import { DeskhandError } from '../../../contract/index.ts';
import type { Session } from '../../../session/pipeline/session.ts';
import { askForAccess } from '../../../session/queries/access.ts';
import type { ToolCall } from '../../tool.ts';
import { Bindings, targetOf, type Binding } from '../bindings.ts';
import { INTERFACE_VERSION } from '../bridge/protocol.ts';
import { windowState } from '../windows.ts';
import { abilitiesOf, describeTask, type TaskTerms } from './terms.ts';

/** One window, some methods and actions, and a time, under one grant. */
export interface Task {
  id: string;
  terms: TaskTerms;
  binding: Binding;
  grant: Grant;
  recordingFolder?: string;
  /** How many it has taken. */
  pictures: number;
  /** The window as it was when its latest capture preparation began. */
  beforePreparation?: object;
}

const IDLE_MS = 15 * 60_000;
const TASKS_REMEMBERED = 64;
/** The latest last. */
const tasksOf = new WeakMap<Session, Task[]>();

export function findTask({ session }: ToolCall, id: string): Task {
  const task = tasksOf.get(session)?.find((one) => one.id === id);
  if (task) return task;
  throw new DeskhandError('not_found', 'This connection has no such task.', { hint: 'Call start_task.' });
}

export function statusOf(call: ToolCall, { binding, grant }: Task): 'started' | 'stopped' | 'expired' {
  if (!Bindings.of(call).get(binding.id) || grant.revoked) return 'stopped';
  return grant.remainingMs > 0 ? 'started' : 'expired';
}

export function taskContext({ id, binding }: Task) {
  return { provider: 'dcc-cua', runtime_version: INTERFACE_VERSION, task_id: id, target: targetOf(binding) };
}

/** Starts and stops take turns, since each changes the connection's grants. */
export function inOrder<T>(call: ToolCall, work: () => Promise<T>): Promise<T> {
  return Bindings.of(call).inTurn(call, 'tasks', work);
}

export async function startTask(call: ToolCall, terms: TaskTerms): Promise<Task> {
  const bindings = Bindings.of(call);
  const earlier = tasksOf.get(call.session) ?? [];
  const last = earlier.at(-1);
  if (last && statusOf(call, last) === 'started')
    throw new DeskhandError('session_limit_reached', 'A connection runs one task at a time.', {
      hint: `Stop ${last.id} first.`,
    });
  const pending = last && (await bindings.stop(last.binding.id));
  if (pending) throw new DeskhandError('cleanup_unknown', pending);

  const id = `task-${randomUUID()}`;
  const recordingFolder = terms.allow_recording ? path.join(recordingRoot(call), id) : undefined;
  const { target_process_id: process_id, target_window_handle: window_handle } = terms;
  return bindings.inTurn(call, `mcp-${id}`, async () => {
    const binding = await bindings.bind(call, `mcp-${id}`, { process_id, window_handle });
    binding.idleMs = IDLE_MS;
    try {
      const asked = { task: describeTask(terms), can: abilitiesOf(terms), minutes: terms.ttl_minutes };
      // Only the same task may have what the operator allowed for one that did not start.
      if (call.session.access.live().some(({ task }) => task !== asked.task)) call.session.release();
      const [grant] = (await askForAccess(call, { ...asked, windows: [window_handle] })).grants;
      if (!grant) throw new DeskhandError('permission_denied', 'The task was given no grant.');
      // Its title may be known now.
      await windowState(call, binding);
      const task = { id, terms, binding, grant, recordingFolder, pictures: 0 };
      tasksOf.set(call.session, [...earlier.slice(1 - TASKS_REMEMBERED), task]);
      return task;
    } catch (error) {
      bindings.forget(binding.id);
      throw error;
    }
  });
}

function recordingRoot({ session }: ToolCall): string {
  const root = session.options.env?.DCC_CUA_RECORDING_OUTPUT_ROOT;
  if (root && path.isAbsolute(root)) return root;
  throw new DeskhandError(
    'invalid_request',
    'allow_recording needs an absolute path in DCC_CUA_RECORDING_OUTPUT_ROOT.',
  );
}
