import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { cli } from '../../../e2e/rig/agent.ts';
import { listeningHost } from '../../../e2e/rig/mock-host.ts';

test('a title cannot steer the terminal, in JSON either', async () => {
  const { home, desktop } = await listeningHost();
  const title = 'a\u009b2Jb\u202ec\u001b[0m';
  const { handle } = desktop.openOrderForm({ title });
  for (const args of [['windows'], ['tree', String(handle)]]) {
    const { stdout } = await promisify(execFile)(process.execPath, [cli, ...args, '--json'], {
      env: { DESKHAND_HOME: home },
    });
    expect(stdout).toMatch(/^[ -~\n]*$/);
    expect(JSON.stringify(JSON.parse(stdout))).toContain(JSON.stringify(title));
  }
});
