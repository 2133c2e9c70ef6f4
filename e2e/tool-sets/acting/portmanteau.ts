import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';

const row =
  (tool) =>
  (operation, args = () => ({}), options = {}) => [
    `automation_${tool}`,
    async (context) => ({ request: { operation, ...(await args(context)) } }),
    options,
  ];
const [windows, elements, mouse, keyboard, visual, system, mission] =
  'windows elements mouse keyboard visual system mission'.split(' ').map(row);
const [smart, macro, dialog, shortcut, task, assert] = 'smart macro dialog shortcut task assert'
  .split(' ')
  .map(row);
const each = (tool, operations) =>
  operations.split(' ').map((operation) => `automation_${tool}.${operation}`);

const windowless = { windowless: true };
const steps = [{ tool: 'keyboard', params: { operation: 'press', key: 'a' } }];

function writePreset({ home }) {
  mkdirSync(path.join(home, 'presets'));
  writeFileSync(path.join(home, 'presets', 'press.json'), JSON.stringify({ name: 'press', steps }));
  return { preset_name: 'press' };
}

async function recordMission({ agent }) {
  await agent.ok('automation_mission', {
    operation: 'record',
    mission_id: 'm',
    steps: [{ kind: 'press', key: 'a' }],
  });
  return { mission_id: 'm' };
}

function writeMacro({ home, form }) {
  const window = { handle: form.handle, pid: form.process.pid, app: 'order-form', title: 'Order Form' };
  mkdirSync(path.join(home, 'macros'));
  writeFileSync(
    path.join(home, 'macros', 'press.jsonl'),
    JSON.stringify({ version: 1, ...steps[0], window }),
  );
  return { name: 'press' };
}

/** Makes two pictures to compare, outside the folder that is watched. */
async function differences({ home, newFile }) {
  const image_path = path.join(home, 'dot.png');
  writeFileSync(image_path, await Transformer.fromRgbaPixels(new Uint8Array(4), 1, 1).png());
  return { image_path, image_path_b: image_path, output_path: newFile };
}

const atOnce = { path: 'a.txt', pause_before_confirm_s: 0 };

export default {
  name: 'portmanteau',
  touch: ({ agent, window }) => agent.ok('get_window_state', { window_handle: window, capture_mode: 'ax' }),
  acting: [
    ...['maximize', 'minimize', 'restore', 'close', 'activate', 'focus'].map((name) =>
      windows(name, ({ window }) => ({ handle: window })),
    ),
    windows('manage', ({ window }) => ({ handle: window, action: 'minimize' })),
    windows('position', ({ window }) => ({ handle: window, x: 1, y: 1, width: 700, height: 600 })),
    ...['click', 'double_click', 'right_click', 'hover'].map((name) =>
      elements(name, ({ window }) => ({ window_handle: window, title: 'Submit' })),
    ),
    elements('set_text', ({ window }) => ({ window_handle: window, title: 'Quantity', text: '2' })),
    ...['move', 'click', 'double_click', 'right_click', 'scroll', 'hover'].map((name) =>
      mouse(name, ({ at }) => at('Submit')),
    ),
    mouse('move_relative', () => ({ x: -500, y: -500 })),
    mouse('drag', ({ at }) => ({ ...at('Discount'), x2: at('Notes').x, y2: at('Notes').y })),
    keyboard('type', () => ({ text: 'x' })),
    keyboard('press', () => ({ key: 'a' })),
    ...['hotkey', 'hold'].map((name) => keyboard(name, () => ({ keys: ['shift', 'a'] }))),
    visual('screenshot', ({ window, newFile }) => ({ window_handle: window, output_path: newFile })),
    system('clipboard_set', () => ({ text: 'x' }), windowless),
    system('start_app', () => ({ app_path: 'order-form' }), windowless),
    mission('run', () => ({ steps })),
    mission('workflow', () => ({ actions: steps })),
    mission('run_preset', writePreset),
    mission('replay', recordMission),
    smart('click', () => ({ description: 'the Submit button' })),
    macro('replay', writeMacro),
    macro('replay_with_verify', () => ({ steps })),
    ...['set_path', 'confirm', 'submit_path'].map((name) => dialog(name, () => atOnce)),
    shortcut('send', ({ window }) => ({ app: 'vroid', action: 'front_view', window_handle: window })),
    task('run', ({ at }) => ({ steps: [{ kind: 'click', ...at('Submit') }] })),
    ...['diff', 'assert_changed', 'assert_unchanged'].map((name) => assert(name, differences, windowless)),
    assert('wait_stable', ({ window, folder }) => ({
      window_handle: window,
      output_dir: folder,
      poll_interval_s: 0.05,
    })),
  ],
  harmless: [
    'approve_automation',
    ...each('windows', 'list find get_active title rect state'),
    ...each('elements', 'list info wait exists get_text rect visible enabled verify_text'),
    ...each('mouse', 'position telemetry'),
    ...each('keyboard', 'release'),
    ...each(
      'visual',
      'extract_text find_image find_image_multi_scale find_image_feature_match describe_region highlight record record_to_gif',
    ),
    ...each('system', 'status help info wait wait_for_window clipboard_get processes'),
    ...each('system', 'telemetry analyze_failures issue_draft weekly_report voice_listen voice_status'),
    ...each('mission', 'plan status cancel record'),
    ...each('smart', 'discover list_apps list_controls'),
    ...each('macro', 'record stop list'),
    ...each('assert', 'hash hash_region assert_template assert_text'),
    ...each('shortcut', 'list describe profile_list profile_detect profile_shortcut'),
    ...each('task', 'status cancel list_profiles list_templates'),
  ],
};
