import { mkdirSync } from 'node:fs';
import { DeskhandError, messageOf } from '../../../native/port/index.ts';
import { saveStop, stopDescriptions } from '../../authority/stop/stop-file.ts';
import { isHomeLocked } from '../../base/home-lock.ts';
import { defaultHomes } from '../../base/home.ts';
import { silentHost } from '../../client/connect.ts';
import { findHostProcess } from '../../client/host-process.ts';
import { askHostToStop } from '../../client/stop-host.ts';
import { isPipeClaimed } from '../../client/windows-pipe.ts';

const PROMPT_ANSWER_MS = 300;
const LATE_ANSWER_MS = 15_000;
const STOPPED = 'Stopped. No agent can work until you resume, in the console or with "deskhand resume".';

export async function stop(): Promise<void> {
  const outcomes = await Promise.allSettled(defaultHomes().map(stopIn));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  console.log(STOPPED);
}

/** The file comes first: a host that holds the home's lock looks for it before each thing that it sends. */
async function stopIn(home: string): Promise<void> {
  const whyUnsaved = save(home);
  const request = await askHostToStop(home);
  try {
    let confirmed = await request?.confirmed(PROMPT_ANSWER_MS);
    const host = confirmed ? undefined : findHostProcess(home);
    const locked = !confirmed && (host?.holdsLock || (await isHomeLocked(home)));
    if (!whyUnsaved && (confirmed || locked)) return;
    if (!host?.suspended) confirmed ||= await request?.confirmed(LATE_ANSWER_MS);
    const stillWorks = !confirmed && (locked || !!host || !!request || isPipeClaimed(home));
    if (!stillWorks && !whyUnsaved) return;
    if (stillWorks) throw notStopped(host, whyUnsaved);
    const now = confirmed ? 'The host that is running has halted all work' : 'No host is running';
    throw new DeskhandError('backend_error', `${now}, but one that starts later will let agents work.`, {
      hint: `The Stop could not be saved: ${whyUnsaved}\nMend that, and run "deskhand stop" again.`,
    });
  } finally {
    request?.close();
  }
}

function save(home: string): string | undefined {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (error) {
    return messageOf(error);
  }
  return saveStop(home, { cause: 'command', description: stopDescriptions.command, at: Date.now() });
}

function notStopped(host: ReturnType<typeof findHostProcess>, whyUnsaved?: string): DeskhandError {
  const why = whyUnsaved
    ? `The Stop could not be saved: ${whyUnsaved}`
    : 'It is of an earlier version, which reads a saved Stop only when it starts.';
  const end = host ? `end it with "kill ${host.suspended ? '-KILL ' : ''}${host.pid}"` : 'end it';
  return new DeskhandError('transport_error', `Agents may still work. ${silentHost(host).message} ${why}`, {
    hint: host?.suspended ? `To be sure, ${end}.` : `Use its Stop button or keys, or ${end}.`,
  });
}
