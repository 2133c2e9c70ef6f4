import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { parseChord } from '../../keys/chord.ts';
import { press } from '../../session/actions/press.ts';
import { chooseWindow, pause } from '../../session/queries/choose-window.ts';
import { refuse } from '../compat/refusals.ts';
import type { ToolCall } from '../tool.ts';
import { assertTool } from './assert.ts';
import { done, epochSeconds, needed, requestTool, resultOf, success, type Result } from './define.ts';
import { appNamed, knownApps, type KnownApp, type Shortcut } from './known-apps.ts';

const input = z.strictObject({
  operation: z.enum(['send', 'list', 'describe', 'profile_list', 'profile_detect', 'profile_shortcut']),
  app: z.string().optional(),
  action: z.string().optional(),
  window_handle: z.int().positive().optional(),
  verify_stable: z.boolean().optional().describe('Wait afterwards for the window to come to rest'),
  pause: z.number().min(0).max(15).default(0.05),
  profile_name: z.string().optional(),
  window_title: z.string().optional(),
  window_class: z.string().optional(),
  process_name: z.string().optional(),
});
type Args = z.output<typeof input>;

const INSTEAD = 'Send the keys with automation_keyboard hotkey.';

export const shortcutTool = requestTool({
  name: 'automation_shortcut',
  description: `Lists, describes and sends VRoid Studio's shortcuts by name. For any other application: ${INSTEAD}`,
  input,
  onlyLooks: ({ operation }) => operation !== 'send',
  async run(call, args) {
    const { operation } = args;
    const timestamp = epochSeconds();
    if (operation.startsWith('profile'))
      return refuse(
        call,
        `${operation} is not offered: those profiles are not read. ${INSTEAD}`,
        'unsupported',
      );
    if (operation === 'list' && !args.app) {
      const apps = knownApps.filter(({ shortcuts }) => shortcuts.length).map(({ id }) => id);
      return success('Listed the applications.', { apps, timestamp });
    }
    const { app: name } = await needed(call, args, 'app');
    const app = appNamed(name);
    if (!app?.shortcuts.length)
      return refuse(call, `No shortcuts are known for ${quote(name)}. ${INSTEAD}`, 'not_found');
    if (operation === 'list')
      return success('Listed the shortcuts.', { app: name, shortcuts: app.shortcuts, timestamp });
    const { action } = await needed(call, args, 'action');
    const shortcut = app.shortcuts.find((one) => one.action === action.toLowerCase());
    if (!shortcut)
      return refuse(call, `There is no action ${quote(action)}; list gives them all.`, 'not_found');
    if (operation === 'send') return send(call, args, app, shortcut);
    return success('Described the shortcut.', { app: name, ...shortcut, timestamp });
  },
});

async function send(call: ToolCall, args: Args, app: KnownApp, shortcut: Shortcut): Promise<Result> {
  const { window_handle: handle, verify_stable = shortcut.wait_stable } = args;
  const { handle: window } = await chooseWindow(call, handle ? { handle } : { title: app.title });
  const outcome = await press(call, { window, chords: [parseChord(shortcut.keys)] });
  if (outcome.effect === 'skipped') return done('send', outcome);
  if (args.pause) await pause(call, args.pause * 1000);
  const waiting = { operation: 'wait_stable', window_handle: handle, timeout_s: shortcut.stable_timeout_s };
  const rest = verify_stable && handle ? await resultOf(call, assertTool, waiting) : undefined;
  const result = done('send', outcome, {
    app: args.app,
    ...shortcut,
    send: { method: outcome.route, keys: shortcut.keys.split('+') },
    stable: rest?.status === 'success' ? rest.data : null,
    timestamp: epochSeconds(),
  });
  return !rest || rest.status === 'success'
    ? result
    : { ...result, status: rest.status, message: `The keys were sent. ${rest.message}` };
}
