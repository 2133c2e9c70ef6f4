import { randomUUID } from 'node:crypto';
import { DeskhandError, isOnScreen } from '../../../contract/index.ts';
import { describeIssue } from '../../../base/text.ts';
import { runStep } from '../../../session/pipeline/pipeline.ts';
import type { Session } from '../../../session/pipeline/session.ts';
import { findWindows } from '../../../session/queries/choose-window.ts';
import { listWindows } from '../../../session/queries/windows.ts';
import { recorded } from '../../compat/refusals.ts';
import type { ToolServices } from '../../services.ts';
import { shortJson } from '../../short-failures.ts';
import type { ToolCall } from '../../tool.ts';
import { effectShape } from '../actions.ts';
import { Bindings, targetOf, type Binding } from '../bindings.ts';
import { record } from '../recording.ts';
import { listedShape, sentShape } from '../shapes.ts';
import { activate, changeWindow, invokeMenu, windowState } from '../windows.ts';
import { findElements, observe, waitForElement } from './elements.ts';
import { completedShape, executeAction } from './host-action.ts';
import { NotGranted, type Flag } from './not-granted.ts';
import { capabilities, errorReply, PONG, PROTOCOL_VERSION, type Answer } from './protocol.ts';
import { parseFrame, Request, type Grant } from './requests.ts';

type ParamsOf<Method extends Request['method']> = Extract<Request, { method: Method }>['params'];

/** Its callers end the bridge when an answer takes 35 s. */
const CALL_TIMEOUT_MS = 33_000;

/** The host's side of `deskhand host-jsonl`: one answer for each line, whatever the line holds. */
export class Bridge {
  readonly #services: ToolServices;
  readonly #session: Session;
  readonly #opened = new WeakMap<Binding, { grant: Grant; capability: string }>();

  constructor({ services, session }: { services: ToolServices; session: Session }) {
    this.#services = services;
    this.#session = session;
  }

  async answer(line: string): Promise<Answer> {
    const frame = parseFrame(line);
    const parsed = Request.safeParse({ params: {}, ...frame });
    const tool = parsed.success ? parsed.data.method : 'unknown method';
    const { reply, png } = await this.#session.call(
      tool,
      { timeoutMs: CALL_TIMEOUT_MS },
      async (plain): Promise<Answer> => {
        const call = Object.assign(plain, { services: this.#services });
        try {
          if (parsed.success) return await this.#run(call, parsed.data);
          const issues = parsed.error.issues.slice(0, 5).map(describeIssue).join('; ').slice(0, 1000);
          throw new DeskhandError(
            'invalid_request',
            frame ? issues : 'A request is one JSON object on one line.',
          );
        } catch (thrown) {
          const { code, message, hint, inputSent } = await recorded(call, thrown);
          const named =
            thrown instanceof NotGranted && code === thrown.code ? `${thrown.flag}_not_granted` : code;
          return { reply: shortJson(errorReply(named, message, { hint, input_sent: sentShape(inputSent) })) };
        }
      },
    );
    const id = frame?.request_id;
    const warnings = this.#session.takeNotices();
    const requestId = typeof id === 'string' || typeof id === 'number' ? id : undefined;
    return { reply: { request_id: requestId, ...reply, ...(warnings.length > 0 && { warnings }) }, png };
  }

  async #run(call: ToolCall, request: Request): Promise<Answer> {
    if (request.method === 'ping') return { reply: PONG };
    if (request.method === 'hello')
      return {
        reply: {
          type: 'hello',
          protocol_version: PROTOCOL_VERSION,
          client_name: request.params.client_name,
          capabilities,
        },
      };
    if (request.method === 'list_windows') return { reply: await windowsShape(call, request.params) };
    const bindings = Bindings.of(call);
    const { session_id: id } = request.params;
    const { reply, png } = await bindings.inTurn(call, id, async (): Promise<Answer> => {
      if (request.method === 'open_session')
        return { reply: await this.#open(call, bindings, request.params) };
      if (request.method === 'stop_session') {
        return {
          reply: { type: 'session_stopped', cleanup_pending: (await bindings.stop(id)) !== undefined },
        };
      }
      const binding = bindings.get(id);
      const opened = binding && this.#opened.get(binding);
      const { task_grant_id: grantId, window_capability: capability } = request.params;
      if (!opened || opened.capability !== capability || opened.grant.task_grant_id !== grantId) {
        throw new DeskhandError('permission_denied', 'No open session has that id, grant and capability.');
      }
      return this.#inSession(call, await bindings.bind(call, id, {}), opened.grant, request);
    });
    return { reply: { ...reply, session_id: id }, png };
  }

  async #open(call: ToolCall, bindings: Bindings, params: ParamsOf<'open_session'>) {
    const { session_id: id, grant } = params;
    if (bindings.get(id))
      throw new DeskhandError('invalid_request', 'A session with that id is open already.');
    const binding = await bindings.bind(call, id, grant);
    try {
      // The first touch, for which the operator may be asked.
      await windowState(call, binding);
      if (params.activate_before) await activate(call, binding, true);
    } catch (error) {
      bindings.forget(id);
      throw error;
    }
    binding.idleMs = params.idle_timeout_ms;
    const capability = randomUUID();
    this.#opened.set(binding, { grant, capability });
    return { type: 'session_opened', window_capability: capability, target: targetOf(binding) };
  }

