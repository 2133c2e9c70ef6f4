import path from 'node:path';
import { addMockTabs } from '../../rig/mock-tabs.ts';
import { submitSteps, submitWorkflow } from '../../rig/workflows.ts';

const row = (tool, action, args = () => ({}), options = {}) => [
  tool,
  async (context) => ({ action, ...(await args(context)) }),
  options,
];
const windowless = { windowless: true };
const handle = ({ window }) => ({ hwnd: `0x${window.toString(16)}` });
const files = ({ folder, newFile }) => ({ path: path.join(folder, 'old'), destination: newFile });
const create = ({ newFile }) => ({
  args: [process.execPath, '-e', 'fs.writeFileSync(process.argv[1], "")', newFile],
});

const inBrowser = (args) => (context) => (addMockTabs(context), args);

/** The one that is open has no debugging port, so another is started. */
async function installBrowser({ desktop, agent }) {
  desktop.installed.push({ app: 'chromium', label: '', id: 'chromium' });
  desktop.openWindow({ app: 'chromium' });
  await agent.ok('desktop', { action: 'element_tree', process: 'chromium' });
}

export default {
  name: 'automata',
  touch: ({ agent }) => agent.ok('desktop', { action: 'element_tree', process: 'order-form' }),
  acting: [
    row('app', 'launch', () => ({ exe: 'order-form.exe' }), windowless),
    row('app', 'focus', () => ({ process_name: 'order-form' })),
    ...['activate', 'minimize', 'maximize', 'restore', 'close'].map((action) =>
      row('window', action, handle),
    ),
    row('window', 'reposition', (context) => ({ ...handle(context), x: 5 })),
    ...['mouse_click', 'mouse_move'].map((action) => row('input', action, ({ at }) => at('Submit'))),
    row('input', 'mouse_scroll', ({ at }) => ({ ...at('Products'), delta_y: -1 })),
    row('input', 'mouse_drag', ({ at }) => ({ ...at('Discount'), to_x: at('Notes').x, to_y: at('Notes').y })),
    row('input', 'type_text', () => ({ text: 'x' })),
    row('input', 'key_press', () => ({ key: '{tab}' })),
    row('browser', 'ensure', installBrowser, { windowless: true }),
    row('browser', 'navigate', inBrowser({ url: 'http://localhost/' })),
    row('browser', 'eval', inBrowser({ expression: '1' })),
    row('clipboard', 'write', () => ({ text: 'x' }), windowless),
    row('file', 'write', ({ newFile }) => ({ path: newFile, content: '' }), windowless),
    ...['copy', 'move', 'delete'].map((action) => row('file', action, files, windowless)),
    row('system', 'exec', create, windowless),
    row('workflow', 'run', () => ({ yaml: submitWorkflow })),
    ['start_workflow', { yaml: submitWorkflow }],
    ['run_actions', { window: { process: 'order-form' }, steps: submitSteps('window') }],
  ],
  harmless: [
    'browser.tabs',
    'browser.dom',
    'app.list_taskbar',
    'app.list_installed',
    'window.screenshot',
    'clipboard.read',
    'system.list_processes',
    ...['exists', 'read', 'stat', 'glob'].map((action) => `file.${action}`),
    ...['list', 'list_runs', 'status', 'cancel', 'lint'].map((action) => `workflow.${action}`),
  ],
};
