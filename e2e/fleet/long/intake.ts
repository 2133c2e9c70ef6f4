// Workers on real virtual desktops, each with the form of e2e/fixtures/intake.py.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../../native/helper/package-root.ts';
import { writePolicy } from '../../rig/agent.ts';
import { everyday } from '../../rig/mock-host.ts';
import { at, step } from '../../rig/workflows.ts';
import { fleetOn } from '../rig.ts';

export const saving = [
  step({ type: 'SetValue', ...at('Code'), value: '{param.customer}' }),
  step(
    { type: 'Invoke', ...at('Save') },
    {
      once: true,
      expect: { type: 'ElementFound', scope: 'form', selector: '>> [name=Saved {param.customer}]' },
    },
  ),
];

const textOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : '');

export function intakeFleet(server, steps = saving) {
  const fleet = fleetOn(server, {
    name: 'intake',
    params: [{ name: 'customer' }],
    defaults: { timeout: '60s', retry: 'none' },
    anchors: { form: { type: 'Root', process: 'intake', selector: '*' } },
    phases: [{ name: 'main', mount: ['form'], steps }],
  });
  const log = path.join(fleet.folder, 'received.jsonl');
  const script = path.join(packageRoot, 'e2e', 'fixtures', 'intake.py');
  return {
    ...fleet,
    received: () =>
      textOf(log)
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    logOf(worker) {
      const batches = path.join(fleet.folder, worker, 'fleet', 'batches');
      return (existsSync(batches) ? readdirSync(batches) : [])
        .map((id) => textOf(path.join(batches, id, 'run.log')))
        .join();
    },
    async virtualWorker(name, address = server.address) {
      const home = path.join(fleet.folder, name);
      writePolicy(home, [{ app: 'intake', can: everyday, actions_per_minute: 6000 }]);
      const flags = ['--desktops', '1', '--start', `exec /usr/bin/python3 -B '${script}' '${log}'`];
      const worker = await fleet.worker({ home }, { address, flags, env: { DESKHAND_DRIVER: 'native' } });
      return Object.assign(worker, { display: (await worker.says(/^ready .* display=(\S+)/m))[1] });
    },
  };
}
