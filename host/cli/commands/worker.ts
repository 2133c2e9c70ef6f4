import type { Socket } from 'node:net';
import pLimit from 'p-limit';
import { resolveHome } from '../../base/home.ts';
import { onQuitSignal } from '../../base/quit-signals.ts';
import { MAX_WORKER_DESKTOPS, type DeskhandError, type FleetDesktop } from '../../contract/index.ts';
import { Pool } from '../../fleet/temporal/pool.ts';
import { FleetServer } from '../../fleet/temporal/server.ts';
import { takeFleetVariables } from '../../fleet/variables.ts';
import { StartedProgram } from '../../fleet/worker/started-program.ts';
import { runWorker } from '../../fleet/worker/worker.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { ensureSdk, placeOf, type PlaceOptions } from '../fleet-options.ts';
import { reachHost } from '../reach-host.ts';

interface WorkerOptions extends PlaceOptions {
  desktops?: string;
  start?: string;
  policy?: string;
  client: string;
}

function desktopsOf({ desktops, start }: WorkerOptions): number {
  if (desktops === undefined && start !== undefined) throw mistake('--start needs --desktops.');
  if (desktops === undefined) return 0;
  if (/^[1-9]\d*$/.test(desktops) && Number(desktops) <= MAX_WORKER_DESKTOPS) return Number(desktops);
  throw mistake(`--desktops takes a whole number from 1 to ${MAX_WORKER_DESKTOPS}.`);
}

/** A failure may quote an application. */
const say = (line: string) => console.log(line.replace(/[^\P{Cc}\n]/gu, ' ').replaceAll('\n', '\n  '));

export async function worker(options: WorkerOptions): Promise<void> {
  const { policy, client, start } = options;
  const [home, place, desktops] = [resolveHome(), placeOf(options), desktopsOf(options)];
  const variables = takeFleetVariables();
  await ensureSdk();
  const server = await FleetServer.connect(place, variables);
  await new Pool(server)
    .requireKey()
    .catch((error: DeskhandError) => console.error(`warning: ${error.message} ${error.hint ?? ''}`));

  let host = await reachHost(home, policy);
  const inTurn = pLimit(1);
  const connect = (): Promise<Socket> =>
    inTurn(async () => {
      const hello = { role: 'desk', client, isVirtual: desktops > 0 } as const;
      return host.connect(hello).catch(async () => (host = await reachHost(home, policy)).connect(hello));
    });
  const ending = new AbortController();
  onQuitSignal(() => {
    say('ending: the rows in hand are finished first. Press Ctrl+C again to end at once.');
    ending.abort();
  });
  // The console that started it has ended it, or has gone.
  process.once('disconnect', () => ending.abort());
  // One fault must not take the other desktops with it.
  process.on('unhandledRejection', (error) => console.error(error));
  const programs = new Map<number, StartedProgram>();
  const envs = new Map<number, Record<string, string>>();
  try {
    await runWorker({
      server,
      desktops,
      connect,
      say,
      ending: ending.signal,
      onDesktop(index, env) {
        envs.set(index, env);
        programs.get(index)?.close();
        if (start) programs.set(index, new StartedProgram(start, env, say));
      },
      onReady(views: FleetDesktop[]) {
        const displays = views.flatMap(({ display }) => display ?? []).join();
        say(
          `ready fleet=${place.address} pool=${place.pool} desktops=${views.length}${displays && ` display=${displays}`}`,
        );
        for (const { DISPLAY, DBUS_SESSION_BUS_ADDRESS } of envs.values())
          say(`  Desktop   DISPLAY=${DISPLAY} DBUS_SESSION_BUS_ADDRESS='${DBUS_SESSION_BUS_ADDRESS}'`);
      },
    });
  } finally {
    for (const program of programs.values()) program.close();
    await host.close();
  }
  // The SDK's connections would keep the process alive.
  process.exit(0);
}
