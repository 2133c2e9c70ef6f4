import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { DeskhandError } from '../../contract/index.ts';
import { quoteValue } from '../../selector/index.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import { awaitWindow, findWindows } from '../../session/queries/choose-window.ts';
import { waitFor } from '../../session/queries/wait.ts';
import { readWindowState } from '../../session/queries/window-state.ts';
import { refuse } from '../compat/refusals.ts';
import { epochSeconds, flatTool, needed, success, type Result } from './define.ts';

const MAX_RUNNING = 8;
const MAX_REMEMBERED = 100;

const input = z.strictObject({
  operation: z.enum(['start', 'status', 'stop', 'list']),
  condition: z.enum(['window_appears', 'window_closes', 'text_appears', 'element_appears']).optional(),
  target: z.string().min(1).max(1000).optional().describe('Part of the title, text or name'),
  window_handle: z.int().positive().optional(),
  interval: z.number().default(2),
  timeout: z.number().min(0).max(86_400).default(120),
  watcher_id: z.string().max(80).optional(),
});
type Args = z.output<typeof input>;
type Sought = Args & { condition: NonNullable<Args['condition']>; target: string };

interface Watcher {
  state: Pick<Sought, 'condition' | 'target' | 'interval' | 'timeout'> & {
    status: 'running' | 'triggered' | 'timeout' | 'stopped' | 'error';
    started: number;
    ended?: number;
    detail?: object;
  };
  controller: AbortController;
}

const watchersBySession = new WeakMap<Session, Map<string, Watcher>>();

export const watchTool = flatTool({
  name: 'automation_watch',
  description:
    'Waits in the background for a window to appear or close, or for text or a control in window_handle. status is "success" once it has.',
  readOnly: true,
  input,
  inert: ['interval'],
  async run(call, args) {
    const watchers = watchersBySession.get(call.session) ?? new Map<string, Watcher>();
    watchersBySession.set(call.session, watchers);
    await runStep(call, { verb: 'watch', arguments: { action: args.operation } }, () => Promise.resolve());
    if (args.operation === 'start') return start(call, args, watchers);
    if (args.operation === 'list') {
      const states = Object.fromEntries([...watchers].map(([id, { state }]) => [id, state]));
      return success(`There are ${watchers.size} watchers.`, { watchers: states });
    }
    const { watcher_id: id } = await needed(call, args, 'watcher_id');
    const watcher = watchers.get(id);
    if (args.operation === 'stop') {
      if (watcher) end(watcher, 'stopped');
      return success(`The watcher ${quote(id)} is not running.`);
    }
    if (!watcher) return refuse(call, `There is no watcher ${quote(id)}.`, 'not_found');
    const { state } = watcher;
    return {
      status: state.status === 'triggered' ? 'success' : 'blocked',
      message: `Watcher ${quote(id)} status: ${state.status}.`,
      data: state,
      recovery_tip: tips[state.status] ?? null,
    };
  },
});

const tips: Partial<Record<Watcher['state']['status'], string>> = {
  running: 'Nothing is wrong. Ask again later.',
  timeout: 'Only windows that you may see were watched.',
};

function end({ state, controller }: Watcher, status: Watcher['state']['status'], detail?: object): void {
  if (state.status === 'running') Object.assign(state, { status, detail, ended: epochSeconds() });
  controller.abort();
}

async function start(call: Call, args: Args, watchers: Map<string, Watcher>): Promise<Result> {
  const sought = { ...args, ...(await needed(call, args, 'condition', 'target')) };
  const { condition, target, interval, timeout, window_handle: window } = sought;
  const { watcher_id = `watch_${randomBytes(4).toString('hex')}` } = args;
  if (condition === 'element_appears') await needed(call, args, 'window_handle');
  // Whatever the operator must be asked is asked now, while there is a call to answer.
  if (window !== undefined && !condition.startsWith('window')) await readWindowState(call, window);
  if (window === undefined && condition === 'window_closes') await findWindows(call, { title: target });
  const others = [...watchers].filter(([id]) => id !== watcher_id);
  if (others.filter(([, { state }]) => state.status === 'running').length >= MAX_RUNNING)
    return refuse(call, `${MAX_RUNNING} watchers are running already. Stop one first.`);
  const [oldest] = others.find(([, { state }]) => state.status !== 'running') ?? [];
  if (oldest !== undefined && others.length >= MAX_REMEMBERED) watchers.delete(oldest);
  watchers.get(watcher_id)?.controller.abort();

  const watcher: Watcher = {
    state: { status: 'running', condition, target, started: epochSeconds(), interval, timeout },
    controller: new AbortController(),
  };
  watchers.set(watcher_id, watcher);
  void call.session
    .call(call.tool, { signal: watcher.controller.signal }, (own) => awaitCondition(own, sought))
    .then(
      (detail) => end(watcher, detail ? 'triggered' : 'timeout', detail),
      (thrown: unknown) => {
        const { code, message } = DeskhandError.from(thrown);
        if (code === 'timeout') end(watcher, 'timeout');
        else end(watcher, code === 'user_interrupted' ? 'stopped' : 'error', { code, message });
      },
    );
  return success(`The watcher ${quote(watcher_id)} has started.`, { watcher_id, condition, target });
}

/** What was seen; nothing if the time ran out. */
async function awaitCondition(call: Call, sought: Sought): Promise<object | undefined> {
  const { condition, target, window_handle: handle } = sought;
  const timeoutMs = sought.timeout * 1000;
  if (condition === 'window_closes') {
    const match = handle === undefined ? { title: target } : { handle };
    return (await awaitWindow(call, match, { appear: false, timeoutMs })) && { ...match, closed: true };
  }
  if (condition === 'window_appears' || handle === undefined) {
    const { window } = (await awaitWindow(call, { title: target }, { appear: true, timeoutMs })) ?? {};
    return window && { title: window.title, handle: window.handle };
  }
  const search = condition === 'text_appears' ? { text: target } : { selector: namedLike(target) };
  const found = await waitFor(call, { window: handle, ...search, state: 'visible', timeoutMs });
  return condition === 'text_appears'
    ? { found: target }
    : { title: found?.control?.name, handle: found?.control?.window ?? null };
}

const namedLike = (part: string) => `[name~=${quoteValue(part)}]`;
