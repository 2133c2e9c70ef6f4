import path from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { onQuitSignal } from '../../base/quit-signals.ts';
import { resolveHome } from '../../base/home.ts';
import { parsePort, startHost, type Host } from '../../host.ts';
import { loadSettings } from '../../settings/settings.ts';

interface ServeOptions {
  policy?: string;
  port?: string;
  consolePort?: string;
  virtual?: boolean;
  /** A port from the settings gives way if it is taken, as the desktop console's does. */
  anyPort?: boolean;
}

export async function serve({ policy, port, consolePort, virtual, anyPort }: ServeOptions): Promise<Host> {
  // On a machine with memory to spare, V8 would let the heap grow to four times what is alive.
  setFlagsFromString('--heap-growing-percent=50');
  const settings = loadSettings(resolveHome());
  const host = await startHost({
    policyFile: policy && path.resolve(policy),
    port: anyPort ? undefined : parsePort(port ?? process.env.DESKHAND_PORT ?? String(settings.port)),
    consolePort: anyPort
      ? 'preferred'
      : consolePort === undefined
        ? settings.console_port
        : parsePort(consolePort),
    virtual,
  });
  // One fault must not take Stop and every other session with it.
  process.on('unhandledRejection', (error) => console.error(error));
  void host.closed.then(() => process.exit(0));
  onQuitSignal(() => void host.close().catch((error) => console.error(error)));

  const { guards, authority } = host.engine;
  const { stop } = authority;
  let reported: string[] = [];
  const report = () => {
    const notices = guards.notices().map(({ file, problem }) => `${file}: ${problem}`);
    for (const notice of notices) if (!reported.includes(notice)) console.error(notice);
    reported = notices;
  };
  report();
  guards.changes.subscribe(report);
  if (stop.state) console.error(`All work is stopped until you resume. ${stop.state.description}`);

  const { DISPLAY, DBUS_SESSION_BUS_ADDRESS } = host.virtualEnv ?? {};
  const lines = [
    `ready mcp=${host.mcpUrl} agent_token=${host.agentToken} console=${host.consoleUrl}${DISPLAY ? ` display=${DISPLAY}` : ''}`,
    '',
    `  Console   ${host.consoleUrl}`,
    '            Open it in a browser, and keep the address from agents: it holds your token.',
    '  Agents    deskhand mcp',
    `            or ${host.mcpUrl} with "Authorization: Bearer <agent_token>"`,
    ...(DISPLAY
      ? [`  Desktop   DISPLAY=${DISPLAY} DBUS_SESSION_BUS_ADDRESS='${DBUS_SESSION_BUS_ADDRESS}'`]
      : []),
  ];
  console.log(lines.join('\n'));
  return host;
}
