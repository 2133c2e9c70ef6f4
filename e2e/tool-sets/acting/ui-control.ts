import { controlBy } from '../../rig/ui-control.ts';

const control = ({ agent, window }) => controlBy(agent, { window_handle: window });
const act = (action, args = (_control) => ({})) => [
  'ui_control__act',
  async (context) => ({ action, window_handle: context.window, ...(await args(control(context))) }),
];
const on =
  (label, more = {}) =>
  async ({ aim }) => ({ ...(await aim({ label })), ...more });
const at =
  (label, more = {}) =>
  async ({ aim }) => ({ ...(await aim({ label }, true)), ...more });
const fresh =
  (more = {}) =>
  async (by) => ({ ...(await by.fresh()), ...more });
const exact = ({ form, window }) => ({
  session_id: 'default',
  process_id: form.process.pid,
  window_handle: window,
});
const stateId = async ({ ok }) =>
  (await ok('act', { action: 'get_window_state' })).window_state.window_state_id;
const pixels = { pixels_only: { window_operations: ['set_frame'], capture_preparation: {} } };

export default {
  name: 'ui-control',
  touch: (context) => control(context).ok('snapshot'),
  acting: [
    act('click', on('Submit')),
    act('set_text', on('Quantity', { text: '2' })),
    act('toggle', on('Gift wrap')),
    act('set_checked', on('Gift wrap', { checked: true })),
    act('select_option', on('Size', { text: 'Large' })),
    act('focus', on('Quantity')),
    ...['click', 'raw_coordinate_click', 'double_click', 'move'].map((action) => act(action, at('Submit'))),
    act('scroll', at('Products', { scroll_y: 120 })),
    act(
      'drag',
      fresh({
        path: [
          { x: 50, y: 200 },
          { x: 90, y: 200 },
        ],
      }),
    ),
    ...['keypress', 'keyboard_shortcut', 'game_navigation'].map((action) =>
      act(action, fresh({ keys: ['a'] })),
    ),
    act('type', fresh({ text: 'x' })),
    ...['restore_window', 'activate_window', 'show_window'].map((action) => act(action)),
    act('minimize_window', fresh()),
    act('invoke_menu', () => ({ menu_path: ['File', 'New'] })),
    [
      ...act('set_frame', async (by) => ({
        window_state_id: await stateId(by),
        frame: { x: 5, y: 5, width: 640, height: 520 },
      })),
      { rule: pixels },
    ],
    ...['activate', 'restore_activate'].map((operation) => [
      'ui_control__prepare_foreground',
      (context) => ({ ...exact(context), operation }),
    ]),
    [
      'ui_control__capture_preparation',
      async (context) => ({
        ...exact(context),
        operation: 'begin',
        lifetime_ms: 1000,
        window_state_id: await stateId(control(context)),
      }),
      { rule: pixels },
    ],
  ],
  harmless: [
    'act.get_window_state',
    'recording_start',
    'recording_stop',
    'stop_computer_use',
    ...['state', 'snapshot', 'stop'].map((operation) => `capture_preparation.${operation}`),
  ].map((name) => `ui_control__${name}`),
};
