import { appKey } from '../../authority/policy/rules.ts';
import { DeskhandError, type WindowInfo } from '../../contract/index.ts';
import {
  chooseWindow,
  findWindows,
  fitsMatch,
  type WindowMatch,
} from '../../session/queries/choose-window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Scope, Variables } from './variables.ts';
import { findConnectedBrowser } from '../../session/queries/connected-browser.ts';
import { requireUnprotected } from '../../session/queries/permissions.ts';

const browsers = { chrome: /^(google-)?chrom(e|ium)/, edge: /^(msedge|microsoft-edge)/ };

function outside(key: keyof Scope): DeskhandError {
  return new DeskhandError('invalid_target', `${key} is outside the scope that this session is bound to.`);
}

/** What both name. An argument can narrow a binding, and never move or widen it. */
export function narrowed(bound: Scope, asked: Scope): Scope {
  const agreed = <Key extends keyof Scope>(
    key: Key,
    plain: (value: string) => string = String,
  ): Scope[Key] => {
    const [one, other] = [bound[key], asked[key]];
    if (one !== undefined && other !== undefined && plain(String(one)) !== plain(String(other)))
      throw outside(key);
    return bound[key] ?? asked[key];
  };
  const [shorter = '', longer = ''] = [bound.window_title ?? '', asked.window_title ?? ''].sort(
    (a, b) => a.length - b.length,
  );
  if (!longer.toLowerCase().includes(shorter.toLowerCase())) throw outside('window_title');
  return {
    process_id: agreed('process_id'),
    window_handle: agreed('window_handle'),
    process_name: agreed('process_name', appKey),
    window_title: longer || undefined,
  };
}

function matchOf(scope: Scope): WindowMatch {
  return {
    pid: scope.process_id,
    handle: scope.window_handle,
    title: scope.window_title,
    app: scope.process_name,
  };
}

/** For a later call. Titles change with the work, so the one that the session opened with goes on fitting. */
export function requireSameWindow(window: WindowInfo, opened: Scope, asked: Scope): void {
  const title = asked.window_title?.toLowerCase() ?? '';
  const known = opened.window_title?.toLowerCase().includes(title);
  for (const key of ['process_id', 'window_handle', 'process_name', 'window_title'] as const) {
    if (!(key === 'window_title' && known) && !fitsMatch(window, matchOf({ [key]: asked[key] })))
      throw outside(key);
  }
}

export async function windowIn(call: Call, scope: Scope, variables: Variables): Promise<WindowInfo> {
  const { backend } = variables;
  if (backend === 'chrome' || backend === 'edge')
    return browserWindow(call, scope, backend, variables.cdpPort);
  if (backend === 'cua' && scope.process_id === undefined && scope.window_handle === undefined) {
    throw new DeskhandError('permission_denied', 'No process or window is bound.', {
      hint: 'Set DCC_MCP_UI_CONTROL_PROCESS_ID or _WINDOW_HANDLE, or give process_id or window_handle for the operator to approve.',
    });
  }
  const { window_handle: handle, process_id: pid } = scope;
  const named = await chooseWindow(call, handle === undefined ? { pid } : { handle });
  const fitting = await findWindows(call, matchOf(scope));
  // A process stands for its main window, whose tree has the dialogs in it.
  const window = fitting.find(({ owner }) => !owner) ?? fitting[0] ?? named;
  requireUnprotected(call, window);
  requireSameWindow(window, {}, scope);
  return window;
}

async function browserWindow(call: Call, scope: Scope, backend: 'chrome' | 'edge', port?: number) {
  const window = await findConnectedBrowser(call, matchOf(scope), {
    apps: browsers[backend],
    name: backend,
    port,
  });
  if (window) return window;
  throw new DeskhandError(
    'backend_unavailable',
    `No ${backend} window in scope ${port ? `has the debugging port ${port}` : 'was launched by Deskhand or has a debugging port'}.`,
    {
      hint: 'Start the browser with --remote-debugging-port and a --user-data-dir of its own.',
    },
  );
}
