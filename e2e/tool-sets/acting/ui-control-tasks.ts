import { startTask, taskTerms } from '../../rig/ui-control.ts';

const raw = ['click', 'right_click', 'drag', 'keypress', 'type_chars'];
const onWindow = [
  ...['change_window_state', 'minimize_window', 'set_window_frame'],
  ...['begin', 'state', 'stop'].map((operation) => `capture_preparation_${operation}`),
];

const row = (method, paramsOf, options?) => [
  'dcc_cua_task_call',
  async ({ task }) => ({ task_id: task.started.task_id, method, params: await paramsOf(task) }),
  options,
];
const execute = (fields) => row('execute_action', (task) => task.action(fields));

export default {
  name: 'ui-control-tasks',
  async touch(context) {
    const terms = taskTerms(context, { raw, onWindow, allow_capture_preparation: true });
    context.task = await startTask(context.agent, terms);
  },
  acting: [
    ...['click', 'right_click'].map((action) => execute({ action, x: 50, y: 200 })),
    execute({ action: 'drag', path: [50, 90].map((x) => ({ x, y: 200 })) }),
    execute({ action: 'keypress', keys: ['a'] }),
    execute({ action: 'type_chars', text: 'x' }),
    row('change_window_state', () => ({ operation: 'activate' })),
    row('minimize_window', async (task) => ({
      observation_id: (await task.call('snapshot')).observation_id,
    })),
    row('set_window_frame', async (task) => ({
      window_state_id: await task.stateId(),
      frame: { x: 5, y: 5, width: 640, height: 520 },
    })),
    row(
      'capture_preparation_begin',
      async (task) => ({ request: { window_state_id: await task.stateId(), lifetime_ms: 1000 } }),
      { rule: { pixels_only: { capture_preparation: {} } } },
    ),
  ],
  harmless: ['start_task', 'stop_task'],
};
