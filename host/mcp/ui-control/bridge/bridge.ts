import { randomUUID } from 'node:crypto';
import { DeskhandError } from '../../../contract/index.ts';
import { runStep } from '../../../session/pipeline/pipeline.ts';
import { snapshot } from '../../../session/queries/snapshot.ts';
import type { Session } from '../../../session/pipeline/session.ts';
import { describeIssue } from '../../../base/text.ts';
import { shortJson } from '../../short-failures.ts';
import type { ToolCall } from '../../tool.ts';
import { actOnSnapshot, effectShape, gatesOf } from '../actions.ts';
import { Bindings, targetOf, type Binding } from '../bindings.ts';
import { policyOf } from '../policy.ts';
import { record } from '../recording.ts';
import { AS_PNG, keep } from '../kept-snapshot.ts';
import { elementShape, idOf, observationShape, sentShape } from '../shapes.ts';
import { MAX_DEPTH, MAX_NODES } from '../variables.ts';
import { activate, invokeMenu, windowState } from '../windows.ts';
import { errorReply, MAX_IMAGE_BYTES, PROTOCOL_VERSION, type Answer } from './protocol.ts';
import { parseFrame, Request, type Flag, type Grant } from './requests.ts';
import type { ToolServices } from '../../services.ts';
import { recorded } from '../../compat/refusals.ts';

type ParamsOf<Method extends Request['method']> = Extract<Request, { method: Method }>['params'];

/** A flag of the caller's own grant is off. */
class NotGranted extends DeskhandError {
  readonly flag: Flag;

  constructor(flag: Flag) {
    super('permission_denied', `The session was opened without allow_${flag}.`);
    this.flag = flag;
  }
}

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
    if (request.method === 'ping') return { reply: { type: 'pong', protocol_version: PROTOCOL_VERSION } };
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

  async #open(call: ToolCall, bindings: Bindings, { session_id: id, grant }: ParamsOf<'open_session'>) {
    if (bindings.get(id))
      throw new DeskhandError('invalid_request', 'A session with that id is open already.');
    const binding = await bindings.bind(call, id, grant);
    try {
      // The first touch, for which the operator may be asked.
      await windowState(call, binding);
    } catch (error) {
      bindings.forget(id);
      throw error;
    }
    const capability = randomUUID();
    this.#opened.set(binding, { grant, capability });
    return { type: 'session_opened', window_capability: capability, target: targetOf(binding) };
  }

  async #inSession(
    call: ToolCall,
    binding: Binding,
    grant: Grant,
    { method, params }: Exclude<Request, { method: 'ping' | 'open_session' | 'stop_session' }>,
  ): Promise<Answer> {
    const need = (flag: Flag) => {
      if (!grant[`allow_${flag}`]) throw new NotGranted(flag);
    };
    switch (method) {
      case 'snapshot':
      case 'accessibility_snapshot':
        return observe(call, binding, method, params);
      case 'execute_action':
        return { reply: await execute(call, binding, grant, params) };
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

async function observe(
  call: ToolCall,
  binding: Binding,
  type: string,
  params: ParamsOf<'snapshot'>,
): Promise<Answer> {
  const { variables } = Bindings.of(call);
  const limits = {
    maxDepth: Math.min(MAX_DEPTH, params.max_depth || variables.maxDepth),
    maxNodes: Math.min(MAX_NODES, params.max_nodes || variables.maxNodes),
  };
  binding.current = undefined;
  const image = type === 'snapshot' && AS_PNG;
  const taken = await snapshot(call, { window: binding.window.handle, image });
  const { id, nodes, truncated, accessible } = keep(call.session, binding, taken, limits);
  const picture = image ? taken.picture : undefined;
  if (picture && picture.bytes.length > MAX_IMAGE_BYTES)
    throw new DeskhandError('capture_failed', 'The picture is over 64 MiB.');
  const reply = {
    type,
    observation_id: id,
    accessibility_state_id: id,
    target: targetOf(binding),
    root: { elements: nodes.map(elementShape) },
    node_count: nodes.length,
    truncated,
    accessibility_available: accessible,
    observation: picture && observationShape(id, binding.id, taken.window, picture),
  };
  return { reply, png: picture?.bytes.toString('base64') };
}

async function execute(call: ToolCall, binding: Binding, grant: Grant, params: ParamsOf<'execute_action'>) {
  const bindings = Bindings.of(call);
  const {
    action,
    input_kind: kind,
    element_token: token,
    element_index: index,
    delivery_mode: route,
    ...fields
  } = params.action;
  const indexed = index === undefined ? undefined : binding.current?.nodes[index];
  if (token !== undefined || index !== undefined)
    fields.control_id = idOf({ token: token ?? indexed?.token ?? '' });
  const policy = policyOf({ rawInput: bindings.variables.rawInput && !!grant.allow_raw_input });
  const gates = gatesOf(action, fields);
  if (gates.some((gate) => !policy[gate]) || (kind === 'raw_input' && !policy.allow_raw_coordinates))
    throw new NotGranted('raw_input');
  const snapshotId =
    params.observation_id === params.accessibility_state_id ? params.observation_id : undefined;
  const attempt = { action, fields, policy, snapshotId, route: kind === 'raw_input' ? route : undefined };
  const outcome = await actOnSnapshot(call, binding, attempt);
  if (outcome.closed) await bindings.stop(binding.id);
  return {
    type: 'action_completed',
    success: true,
    action_id: randomUUID(),
    policy_tier: 'task_grant',
    target_closed: outcome.closed,
    effect: effectShape(outcome),
    message: [`Did ${action}.`, ...outcome.notes].join(' '),
  };
}
