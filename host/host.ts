import { existsSync } from 'node:fs';
import path from 'node:path';
import { DeskhandError, hasCode, openDesktop, startVirtualDesktop, type Desktop } from '../native/index.ts';
import { Policy } from './authority/policy/policy.ts';
import { Engine } from './engine.ts';
import { makePrivateFolder, resolveHome } from './base/home.ts';
import { startAgentServer, type AgentServer } from './transport/http/agent-server.ts';
import { startConsoleServer, type ConsoleServer } from './transport/http/console-server.ts';
import { claimSocket } from './transport/local-socket/server.ts';
import { createOperator, type Operator } from './operator/index.ts';
import { drawOverlays } from './operator/system-overlays.ts';
import type { VideoEncoder } from './recording/video/encoder.ts';
import { restrictionsFrom } from './session/pipeline/restrictions.ts';
import { quote } from './base/text.ts';

export interface HostOptions {
  home?: string;
  policyFile?: string;
  /** The host is for one run: the one that connects with `key`. Only that run has the rules in `policyFile`. */
  run?: { key: string; policyFile?: string };
  /** For MCP over HTTP; 0 picks a free one, and `false` leaves it out. */
  port?: number | false;
  /** Serves the console to a browser on this port. `preferred` is that of the settings, or else a free one. */
  consolePort?: number | 'preferred';
  /** Works a private virtual desktop in place of the user's. */
  virtual?: boolean;
  /** A desktop that is already open. The host closes it. */
  desktop?: Desktop;
  env?: NodeJS.ProcessEnv;
  /** Makes video where there is no ffmpeg. */
  videoEncoder?: VideoEncoder;
  /** How long a call waits for the operator's answer before it says that it is pending. */
  promptWaitMs?: number;
}

export interface Host {
  engine: Engine;
  operator: Operator;
  mcpUrl?: string;
  agentToken?: string;
  consoleUrl?: string;
  /** The environment for programs on the virtual desktop. */
  virtualEnv?: Record<string, string>;
  /** Resolves when it has ended, as it does by itself if another host comes to have its home. */
  closed: Promise<void>;
  close(): Promise<void>;
}

/** Starts the one host of a home. */
export async function startHost(options: HostOptions = {}): Promise<Host> {
  const { env = process.env, policyFile, consolePort, run } = options;
  const home = makePrivateFolder(path.resolve(options.home ?? resolveHome(env)));
  const missing = [policyFile, run?.policyFile].find((file) => file && !existsSync(file));
  if (missing) throw new DeskhandError('not_found', `There is no policy file at ${missing}.`);
  const opened: { close(): Promise<void> }[] = [];
  const keep = <Part extends { close(): Promise<void> }>(part: Part): Part => (opened.push(part), part);
  let ended!: () => void;
  const closed = new Promise<void>((resolve) => (ended = resolve));
  const closeParts = async (): Promise<void> => {
    const part = opened.pop();
    // The lock, which is last, is given up even if another part fails to close.
    if (part) await part.close().finally(closeParts);
  };
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= closeParts().finally(ended));
  try {
    const restrictions = restrictionsFrom(env);
    const socket = keep(await claimSocket(home));
    const virtualEnv = options.virtual
      ? keep(await startVirtualDesktop({ env, restarts: true })).env
      : undefined;
    const desktop = keep(
      options.desktop ?? (await openDesktop({ driver: driverFrom(env), env: virtualEnv ?? env, home })),
    );
    const engine = new Engine({
      home,
      policyFile,
      desktop,
      restrictions,
      env,
      virtual: options.virtual,
      ownsHome: true,
      promptWaitMs: options.promptWaitMs,
    });
    // The engine closes its desktops from here on.
    opened.splice(-1, 1, engine);
    if (options.videoEncoder) engine.recorder.encoders.push(options.videoEncoder);
    const agents = options.port === false ? undefined : keep(await serveAgents(engine, options.port, env));
    const operator = createOperator(
      engine,
      () => ({ mcpUrl: agents?.url }),
      (): ConsoleServer | undefined => browser,
    );
    if (engine.desktops.main.native.windows.drawOverlays)
      keep(drawOverlays(operator, engine.desktops.main.native));
    const browser =
      consolePort === undefined ? undefined : keep(await serveConsole(engine, operator, consolePort));
    const policy = run?.policyFile ? new Policy(run.policyFile) : undefined;
    socket.serve({ services: engine, operator, run: run && { key: run.key, policy } });
    socket.ousted.subscribe(() => void close());
    keep({ close: socket.stopListening });
    return {
      engine,
      operator,
      mcpUrl: agents?.url,
      agentToken: agents?.token,
      consoleUrl: browser?.url,
      virtualEnv,
      closed,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new DeskhandError('invalid_request', `A port is a number from 0 to 65535, not ${quote(text, 40)}.`);
}

export function driverFrom({ DESKHAND_DRIVER: name }: NodeJS.ProcessEnv): 'native' | 'mock' {
  if (!name || name === 'native') return 'native';
  if (name === 'mock') return name;
  throw new DeskhandError(
    'invalid_request',
    `DESKHAND_DRIVER must be "native" or "mock", not ${quote(name, 40)}.`,
  );
}

/** A port that was asked for must be had. The one from the settings gives way, so that the console still opens. */
async function onPort<Server>(
  asked: number | undefined,
  preferred: number,
  start: (port: number) => Promise<Server>,
): Promise<Server> {
  try {
    return await start(asked ?? preferred);
  } catch (error) {
    if (asked !== undefined || !hasCode(error, 'backend_unavailable')) throw error;
    return start(0);
  }
}

function serveAgents(engine: Engine, port: number | undefined, env: NodeJS.ProcessEnv): Promise<AgentServer> {
  const asked = port ?? (env.DESKHAND_PORT ? parsePort(env.DESKHAND_PORT) : undefined);
  return onPort(asked, engine.settings.current.port, (chosen) => startAgentServer(engine, chosen));
}

function serveConsole(
  engine: Engine,
  operator: Operator,
  port: number | 'preferred',
): Promise<ConsoleServer> {
  const asked = port === 'preferred' ? undefined : port;
  return onPort(asked, engine.settings.current.console_port, (chosen) =>
    startConsoleServer(engine, operator, chosen),
  );
}
