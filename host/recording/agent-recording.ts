import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { appKey } from '../authority/policy/rules.ts';
import { DeskhandError, type RecordingStatus, type WindowHandle } from '../contract/index.ts';
import { runStep } from '../session/pipeline/pipeline.ts';
import type { Call, Session } from '../session/pipeline/session.ts';
import type { Recorder } from './recorder.ts';
import type { Take } from './session-recorder.ts';

interface RecordingRequest {
  action: 'start' | 'state' | 'stop';
  /** For `start`: only this window. */
  window?: WindowHandle;
  video?: boolean;
  /** For `start`: a new or empty folder to write to. */
  folder?: string;
}

export interface RecordingReport extends RecordingStatus {
  folder: string;
  startedBy: 'agent' | 'operator' | 'rule';
}

/** An agent's start, state and stop, for every tool set. No report means that nothing has been recorded. */
export function controlRecording(
  call: Call,
  recorder: Recorder,
  { action, window, video, folder }: RecordingRequest,
): Promise<RecordingReport | undefined> {
  const { session } = call;
  const only = action === 'start' ? window : undefined;
  const spec = { verb: 'recording', window: only, anyOf: ['record'], arguments: { action, video } } as const;
  return runStep(call, spec, async (step) => {
    step.record.target = action;
    const mine = recorder.of(session);
    if (action === 'state') return report(mine.takes.at(-1) ?? mine.agents ?? mine.operators);
    if (action === 'stop') {
      if (!mine.agents) throw cannotStop(mine.takes.length > 0);
      await recorder.stop(mine.agents.recording, 'task', session);
      return report(mine.agents);
    }

    if (only === undefined) requireRecordAbility(session);
    else await step.need('see');
    const running = mine.agents?.recording.open ? mine.agents : undefined;
    if (running && (running.only !== only || (folder !== undefined && folder !== running.recording.folder))) {
      throw new DeskhandError('invalid_request', 'Another recording is running.', { hint: 'Stop it first.' });
    }
    const pixels =
      only === undefined ? session.access.live().find((grant) => grant.pixels)?.pixels : step.pixels;
    const root = pixels?.recording?.output_root;
    const isElsewhere =
      folder !== undefined && (!root || path.dirname(path.resolve(folder)) !== path.resolve(root));
    if (pixels && (video === false || isElsewhere)) {
      throw new DeskhandError(
        'invalid_action',
        'A pixels-only grant records video only, where the operator says.',
        {
          hint: 'Start it with no folder, and without turning video off.',
        },
      );
    }
    const encoder = video || pixels ? await step.progress.race(recorder.findEncoder()) : undefined;
    const take = recorder.start(session, {
      by: 'agent',
      only,
      folder: folder ?? (root && path.join(root, randomUUID())),
    });
    if (encoder) recorder.addVideo(session, take, encoder);
    return report(take);
  });
}

function report(take: Take | undefined): RecordingReport | undefined {
  return (
    take && { ...take.recording.status, folder: take.recording.folder, startedBy: take.recording.startedBy }
  );
}

function cannotStop(operatorRecords: boolean): DeskhandError {
  return operatorRecords
    ? new DeskhandError('permission_denied', "This recording is the operator's, and only they can stop it.", {
        hint: 'It ends by itself when you call release.',
      })
    : new DeskhandError('invalid_request', 'You have started no recording.');
}

/** A standing rule counts before its first touch. Each step is checked again for its own window. */
function requireRecordAbility({ access, context }: Session): void {
  const byRule = context.authority.policy.view().rules.map(({ app }) => access.ruleAbilities(appKey(app)));
  const held = [...access.live().map(({ can }) => can), ...byRule];
  if (held.some((can) => can.includes('record') && can.includes('see'))) return;
  throw new DeskhandError('permission_denied', 'No grant includes both "record" and "see".', {
    hint: 'Ask for them with request_access.',
    facts: { nextTool: 'request_access' },
  });
}
