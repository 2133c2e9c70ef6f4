import { stringify } from 'yaml';
import { z } from 'zod';
import { DeskhandError, type Control, type ControlNode, type WindowInfo } from '../../contract/index.ts';
import { ancestorsOf, parentsIn, parseSelector, queryAll } from '../../selector/index.ts';
import { launch } from '../../session/actions/launch.ts';
import { operateWindow } from '../../session/actions/window.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { chooseWindow } from '../../session/queries/choose-window.ts';
import { windowFrame } from '../../session/queries/screen.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import { listWindows } from '../../session/queries/windows.ts';
import { encodePicture } from '../../image/picture.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { textOnScreen } from '../compat/screen-text.ts';
import { acted, actionTool, changed, given, hex, hwnd, json, matchOf, windowFields } from './define.ts';

const windowOf = ({ handle, title, process, className, bounds, kind }: WindowInfo) => ({
  hwnd: hex(handle),
  title,
  process: process.app,
  pid: process.pid,
  type: kind === 'dialog' ? 'dialog' : 'window',
  class: className,
  ...bounds,
});

function elementOf({ role, name, automationId: id, value: text, checked, bounds }: Control) {
  const toggle_state =
    checked === undefined ? undefined : checked === 'mixed' ? 'indeterminate' : checked ? 'on' : 'off';
  return { role, name, id, text, toggle_state, x: 0, y: 0, width: 0, height: 0, ...bounds };
}

function treeOf(node: ControlNode): object {
  return { ...elementOf(node), children: node.children.length ? node.children.map(treeOf) : undefined };
}

async function select(call: Call, args: Parameters<typeof matchOf>[0], selector = '*') {
  const { handle } = await chooseWindow(call, matchOf(args));
  const { root } = (await snapshot(call, { window: handle, hidden: selector !== '*' })).tree;
  return { root, matches: queryAll(root, parseSelector(selector), { leading: 'scope' }) };
}

export const desktopTool = actionTool({
  name: 'desktop',
  description:
    'Lists windows, prints a window\'s controls, or finds them by selector, such as ">> [role=button][name=Save]".',
  readOnly: true,
  fields: {
    ...windowFields,
    selector: z.string().optional(),
    include_ancestors: z.boolean().default(false),
    include_siblings: z.boolean().default(false),
    max_results: z.int().min(1).max(1000).default(100),
  },
  actions: {
    list_windows: async (call) => json((await listWindows(call)).map(windowOf)),
    async element_tree(call, args) {
      const trees = (await select(call, args, args.selector)).matches.slice(0, args.max_results).map(treeOf);
      return { text: stringify(args.selector ? trees : trees[0], { aliasDuplicateObjects: false }) };
    },
    async find_elements(call, args) {
      const { root, matches } = await select(call, args, await given(call, args, 'selector'));
      const parents = parentsIn(root);
      const found = matches.slice(0, args.max_results).map((node) => ({
        ...elementOf(node),
        ancestors: args.include_ancestors ? ancestorsOf(node, parents).map(elementOf) : undefined,
        siblings: args.include_siblings
          ? parents
              .get(node)
              ?.children.filter((other) => other !== node)
              .map(elementOf)
          : undefined,
      }));
      return json(found);
    },
  },
});

export const appTool = actionTool({
  name: 'app',
  description: 'Starts an installed application, lists those installed or open, or brings one to the front.',
  fields: {
    exe: z.string().optional(),
    launch_wait: z
      .enum(['match_any', 'new_pid', 'new_window'])
      .optional()
      .describe('It always waits for a new window'),
    button: z.string().optional().describe('Part of a window title'),
    process_name: z.string().optional(),
  },
  actions: {
    async launch(call, args) {
      const { window } = await launch(call, {
        app: (await given(call, args, 'exe')).replace(/^.*[\\/]/, ''),
      });
      return changed(window, { pid: window?.process.pid, hwnd: window && hex(window.handle) });
    },
    list_taskbar: async (call) => json((await listWindows(call)).filter(({ owner }) => !owner).map(windowOf)),
    list_installed: (call) =>
      runStep(call, { verb: 'list_installed' }, async ({ desktop, progress }) => {
        const installed = await desktop.native.processes.installed(progress.signal);
        return json(installed.map(({ app, label }) => ({ exe: app, name: label })));
      }),
    async focus(call, args) {
      const title = args.process_name ? args.button : await given(call, args, 'button');
      const { handle } = await chooseWindow(call, { title, app: args.process_name });
      return acted(await operateWindow(call, { window: handle, action: 'activate', unwatched: true }), {
        hwnd: hex(handle),
      });
    },
  },
});

const layout = async (call: Call, window?: number) =>
  json((await textOnScreen(call, window)).map(({ text, box }) => ({ text, ...box })));

export const visionTool = actionTool({
  name: 'vision',
  description: 'Reads the text in the picture of a window, or of all granted windows, with screen positions.',
  readOnly: true,
  fields: { hwnd },
  actions: {
    window_layout: async (call, args) => layout(call, await given(call, args, 'hwnd')),
    screen_layout: (call) => layout(call),
  },
});

const place = z.int().min(-32_000).max(32_000).optional();
const length = z.int().min(1).max(32_000).optional();

const operate =
  (action: 'activate' | 'minimize' | 'maximize' | 'restore' | 'close') =>
  async (call: Call, args: { hwnd?: number }) =>
    acted(await operateWindow(call, { window: await given(call, args, 'hwnd'), action, unwatched: true }));

export const windowTool = actionTool({
  name: 'window',
  description: 'Minimizes, maximizes, restores, activates, closes, repositions or photographs a window.',
  fields: { hwnd, x: place, y: place, width: length, height: length },
  actions: {
    ...Object.fromEntries(
      (['activate', 'minimize', 'maximize', 'restore', 'close'] as const).map((name) => [
        name,
        operate(name),
      ]),
    ),
    async reposition(call, args) {
      const { x, y, width, height } = args;
      if ([x, y, width, height].every((part) => part === undefined))
        throw new DeskhandError('invalid_request', 'This action needs x, y, width or height.');
      const window = await given(call, args, 'hwnd');
      return acted(
        await operateWindow(call, {
          window,
          action: 'frame',
          bounds: { x, y, width, height },
          unwatched: true,
        }),
      );
    },
    async screenshot(call, args) {
      const { frame, window } = await windowFrame(call, await given(call, args, 'hwnd'));
      const picture = await encodePicture(frame, window, new Date());
      return { ...json({ capture_provenance: picture.provenance }), images: [picture] };
    },
  },
});
