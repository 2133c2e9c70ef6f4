import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';

/** The window that a session is for. Every part that is given must fit. */
export interface Scope {
  process_id?: number;
  window_handle?: number;
  window_title?: string;
  process_name?: string;
}

const backends = new Map<string, Variables['backend']>([
  ['cua', 'cua'],
  ['dcc-cua', 'cua'],
  ['mock', 'mock'],
  ['chrome', 'chrome'],
  ['chrome-cdp', 'chrome'],
  ['cdp', 'chrome'],
  ['edge', 'edge'],
]);

export interface Variables {
  backend: 'cua' | 'mock' | 'chrome' | 'edge';
  scope: Scope;
  rawInput: boolean;
  maxDepth: number;
  maxNodes: number;
  idleMs: number;
  /** The debugging port that the browser's process must own. */
  cdpPort?: number;
}

export const MAX_DEPTH = 12;
export const MAX_NODES = 2000;

export function variable(env: Record<string, string> | undefined, name: string): string | undefined {
  return env?.[`DCC_MCP_${name}`]?.trim() || undefined;
}

/** A value that makes no sense is an error: a guess could widen the binding, or reach another back end. */
export function readVariables(env?: Record<string, string>): Variables {
  const text = (name: string) => variable(env, name);
  const refuse = (name: string, wanted: string) =>
    new DeskhandError(
      'backend_unavailable',
      `DCC_MCP_${name} is ${quote(text(name) ?? '', 80)}, and must be ${wanted}.`,
    );
  const whole = (name: string) => {
    const value = text(name);
    if (value !== undefined && !/^[1-9]\d{0,14}$/.test(value)) throw refuse(name, 'a decimal number above 0');
    return value === undefined ? undefined : Number(value);
  };
  const backend = backends.get(text('UI_CONTROL_BACKEND')?.toLowerCase() ?? 'cua');
  if (!backend) throw refuse('UI_CONTROL_BACKEND', `one of ${[...backends.keys()].join(', ')}`);

  let cdpPort: number | undefined;
  if (backend === 'chrome' || backend === 'edge') {
    if ((text('UI_CONTROL_CDP_PRESET') ?? 'reuse') !== 'reuse')
      throw refuse('UI_CONTROL_CDP_PRESET', 'reuse');
    const url = text('UI_CONTROL_CDP_URL');
    const [, port] =
      /^(?:https?|wss?):\/\/(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)(?:\/|$)/.exec(url ?? '') ?? [];
    if (url && !port) throw refuse('UI_CONTROL_CDP_URL', 'a loopback address with a port');
    cdpPort = port ? Number(port) : whole('UI_CONTROL_CDP_PORT');
  }
  return {
    backend,
    cdpPort,
    scope: {
      process_id: whole('UI_CONTROL_PROCESS_ID'),
      window_handle: whole('UI_CONTROL_WINDOW_HANDLE'),
      window_title: text('UI_CONTROL_WINDOW_TITLE'),
      process_name: text('UI_CONTROL_PROCESS_NAME'),
    },
    rawInput: /^(1|true|yes|on)$/i.test(text('CUA_ALLOW_RAW_INPUT') ?? 'on'),
    maxDepth: Math.min(MAX_DEPTH, whole('CUA_MAX_DEPTH') ?? 5),
    maxNodes: Math.min(MAX_NODES, whole('CUA_MAX_NODES') ?? 250),
    idleMs: 1000 * Math.min(86_400, whole('UI_CONTROL_IDLE_LEASE_SECONDS') ?? 300),
  };
}

export function backendName({ backend }: Variables): string {
  return backend === 'cua' ? 'dcc-cua' : backend === 'mock' ? backend : 'chrome-cdp';
}
