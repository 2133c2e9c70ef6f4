import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { attachToHost } from '../../host/client/attach.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { deskhand } from '../workflows/rig.ts';
import { ELSEWHERE, filesHolding, lessonOf, PASSWORD, personAt } from './rig.ts';

test('a lesson by real keys keeps no secret, and is kept as far as it went when its host is killed', async () => {
  const desktop = await startTestDesktop();
  onTestFinished(() => desktop.close());
  const other = await launchInputLog(desktop);
  const form = await launchOrderForm(desktop, 'gtk');
  const home = path.join(desktop.home, 'deskhand');
  const env = { ...desktop.env, DESKHAND_HOME: home };
  const teaching = deskhand(
    env,
    'teach',
    '--app',
    'order-form-gtk',
    '-o',
    path.join(desktop.home, 'order.yaml'),
  );
  const lesson = await lessonOf(teaching);
  const { operator } = await attachToHost(home);
  const matching = async (selector) =>
    (await operator.call('inspect', { window: form.window, selector })).matches;
  const { click, type, mistype, visit } = personAt(desktop, matching, { beatMs: 0 });
  const steps = [];
  const gives = (step) => expect.poll(lesson.steps).toEqual((steps.push(step), steps));
  const enter = async (name) => {
    await click(`edit[name=${name}]`);
    await expect.poll(async () => (await matching(`edit[name=${name}]`))[0].focused).toBe(true);
  };

  await enter('Customer');
  await mistype('Acme Ltd');
  await expect.poll(form.state).toMatchObject({ customer: 'Acme Ltd' });
  await enter('Password');
  await gives('Set edit "Customer" to "Acme Ltd"');
  await type(PASSWORD);
  await click('[name="Gift wrap"]');
  await expect.poll(lesson.steps).toHaveLength(3);
  steps.push('Wait for you to fill in edit "Password"');
  await gives('Tick check box "Gift wrap"');
  await visit(other, form.window);
  await lesson.point('show');
  await click('button[name=Submit]');
  await gives('Check that it shows "Submit"');
  expect((await form.state()).orders).toEqual([]);

  const [id] = readdirSync(path.join(home, 'recordings'));
  const log = () => readFileSync(path.join(home, 'recordings', id, 'trajectory.jsonl'), 'utf8');
  await expect.poll(log).toContain('"kind":"evidence","n":4');
  teaching.child.kill('SIGKILL');
  await teaching;
  for (const secret of [ELSEWHERE, PASSWORD]) expect(filesHolding(home, secret.slice(0, 7))).toEqual([]);
  const { stdout, stderr } = await deskhand(env, 'trajectory', 'promote', id);
  const [{ steps: promoted }] = parse(stdout).phases;
  expect(
    promoted.map(({ action }) => action.type),
    stderr,
  ).toEqual(['SetValue', 'WaitForPerson', 'SetValue', 'NoOp']);
  expect(promoted.at(-1).doubt).toContain('steps may be missing');
});
