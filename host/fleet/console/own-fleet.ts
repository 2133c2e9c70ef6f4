import { fork, type ChildProcess, type ForkOptions } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import which from 'which';
import { HelperProcess } from '../../../native/helper/helper-process.ts';
import { packageRoot } from '../../../native/helper/package-root.ts';
import { DEFAULT_POOL, DeskhandError, type FleetPlace } from '../../contract/index.ts';
import { keyOfHome } from '../kept-key.ts';
import { KEY_VARIABLE } from '../variables.ts';
import type { DevServerApi } from './dev-server.helper.ts';

export const temporalCommand = (): string | null => which.sync('temporal', { nothrow: true });

/** A fleet on this machine that the console runs: a server whose database is in the home, and one worker. Only this home has its key, so its rows are the console's own. */
export class OwnFleet {
  readonly place: FleetPlace;
  readonly keyFile: string;
  readonly key: string;
  readonly #home: string;
  readonly #port: number;
  readonly #server = new HelperProcess<DevServerApi>('dev-server', { cleansUpAfterHost: true });
  readonly #closed = new AbortController();
  #worker?: ChildProcess;

  constructor(home: string, port: number) {
    this.#home = home;
    this.#port = port;
    this.place = { address: `127.0.0.1:${port}`, pool: DEFAULT_POOL };
    ({ file: this.keyFile, key: this.key } = keyOfHome(home));
  }

  async startServer(): Promise<void> {
    const program = temporalCommand();
    if (!program)
      throw new DeskhandError('backend_unavailable', 'The "temporal" command is not installed.', {
        hint: 'Get it from https://docs.temporal.io/cli, and start Deskhand again.',
      });
    const database = path.join(this.#home, 'fleet', 'temporal.db');
    await this.#server.call('start', { program, port: this.#port, database }, this.#closed.signal);
  }

  /** Resolves once it is ready. */
  startWorker(desktops: number, start?: string): Promise<void> {
    this.#closed.signal.throwIfAborted();
    const virtual = desktops ? ['--desktops', String(desktops), ...(start ? ['--start', start] : [])] : [];
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_'));
    const worker = (this.#worker = fork(
      path.join(packageRoot, 'dist', 'cli.js'),
      ['worker', '--fleet', this.place.address, '--client', 'console', ...virtual],
      {
        env: {
          ...Object.fromEntries(inherited),
          ELECTRON_RUN_AS_NODE: '1',
          DESKHAND_HOME: this.#home,
          [KEY_VARIABLE]: this.key,
        },
        execArgv: [],
        stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
        windowsHide: true,
      } as ForkOptions,
    ));
    return new Promise((resolve, reject) => {
      let lastWords = '';
      const fail = () =>
        reject(new DeskhandError('backend_unavailable', `The worker did not start: ${lastWords.trim()}`));
      worker.stdout?.on('data', (chunk) => /^ready /m.test(String(chunk)) && resolve());
      worker.stderr?.on('data', (chunk) => (lastWords = (lastWords + String(chunk)).slice(-500)));
      worker.once('error', fail).once('close', fail);
    });
  }

  /** The worker finishes the rows in hand first. */
  async close(): Promise<void> {
    this.#closed.abort(new DeskhandError('cancelled', 'The fleet was ended.'));
    const worker = this.#worker;
    if (worker?.connected) {
      worker.disconnect();
      await once(worker, 'exit');
    }
    await this.#server.close();
  }
}