  async #inSession(
    call: ToolCall,
    binding: Binding,
    grant: Grant,
    {
      method,
      params,
    }: Exclude<Request, { method: 'ping' | 'hello' | 'list_windows' | 'open_session' | 'stop_session' }>,
  ): Promise<Answer> {
    const need = (flag: Flag) => {
      if (!grant[`allow_${flag}`]) throw new NotGranted(flag);
    };
    switch (method) {
      case 'snapshot':
      case 'accessibility_snapshot': {
        const { reply, png } = await observe(call, binding, method, params);
        return { reply, png: png?.toString('base64') };
      }
      case 'find':
        return { reply: await findElements(call, binding, params.query) };
      case 'wait_for':
        return { reply: await waitForElement(call, binding, params.condition) };
      case 'execute_action':
        return { reply: completedShape(await executeAction(call, binding, params, !!grant.allow_raw_input)) };
      case 'set_window_frame': {
        const effect = effectShape(
          await changeWindow(call, binding, { action: 'frame', bounds: params.frame }),
        );
        const result = { success: effect === 'confirmed', effect, state: await windowState(call, binding) };
        return { reply: { type: 'window_frame_set', result } };
      }
      case 'get_window_state':
        return { reply: { type: 'window_state', state: await windowState(call, binding) } };
      case 'change_window_state': {
        const effect = effectShape(await activate(call, binding, params.operation === 'restore_activate'));
        const state = await windowState(call, binding);
        return { reply: { type: 'window_state_changed', operation: params.operation, effect, state } };
      }
      case 'invoke_menu':
        need('menu_invoke');
        return {
          reply: {
            type: 'menu_invoked',
            result: (await invokeMenu(call, binding, params.request.path)).result,
          },
        };
      case 'resume_session':
        // It is refused until the operator has resumed, and then has nothing left to do.
        binding.current = undefined;
        return runStep(call, { verb: 'resume' }, () =>
          Promise.resolve({ reply: { type: 'session_resumed' } }),
        );
      case 'recording_start':
        need('recording');
        return {
          reply: { type: 'recording_started', result: await record(call, binding, 'start', params.request) },
        };
      case 'recording_state':
        return { reply: { type: method, result: await record(call, binding, 'state') } };
      case 'recording_stop':
        return { reply: { type: 'recording_stopped', result: await record(call, binding, 'stop') } };
    }
  }
}

async function windowsShape(call: ToolCall, asked: ParamsOf<'list_windows'>) {
  const { app, pid, window_id: handle, window_title: title, on_screen_only: onScreen } = asked;
  const all = await listWindows(call);
  const named = await findWindows(call, { app, pid, handle, title });
  const windows = all.flatMap((listed, index) => {
    const window = named.find((one) => one.handle === listed.handle);
    const fits =
      window && (title === undefined || window.title === title) && (!onScreen || isOnScreen(window));
    return fits ? listedShape(window, all.length - index) : [];
  });
  return { type: 'windows', windows };
}
