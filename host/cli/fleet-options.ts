// What the commands that use a fleet share.
import { describeIssue } from '../base/text.ts';
import { DEFAULT_POOL, DeskhandError, FleetPlace } from '../contract/index.ts';

export interface PlaceOptions {
  fleet: string;
  pool?: string;
}

export function placeOf({ fleet, pool = DEFAULT_POOL }: PlaceOptions): FleetPlace {
  const { data, error } = FleetPlace.safeParse({ address: fleet, pool });
  if (data) return data;
  const problems = error.issues.map((issue) => `--${describeIssue(issue).replace(/^address/, 'fleet')}.`);
  throw new DeskhandError('invalid_request', problems.join(' '));
}

/** Shows its progress on stderr, since stdout may be a program's. */
export async function ensureSdk(): Promise<void> {
  const { installSdk, isSdkInstalled, workflowBundle } = await import('../fleet/temporal/sdk.ts');
  if (isSdkInstalled()) return;
  const { stderr } = process;
  const title = 'Installing Temporal’s SDK (300 MB, once)…';
  const began = Date.now();
  const seconds = () => `${Math.round((Date.now() - began) / 1000)} s`;
  const again = stderr.isTTY ? `\r${title}` : '';
  stderr.write(title);
  const timer = setInterval(() => stderr.write(again ? `${again} ${seconds()}` : '.'), 1000);
  let outcome = 'failed after';
  try {
    await installSdk();
    await workflowBundle();
    outcome = 'done in';
  } finally {
    clearInterval(timer);
    stderr.write(`${again} ${outcome} ${seconds()}\n`);
  }
}
