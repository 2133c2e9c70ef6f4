import { setMaxListeners } from 'node:events';
import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import { version } from '../../base/version.ts';
import { DeskhandError, type FleetDesktop } from '../../contract/index.ts';
import { Pool } from '../temporal/pool.ts';
import { names } from '../temporal/protocol.ts';
import { loadSdk, workflowBundle } from '../temporal/sdk.ts';
import type { FleetServer } from '../temporal/server.ts';
import { Board } from './board.ts';
import { Hand } from './hand.ts';
import { Jobs } from './jobs.ts';
import { Presence } from './presence.ts';

interface WorkerSetup {
  server: FleetServer;
  /** How many virtual ones it has. With none, it has the host's own desktop. */
  desktops: number;
  /** A new connection to a desk of the host. */
  connect(): Promise<Socket>;
  onDesktop(index: number, env: Record<string, string>): void;
  onReady(desktops: FleetDesktop[]): void;
  say(line: string): void;
  /** After this, it finishes the rows in hand. */
  ending: AbortSignal;
}

export async function runWorker({
  server,
  desktops,
  connect,
  onDesktop,
  onReady,
  say,
  ending,
}: WorkerSetup): Promise<void> {
  const name = `${hostname()}-${process.pid}`;
  const pool = new Pool(server);
  const [board, jobs] = [new Board(pool), new Jobs(server)];
  const hands = Array.from({ length: desktops || 1 }, (_, index) => {
    const own = desktops > 1 ? `${name}/${index + 1}` : name;
    return new Hand({
      name: own,
      pool,
      board,
      jobs,
      connect,
      onDesktop: (env) => onDesktop(index, env),
      say: (line) => say(`${own} ${line}`),
    });
  });
  const views = hands.map(({ view }) => view);
  const presence = new Presence(server, () => ({ name, version, desktops: views }));
  const ended = new AbortController();
  setMaxListeners(0, ending);
  const workflows = await startWorkflowWorker(server);
  const running = workflows.run();
  try {
    for (const hand of hands) {
      const problem = await hand.check();
      if (problem && desktops && !hand.view.display && isFatal(problem.code))
        throw DeskhandError.revive(problem);
    }
    await Promise.all([board.look(), presence.tell(ending)]);
    onReady(views);
    const watching = [board.watch(ended.signal), presence.keepUp(ended.signal)];
    await Promise.race([Promise.all(hands.map((hand) => hand.work(ending))), running]);
    ended.abort();
    await Promise.all(watching);
  } finally {
    ended.abort();
    for (const hand of hands) hand.close();
    if (workflows.getState() === 'RUNNING') workflows.shutdown();
    await running.catch(() => undefined);
  }
}

/** A virtual desktop cannot be had on this machine. */
const isFatal = (code: string) => code === 'unsupported' || code === 'desktop_unavailable';

/** Every worker also runs the Temporal workflows of its pool, whatever its desktops may do. */
async function startWorkflowWorker({ connectionOptions, namespace, place }: FleetServer) {
  const { DefaultLogger, NativeConnection, Runtime, Worker, makeTelemetryFilterString } = loadSdk('worker');
  // A server that is away is told of once, in plain words, and Ctrl+C must first finish the rows.
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'ERROR', other: 'ERROR' }), forward: {} },
    },
  });
  return Worker.create({
    connection: await NativeConnection.connect(connectionOptions),
    namespace,
    taskQueue: names.pool(place.pool),
    workflowBundle: await workflowBundle(),
    maxCachedWorkflows: 20,
    maxConcurrentWorkflowTaskExecutions: 10,
    stickyQueueScheduleToStartTimeout: '2s',
    shutdownForceTime: '5s',
  });
}
