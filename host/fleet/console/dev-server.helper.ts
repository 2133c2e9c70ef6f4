import { spawn, type ChildProcess } from 'node:child_process';
import { serveHelper } from '../../../native/helper/serve-helper.ts';
import { DeskhandError } from '../../contract/index.ts';

let server: ChildProcess | undefined;

const api = {
  /** Temporal's development server, on loopback. It ends with the host, however that ends. */
  start({ program, port, database }: { program: string; port: number; database: string }): Promise<void> {
    const place = ['--ip', '127.0.0.1', '--port', String(port), '--db-filename', database];
    const quiet = [
      '--headless',
      '--log-level',
      'error',
      '--dynamic-config-value',
      'frontend.enableServerVersionCheck=false',
    ];
    const env = { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: '1' };
    const child = (server = spawn(program, ['server', 'start-dev', ...place, ...quiet], {
      env,
      windowsHide: true,
    }));
    return new Promise((resolve, reject) => {
      let lastWords = '';
      const fail = () =>
        reject(
          new DeskhandError('backend_unavailable', `Temporal’s server did not start: ${lastWords.trim()}`),
        );
      child.stdout.on('data', (chunk) => String(chunk).includes('Server:') && resolve());
      child.stderr.on('data', (chunk) => (lastWords = (lastWords + String(chunk)).slice(-300)));
      child.once('error', fail).once('close', fail);
    });
  },
};

export type DevServerApi = typeof api;

serveHelper(api, () => server?.kill());
