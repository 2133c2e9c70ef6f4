import { spawn } from 'node:child_process';
import type { SandboxProblem } from '../client/console-sandbox.ts';
import type { OperatorApi } from '../contract/index.ts';

export function explainBrowserConsole({ cause, cure }: SandboxProblem): void {
  console.error(`${cause}\nThe sandbox is never turned off, so the console is served to your browser.`);
  console.error(`To have its own window, tray and overlays: ${cure}`);
}

/** Other accounts can read a command line, so the browser is given an address that works once, and not the token. */
export async function openInBrowser(operator: OperatorApi, env = process.env): Promise<void> {
  const { once } = await operator.call('browserConsole', {});
  // Where there is no opener, the address has been printed.
  spawn('xdg-open', [once], { env, detached: true, stdio: 'ignore' })
    .on('error', () => undefined)
    .unref();
}
