import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { centre } from '../../host/contract/index.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { lessonOf } from '../teaching/rig.ts';
import { deskhand } from '../workflows/rig.ts';
import { gnomeDesk } from './desk.ts';

const desk = gnomeDesk();
const BEAT_MS = 500;

test('a lesson follows the person’s hand, and a click that only points reaches no application', async () => {
  const form = await launchOrderForm(desk, 'gtk');
  const env = { ...desk.desktop.env, DESKHAND_HOME: desk.host.home };
  const teaching = deskhand(
    env,
    'teach',
    '--app',
    'order-form-gtk',
    '-o',
    path.join(desk.home, 'order.yaml'),
  );
  const lesson = await lessonOf(teaching);
  async function click(selector) {
    const { matches } = await desk.operator.call('inspect', { window: form.window, selector });
    await desk.person.click(centre(matches[0].bounds));
    await pause(BEAT_MS);
  }

  await click('edit[name=Customer]');
  for (const keys of ['shift+a', 'd', 'x', 'backspace', 'a']) await desk.person.press(keys);
  await expect.poll(form.state).toMatchObject({ customer: 'Ada' });
  await click('[name="Gift wrap"]');
  await expect.poll(lesson.steps).toEqual(['Set edit "Customer" to "Ada"', 'Tick check box "Gift wrap"']);
  await lesson.point('show');
  await click('button[name=Submit]');
  await expect.poll(lesson.steps).toContain('Check that it shows "Submit"');
  expect((await form.state()).orders).toEqual([]);
  teaching.child.kill();
  await teaching;
});
