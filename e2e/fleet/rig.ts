import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { writePolicy } from '../rig/agent.ts';
import { everyday, listeningHost, temporaryHome } from '../rig/mock-host.ts';
import { bookIn, storing } from '../rig/records.ts';
import { startCommand, startTemporal } from '../rig/temporal.ts';
import { formWorkflow } from '../rig/workflows.ts';

export const allowed = [{ app: 'order-form', can: everyday, actions_per_minute: 6000 }];

/** Stores each row's customer. `steps` come before that. */
export const entering = (more = {}, steps = []) =>
  formWorkflow([...steps, ...storing('{param.customer}')], {
    params: [{ name: 'customer' }],
    defaults: { timeout: '20s', retry: 'none' },
    ...more,
  });

export const customers = (count) => Array.from({ length: count }, (_, row) => `Customer-${row + 1}`);
export const sheetOf = (names) =>
  ['no,customer', ...names.map((name, row) => `${row + 1},${name}`)].join('\n');

export function sharedServer() {
  const server = {};
  beforeAll(async () => void Object.assign(server, await startTemporal()));
  afterAll(() => server.close?.());
  return server;
}

/** A pool of its own on `server`, with a folder for the submitter's files and home. */
export function fleetOn(server, workflow = entering()) {
  const folder = temporaryHome();
  const pool = `pool_${randomUUID().slice(0, 8)}`;
  const place = (address = server.address) => ['--fleet', address, '--pool', pool];
  const start = (args, env = {}) => {
    const one = startCommand(
      args,
      { DESKHAND_HOME: path.join(folder, 'home'), DESKHAND_DRIVER: 'mock', ...env },
      folder,
    );
    onTestFinished(() => one.kill().then(() => undefined));
    return one;
  };
  const write = (name, content) => {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(
      path.join(folder, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content),
    );
  };
  write('flow.yaml', workflow);
  const each = ['run', 'flow.yaml', '--each', 'rows.csv', '--key', 'no'];
  const fleet = {
    folder,
    pool,
    place,
    start,
    write,
    each,
    submit: (flags = [], env = {}) => start([...each, ...place(), ...flags], env),
    command: (name, flags = [], env = {}) => start(['fleet', name, ...flags, ...place()], env).ended,
    status: async () => JSON.parse((await fleet.command('status', ['--json'])).stdout),
    results: (name = 'rows.results.csv') =>
      parse(readFileSync(path.join(folder, name)), { bom: true, columns: true }),
    statuses: () => fleet.results().map(({ status }) => status),

    /** A host in this process, so that a test sees what its form receives. */
    async desk({ allow = allowed, onStored = () => {} } = {}) {
      const host = await listeningHost({ port: false, policyFile: policyOf(allow) });
      return { ...host, stored: bookIn(host.form, onStored) };
    },
    async worker({ home }, { address = server.address, flags = [], env = {} } = {}) {
      const worker = start(['worker', ...place(address), ...flags], { DESKHAND_HOME: home, ...env });
      await worker.says(/^ready /m);
      return worker;
    },
    async deskAtWork(options = {}) {
      const desk = await fleet.desk(options);
      return { ...desk, worker: await fleet.worker(desk, options) };
    },
  };
  return fleet;
}

export function policyOf(allow) {
  const folder = temporaryHome();
  writePolicy(folder, allow);
  return path.join(folder, 'policy.yaml');
}
