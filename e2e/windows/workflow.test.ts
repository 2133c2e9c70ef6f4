import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { writePolicy } from '../rig/agent.ts';
import { step } from '../rig/workflows.ts';
import { orderPlaced, orderWorkflow } from '../workflows/order.ts';
import { allowAll } from '../workflows/rig.ts';
import { serveUnderWine } from './rig/host.ts';
import { startWine, windowsPath } from './rig/wine.ts';

test('the workflow that places an order on X11 does so under Wine, unchanged', async () => {
  const wine = await startWine({ uia: 'double' });
  onTestFinished(() => wine.close());
  const form = await wine.openOrderForm();
  const home = `${wine.display.home}/deskhand`;
  writePolicy(home, allowAll);
  const command = ['run', windowsPath(orderWorkflow), '--json'];
  const { code, stdout, stderr } = await wine.runNode('dist/cli.js', command, {
    DESKHAND_HOME: windowsPath(home),
  });
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).outputs).toEqual({ status: 'Submitted 1' });
  expect(await form.state()).toMatchObject({ ...orderPlaced, commands: ['As CSV', 'Submit'] });
}, 240_000);

test('Stop ends what a running Exec has started', async () => {
  const wine = await startWine({ uia: 'double' });
  onTestFinished(() => wine.close());
  const host = await serveUnderWine(wine, [{ app: '*', can: ['exec'] }]);
  onTestFinished(() => host.kill());
  const [workflow, pidFile, probe] = ['exec.yaml', 'pid', 'lives.cjs'].map(
    (name) => `${wine.display.home}/${name}`,
  );
  const wait = 'setTimeout(Boolean, 200000)';
  // Node would itself end a child that is not detached.
  const parent = `const options = Object.fromEntries([['detached', true], ['stdio', 'ignore']]);
    const child = child_process.spawn(process.execPath, ['-e', '${wait}'], options);
    fs.writeFileSync(process.argv[1], String(child.pid)); ${wait}`.replaceAll('\n', '');
  const [, node] = wine.node(probe).args;
  const action = { type: 'Exec', command: node, args: ['-e', parent, windowsPath(pidFile)] };
  writeFileSync(
    workflow,
    JSON.stringify({ name: 'exec', phases: [{ name: 'main', steps: [step(action)] }] }),
  );
  const running = host.deskhand('run', windowsPath(workflow));
  await expect
    .poll(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), { timeout: 100_000 })
    .toBeTruthy();
  writeFileSync(probe, `process.kill(${readFileSync(pidFile, 'utf8')}, 0)`);
  const lives = async () => (await wine.runNode(probe, [])).code === 0;
  expect(await lives()).toBe(true);

  await host.deskhand('stop');
  expect((await running).stderr).toContain('user_interrupted');
  await expect.poll(lives, { timeout: 30_000 }).toBe(false);
}, 240_000);
