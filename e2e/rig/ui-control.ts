import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { openAgent } from '../../host/mcp/agent.ts';
import { Bridge } from '../../host/mcp/ui-control/bridge/bridge.ts';
import { cli } from './agent.ts';

/** Calls the `ui_control__*` tools by their short names. `common` goes with each call that takes it. */
export function controlBy(agent, common = {}) {
  async function call(tool, args = {}) {
    const scoped = !/^(recording_st(ate|op)|stop_computer_use)$/.test(tool);
    const { text, images } = await agent.call(`ui_control__${tool}`, { ...(scoped && common), ...args });
    return { ...JSON.parse(text), images };
  }
  async function ok(tool, args?) {
    const reply = await call(tool, args);
    if (!reply.success) throw new Error(`${tool} failed: ${reply.error}: ${reply.message}`);
    return reply.context;
  }
  /** What an action on the first control that fits needs: its id or its middle, and the snapshot's id. */
  async function aim(filters, byPoint = false) {
    const { snapshot_id, observation } = await ok('snapshot');
    const [match] = (await ok('find', filters)).matches;
    if (!byPoint) return { snapshot_id, control_id: match.id };
    const { x, y, width, height } = match.bounds;
    const [left, top] = observation.source_rect;
    return { snapshot_id, x: Math.round(x + width / 2) - left, y: Math.round(y + height / 2) - top };
  }
  return { call, ok, aim, fresh: async () => ({ snapshot_id: (await ok('snapshot')).snapshot_id }) };
}

/** A caller of the bridge. `send` takes a line, and gives the reply. */
function bridgeOn(send) {
  let count = 0;
  const request = (method, params = {}) =>
    send(JSON.stringify({ request_id: `r${++count}`, method, params }));
  async function open(grant, session_id = 'one') {
    const opened = await request('open_session', {
      session_id,
      grant: { task_grant_id: 'task', application_label: 'test', ...grant },
    });
    const authority = { session_id, task_grant_id: 'task', window_capability: opened.window_capability };
    const call = (method, params = {}) => request(method, { ...authority, ...params });
    /** The parameters of `execute_action`, on a fresh snapshot and, given a name, on that element. */
    async function action(fields, name?) {
      const { observation_id, accessibility_state_id, root } = await call('accessibility_snapshot');
      const element_token = root.elements.find(
        (element) => element.name === name && element.role !== 'Text',
      )?.element_token;
      const input_kind = name ? 'semantic' : 'raw_input';
      return { observation_id, accessibility_state_id, action: { input_kind, element_token, ...fields } };
    }
    return { opened, call, action };
  }
  return { send, request, open };
}

/** The host's side of the bridge, in this process. */
export async function bridgeIn(engine, env = {}) {
  const bridge = new Bridge(await openAgent(engine, { client: 'dcc-cua', toolSet: 'ui-control', env }));
  return bridgeOn(async (line) => JSON.parse(JSON.stringify((await bridge.answer(line)).reply)));
}

/** `deskhand host-jsonl`, for one Vitest test. */
export function spawnBridge(home, args = []) {
  const child = spawn(process.execPath, [cli, 'host-jsonl', ...args], {
    env: { DESKHAND_HOME: home },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  onTestFinished(() => void child.kill());
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function send(line) {
    child.stdin.write(Buffer.concat([Buffer.from(line), Buffer.from('\n')]));
    return JSON.parse((await replies.next()).value);
  }
  return { ...bridgeOn(send), close: async () => (child.stdin.end(), (await exited)[0]) };
}

const scope = (input_kind) => (action) => ({
  action,
  input_kind,
  secret_input: false,
  authorization_category: input_kind,
});

/** The arguments of `start_task` for a window. `raw`, `semantic` and `onWindow` are the actions of each kind. */
export function taskTerms({ form, window }, { raw = [], semantic = [], onWindow = [], ...more } = {}) {
  return {
    application_label: 'Orders',
    target_process_id: form.process.pid,
    target_window_handle: window,
    surface: 'window',
    observation_mode: semantic.length ? 'semantic' : 'pixels_only',
    allowed_methods: [
      'snapshot',
      'get_window_state',
      ...(raw.length || semantic.length ? ['execute_action'] : []),
      ...onWindow,
    ],
    allowed_actions: [
      ...raw.map(scope('raw_input')),
      ...semantic.map(scope('semantic')),
      ...onWindow.filter((name) => /^(minimize|set)_|_begin$/.test(name)).map(scope('window_state')),
    ],
    ...more,
  };
}

/** Starts a task on the task bridge. `started` may be a refusal. */
export async function startTask(agent, terms) {
  const tool = async (name, args) => JSON.parse((await agent.call(name, args)).text);
  const started = await tool('start_task', terms);
  const { task_id } = started;
  const call = (method, params = {}) => tool('dcc_cua_task_call', { task_id, method, params });
  /** The parameters of `execute_action` for raw input, on a fresh snapshot. */
  const action = async (fields) => ({
    observation_id: (await call('snapshot')).observation_id,
    action: { input_kind: 'raw_input', ...fields },
  });
  return {
    started,
    call,
    action,
    act: async (fields) => call('execute_action', await action(fields)),
    stateId: async () => (await call('get_window_state')).state.window_state_id,
    status: async () => (await tool('task_status', { task_id })).status,
    stop: () => tool('stop_task', { task_id }),
  };
}
