import { fork, type ChildProcess, type ForkOptions } from 'node:child_process';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { packageRoot } from '../../native/helper/package-root.ts';
import { parseJson } from '../base/text.ts';
import type { Check, ConsoleState } from '../contract/index.ts';
import type { DemoServices } from './demo.ts';

/** The self-test as the console's button runs it: in a process of its own, since it has a driver of its own. */
export class SelfTestRun {
  state: ConsoleState['selfTest'];
  readonly #services: DemoServices;
  #child?: ChildProcess;

  constructor(services: DemoServices) {
    this.#services = services;
  }

  start(): void {
    if (this.state?.trying) return;
    const report = path.join(this.#services.home, 'self-test.txt');
    const args = ['doctor', '--self-test', '--json', '--report', report];
    const child = (this.#child = fork(path.join(packageRoot, 'dist', 'cli.js'), args, {
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      execArgv: [],
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      windowsHide: true,
    } as ForkOptions));
    this.#show({ trying: 'machine', checks: [] });
    child.on('message', (part) => this.state?.trying && this.#show({ trying: String(part), checks: [] }));
    const failed = (detail: string) =>
      this.#show({ checks: [{ name: 'Self-test', status: 'failed', detail }] });
    child.on('error', ({ message }) => failed(message));
    void Promise.all([child.stdout, child.stderr].map(async (stream) => (stream ? text(stream) : ''))).then(
      ([output = '', errors = '']) => {
        const { checks } = Object(parseJson(output)) as { checks?: Check[] };
        if (checks) this.#show({ checks, report });
        else failed(errors.trim().slice(-500));
      },
    );
  }

  /** It lets go of the keys, closes what it has opened, and reports how far it came. */
  stop(): void {
    if (this.#child?.connected) this.#child.disconnect();
  }

  #show(state: ConsoleState['selfTest']): void {
    this.state = state;
    this.#services.changes.emit();
  }
}
