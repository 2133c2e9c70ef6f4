import { execFile } from 'node:child_process';
import { afterAll, beforeAll } from 'vitest';
import { parse } from 'yaml';
import { attachToHost } from '../../host/client/attach.ts';
import { cli, serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';

export const allowAll = [
  { app: '*', can: ['see', 'act', 'input', 'window', 'launch', 'record'], actions_per_minute: 6000 },
];

/** Runs the command line to its end, whatever its exit code. */
export function deskhand(env, ...args) {
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(process.execPath, [cli, ...args], { env }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
  return Object.assign(ended, { child });
}

/** Adds the rule for this exact workflow, which its risky steps need. */
export async function allowWorkflow(home, file) {
  const rules = parse((await deskhand({ DESKHAND_HOME: home }, 'check', '--rule', file)).stdout);
  const { operator, close } = await attachToHost(home);
  const { policy } = await new Promise((resolve) => operator.subscribe(resolve));
  await operator
    .call('saveRules', { revision: policy.revision, rules: [...policy.rules, ...rules] })
    .finally(close);
}

const paramFlags = (params) =>
  Object.entries(params).flatMap(([name, value]) => ['--param', `${name}=${value}`]);

/** One desktop and host for a whole test file. */
export function sharedHost() {
  const rig = {
    desktop: undefined,
    host: undefined,
    operator: undefined,
    state: () => new Promise((resolve) => rig.operator.subscribe(resolve)()),
    allow: (file) => allowWorkflow(rig.host.home, file),
    deskhand: (...args) => deskhand({ DESKHAND_HOME: rig.host.home }, ...args),
    run: async (file, params = {}) =>
      JSON.parse((await rig.deskhand('run', file, '--json', ...paramFlags(params))).stdout),
  };
  beforeAll(async () => {
    rig.desktop = await startTestDesktop();
    rig.host = await serveHost({ env: rig.desktop.env, allow: allowAll });
    rig.operator = (await attachToHost(rig.host.home)).operator;
    await new Promise((resolve) => rig.operator.subscribe(resolve));
  });
  afterAll(async () => {
    await rig.host?.close();
    await rig.desktop?.close();
  });
  return rig;
}
