import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect } from '@playwright/test';
import { startTemporal } from '../rig/temporal.ts';

/** An installed `command` sets the SDK up by itself, and runs a row on a worker of its own. */
export async function runInFleet([program, ...args], cwd, variables) {
  const server = await startTemporal();
  const env = {
    ...variables,
    DESKHAND_DRIVER: 'mock',
    DESKHAND_FLEET_KEY: 'a key',
    DESKHAND_HOME: path.join(cwd, 'fleet-home'),
  };
  const deskhand = (...more) => promisify(execFile)(program, [...args, ...more], { cwd, env });
  const sum = {
    intent: 'add',
    action: { type: 'Eval', key: 'sum', output: 'sum', expr: '1 + 2' },
    expect: { type: 'Always' },
  };
  writeFileSync(
    path.join(cwd, 'sum.yaml'),
    JSON.stringify({ name: 'sum', phases: [{ name: 'add', steps: [sum] }] }),
  );
  let worker;
  try {
    expect((await deskhand('fleet', 'setup')).stderr).toMatch(/Installing.*done in/s);
    worker = spawn(program, [...args, 'worker', '--fleet', server.address], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    expect(String(await once(worker.stdout, 'data'))).toMatch(/^ready /);
    const { stdout } = await deskhand('run', 'sum.yaml', '--fleet', server.address, '--json');
    expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', outputs: { sum: '3' } });
  } finally {
    if (worker?.kill()) await once(worker, 'exit');
    await server.close();
  }
}
