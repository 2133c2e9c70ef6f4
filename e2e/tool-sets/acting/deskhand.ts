import { addMockTabs } from '../../rig/mock-tabs.ts';
import { at, formWorkflow, step } from '../../rig/workflows.ts';

const running = (action) => [
  'workflow',
  ({ newFile }) => ({
    action: 'run',
    yaml: JSON.stringify(
      formWorkflow(
        action.type === 'WriteOutput'
          ? [step({ type: 'Eval', key: 'x', expr: '1', output: 'x' }), step({ ...action, path: newFile })]
          : [step(action)],
      ),
    ),
  }),
];
const on = (tool, args) => [tool, ({ window }) => ({ window, ...args })];
const inBrowser = (action, args = {}) => [
  'browser',
  (context) => {
    addMockTabs(context);
    return { window: context.window, action, ...args };
  },
];
const submit = { selector: 'button[name=Submit]' };

export default {
  name: 'deskhand',
  touch: ({ agent, window }) => agent.ok('snapshot', { window }),
  acting: [
    ['launch', { app: 'order-form' }, { windowless: true }],
    ...['auto', 'foreground', 'background'].flatMap((route) => [
      on('click', { ...submit, route }),
      on('type', { text: 'x', route }),
    ]),
    on('type', { text: 'x', paste: true }),
    on('press', { keys: 'a' }),
    on('set_value', { selector: '[name=Discount]', value: 5 }),
    on('scroll', { selector: 'table', direction: 'down' }),
    on('drag', { selector: '[name=Discount]', to_selector: '[name=Notes]' }),
    on('menu', { path: ['File', 'New'] }),
    ...['activate', 'minimize', 'maximize', 'restore', 'close'].map((action) => on('window', { action })),
    on('window', { action: 'move', x: 5 }),
    on('window', { action: 'resize', width: 700 }),
    running({ type: 'Click', ...at('Submit') }),
    running({ type: 'Invoke', ...at('Submit') }),
    running({ type: 'WriteOutput', key: 'x' }),
    ...['open', 'close', 'back', 'forward', 'reload', 'accept', 'dismiss'].map((action) => inBrowser(action)),
    inBrowser('select', { tab: 'second' }),
    inBrowser('navigate', { url: 'http://localhost/' }),
    inBrowser('script', { text: '1' }),
    inBrowser('upload', { ...submit, files: [import.meta.filename] }),
    inBrowser('download', submit),
    on('batch', { steps: [{ tool: 'click', ...submit }] }),
  ],
  harmless: [
    'request_access',
    'release',
    'recording',
    'browser.tabs',
    'browser.idle',
    ...['list', 'check', 'status', 'cancel', 'promote'].map((action) => `workflow.${action}`),
  ],
};
