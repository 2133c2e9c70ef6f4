import { bridgeIn } from '../../rig/ui-control.ts';

const execute = (fields, name?) => ['execute_action', ({ agent }) => agent.session.action(fields, name)];

export default {
  name: 'the bridge',
  async connect({ engine, window }, env) {
    const grant = { window_handle: window, allow_raw_input: true, allow_menu_invoke: true };
    const session = await (await bridgeIn(engine, env)).open(grant);
    return {
      session,
      call: async (method, params) => ({ text: JSON.stringify(await session.call(method, params)) }),
    };
  },
  touch: ({ agent }) => agent.call('get_window_state'),
  acting: [
    execute({ action: 'click' }, 'Submit'),
    execute({ action: 'set_text', text: '2' }, 'Quantity'),
    execute({ action: 'click', x: 50, y: 200 }),
    execute({ action: 'keypress', keys: ['a'], delivery_mode: 'background' }),
    ...['activate', 'restore_activate'].map((operation) => ['change_window_state', { operation }]),
    execute({ action: 'right_click' }, 'Submit'),
    execute({ action: 'click', x: 50, y: 200, duration_ms: 1 }),
    execute({ action: 'scroll', scroll_y: 1 }),
    ['set_window_frame', { frame: { x: 5, y: 5, width: 640, height: 520 } }],
    ['invoke_menu', { request: { path: ['File', 'New'] } }],
  ],
  harmless: [],
};
