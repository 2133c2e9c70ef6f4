import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { parseSelector, queryAll } from '../../../host/selector/index.ts';
import { cli, writePolicy } from '../../rig/agent.ts';
import { windowsTitled } from '../../rig/desktop.ts';
import { expectNoSecrets, lessonOf, PASSWORD, personAt } from '../../teaching/rig.ts';
import { allowAll } from '../../workflows/rig.ts';
import { openRemoteDesktop } from '../rig/remote-desktop.ts';
import { startWine, windowsPath } from '../rig/wine.ts';

/** While a hook is asked about one event, Wine hands the next to the program, so none may follow another at once. */
const slowly = { keyMs: 200, holdMs: 150 };
const others = [
  { customer: 'Zoë 山田', quantity: '007', gift_wrap: 'false', size: 'Medium' },
  { customer: 'Submit', quantity: '1', gift_wrap: 'true', size: 'Small' },
  { customer: 'Baker', quantity: '300', gift_wrap: 'true', size: 'Large' },
];

test('an order is taught by hand, and runs for other values in a window of another size', async () => {
  const wine = await startWine({ uia: 'double' });
  onTestFinished(() => wine.close());
  const { display } = wine;
  const desktop = await openRemoteDesktop(wine);
  onTestFinished(() => desktop.close());
  const { signal } = new AbortController();
  const windowOf = async (app) =>
    (await desktop.windows.list(signal)).find(({ process, owner }) => process.app === app && !owner);
  const matchingIn = (app) => async (selector) => {
    const window = await windowOf(app);
    const { root } = await (
      await desktop.driverFor(window)
    ).tree(window, { view: 'control', maxNodes: 2000 }, signal);
    return queryAll(root, parseSelector(selector), { leading: 'descendants' });
  };
  const onDisplay = async (title) => (await windowsTitled(display, title))[0];
  const person = personAt(display, matchingIn('order-form'), slowly);
  const { click, clickAt, placeOf, type, mistype, press } = person;
  wine.start('notepad');
  await expect.poll(() => onDisplay('Notepad$')).toBeDefined();
  const notepad = {
    window: await onDisplay('Notepad$'),
    typed: async () => (await matchingIn('notepad')('*')).map(({ value }) => value).join(),
  };
  let form = await wine.openOrderForm();
  const [home, workflow] = [`${display.home}/deskhand`, `${display.home}/order.yaml`];
  const variables = { DESKHAND_HOME: windowsPath(home) };
  writePolicy(home, allowAll);

  const { command, args, env } = wine.node(
    cli,
    ['teach', '--app', 'order-form', '-o', windowsPath(workflow)],
    variables,
  );
  const child = spawn(command, args, { env });
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]).then(([[code], stderr]) => ({
    code,
    stderr,
  }));
  const lesson = await lessonOf(Object.assign(ended, { child }));
  await click('edit[name=Customer]');
  await mistype('acme ltd');
  await type(`\t12\t${PASSWORD}\t`);
  // A run would wait there for the person.
  await expect.poll(lesson.steps).toContain('Wait for you to fill in edit "Password"');
  lesson.say('drop');
  await click('[name="Gift wrap"]');
  // Wine tells no other process where a menu or an option is.
  const { bounds } = await windowOf('order-form');
  await clickAt({ x: bounds.x + 50, y: bounds.y + 40 });
  await press('Escape', 'Escape');
  await person.visit(notepad, await onDisplay('^Order Form$'));
  const size = await placeOf('[role="combo box"]');
  await clickAt(size);
  await clickAt({ x: size.x, y: size.y + 45 });
  await click('button[name=Submit]');
  await lesson.point('read');
  await click('text[name^=Submitted]');
  await lesson.point('show');
  await click('button[name=Submit]');
  await lesson.finish('done');
  expect(lesson.steps()).toEqual([
    'Set edit "Customer" to "acme ltd"',
    'Set edit "Quantity" to "12"',
    'Tick check box "Gift wrap"',
    'Set combo box "Size" to "Large"',
    'Click button "Submit"',
    'Read out text "Submitted 1"',
    'Check that it shows "Submit"',
  ]);
  expect((await form.state()).orders).toHaveLength(1);
  await expectNoSecrets(home);

  for (const [index, values] of others.entries()) {
    await form.close();
    await expect.poll(() => windowOf('order-form')).toBeUndefined();
    form = await wine.openOrderForm();
    const frame = { x: 40 + 90 * index, y: 60, width: 700 + 50 * index, height: 600 };
    await desktop.windows.operate(
      (await windowOf('order-form')).handle,
      { type: 'frame', bounds: frame },
      signal,
    );
    const params = Object.entries(values).flatMap(([name, value]) => ['--param', `${name}=${value}`]);
    const run = await wine.runNode(cli, ['run', windowsPath(workflow), '--json', ...params], variables);
    expect(run.code, `${readFileSync(workflow, 'utf8')}\n${run.stdout}${run.stderr}`).toBe(0);
    const { customer, quantity, gift_wrap: wrap, size } = values;
    expect(await form.state()).toMatchObject({
      orders: [{ customer, quantity }],
      giftWrap: wrap === 'true',
      size,
    });
    expect(Object.values(JSON.parse(run.stdout).outputs)).toEqual(['Submitted 1']);
  }
}, 900_000);
