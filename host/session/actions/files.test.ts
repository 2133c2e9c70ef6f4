import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { eventually, step, workflowHost } from '../../../e2e/rig/workflows.ts';

const hasEnded = (pid) => {
  try {
    return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return true;
  }
};
const sleeper = `sh -c 'echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 25'`;

test.each([
  ['a subshell', `(${sleeper}); true`],
  ['a job whose parent has exited', `${sleeper} &`],
  ['a session of its own', `setsid -f ${sleeper} >/dev/null 2>&1; sleep 25`],
  ['an emptied environment', `env -i PATH="$PATH" ${sleeper}; true`],
])('Stop ends what a running Exec started: %s', async (_, script) => {
  const { start, operator, home } = workflowHost({ allow: [{ app: '*', can: ['exec'] }] });
  const steps = [step({ type: 'Exec', command: 'sh', args: ['-c', script] })];
  const run = await start({ name: 'exec', phases: [{ name: 'main', steps }] });
  const file = path.join(home, 'files', 'pid');
  await eventually(() => existsSync(file)).toBe(true);
  const pid = Number(readFileSync(file, 'utf8'));
  expect(hasEnded(pid)).toBe(false);
  await operator.call('stop', { cause: 'button' });
  expect((await run.done).failure.code).toBe('user_interrupted');
  await eventually(() => hasEnded(pid)).toBe(true);
});
