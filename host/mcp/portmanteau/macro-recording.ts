import type { Session } from '../../session/pipeline/session.ts';
import { findWindows } from '../../session/queries/choose-window.ts';
import type { Tool } from '../tool.ts';
import { requestIn, type Result } from './define.ts';
import { MAX_MACRO_STEPS, type MacroStep } from './macro-files.ts';
import { aimedWindow } from './macro-windows.ts';
import { snapshotNamed } from './state.ts';
import type { Request } from './unused-arguments.ts';

export interface Recording {
  name: string;
  started: number;
  steps: MacroStep[];
}

/** The macro that each session is recording. Only that session's own calls go into it. */
export const recordings = new WeakMap<Session, Recording>();

/** Which window these act in is known only afterwards. */
const choosingOwnWindow = new Set(['automation_smart.click', 'automation_shortcut.send']);

/** A snapshot ends with its session, so its element is kept by name where no other has that name. */
function lasting(session: Session, request: Request): Request {
  const { snapshot_id, element_index, ...rest } = request;
  const selector = snapshotNamed(session, String(snapshot_id))?.selectors[Number(element_index)];
  return selector ? { ...rest, ...selector } : request;
}

/** The same tool, whose calls also go into the macro that is being recorded. One that did nothing is left out. */
export function recordable(tool: Tool): Tool {
  return {
    ...tool,
    prepare(raw) {
      const run = tool.prepare(raw);
      return async (call) => {
        const recording = recordings.get(call.session);
        if (!recording) return run(call);
        const request = requestIn(raw) ?? {};
        const named = await aimedWindow(call, tool.name, request);
        const open = choosingOwnWindow.has(`${tool.name}.${String(request.operation)}`)
          ? await findWindows(call, {})
          : [];
        const reply = await run(call);
        const { status, data } = reply.structuredContent as unknown as Result;
        if (status !== 'success' && !(data as { verify?: object } | null)?.verify) return reply;
        const worked = [...call.session.touched].at(-1);
        const before = named ?? open.find(({ handle }) => handle === worked);
        // At a first use, the title could not be seen before.
        const aimed = before?.untitled ? await aimedWindow(call, '', { handle: before.handle }) : before;
        const { handle, process, title } = aimed ?? before ?? {};
        recording.steps.push({
          tool: tool.name.replace(/^automation_/, ''),
          params: lasting(call.session, request),
          outcome: { status },
          ...(handle &&
            process && { window: { handle, pid: process.pid, app: process.app, title: title ?? '' } }),
        });
        // One step more than the limit marks the recording as too long.
        recording.steps.length = Math.min(recording.steps.length, MAX_MACRO_STEPS + 1);
        return reply;
      };
    },
  };
}
