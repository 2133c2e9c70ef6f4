// Clicks and text. An action counts as done when its call has returned and the application's own state shows it.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { PERSON_QUIET_MS } from '../../../host/session/desktop/person.ts';
import { centre } from '../../../native/port/index.ts';
import { untilIdle } from '../../../native/atspi/objects/idle.ts';
import { launchOrderForm } from '../../rig/fixtures.ts';
import { forms, test, withInstances } from './arena.ts';
import { figure, laterMedian, printTable, race, ROUNDS, standings, until, US } from './race.ts';

/** How many times faster than cua-driver a click with its changes must be. */
const CLICK_TARGET = 2.5;
const actors = [US, 'cua-driver', 'floor'];
const named = (name) => (found) => found.name === name && found.role !== 'label' && found.role !== 'static';
const sentence = (round) => `${round} The quick brown fox jumps over the lazy dog. `.repeat(5).slice(0, 200);
const tap = (key) => [true, false].map((down) => ({ type: 'key', key, down }));

async function refOf(agent, { window }, label) {
  return (
    await until(async () => {
      const reply = await agent.ok('snapshot', { window });
      return reply.text.includes(label) && reply;
    })
  ).ref(label);
}

async function confirmed(replying) {
  const reply = await replying;
  assert.equal(reply.field('effect'), 'confirmed', reply.text);
  return reply;
}

test('clicks', async ({ desktop, agent, cua, floor }) => {
  const rows = [];
  for (const [Window, launch] of Object.entries(forms)) {
    await withInstances({ desktop, agent }, launch, actors, async (apps) => {
      let bytes;
      const turn = (name, prepare) => async () => {
        const app = apps[name];
        await floor.activate(app);
        const { node } = await floor.find(app, named('Submit'));
        const count = (await until(app.state)).orders.length + 1;
        const click = await prepare(app, node);
        return async () => {
          const text = await click();
          if (text !== undefined) assert(text.includes(`Submitted ${count}`), `No change is in: ${text}`);
          await until(async () => (await app.state()).orders.length === count);
        };
      };
      const ours = (route) =>
        turn(US, async (app) => {
          const ref = await refOf(agent, app, 'button "Submit"');
          return async () => {
            const { text } = await confirmed(agent.ok('click', { window: app.window, ref, route }));
            bytes = Buffer.byteLength(text);
            return text;
          };
        });
      const { byPointer, ...times } = await race({
        [US]: ours('auto'),
        byPointer: ours('foreground'),
        'cua-driver': turn('cua-driver', async (app) => {
          const token = await cua.tokenOf(app, 'Submit');
          return () =>
            cua.call('click', app, { element_token: token }).then(async () => (await cua.tree(app)).text);
        }),
        floor: turn('floor', (_, node) => () => node.ask('Action', 'DoAction', 'i', 0).then(() => undefined)),
      });
      for (const [Route, own] of [
        ['auto', times[US]],
        ['foreground', byPointer],
      ])
        rows.push({
          Window,
          Route,
          ...standings({ ...times, [US]: own }, CLICK_TARGET),
          'Reply, bytes': bytes,
        });
    });
  }
  printTable('Click, until its changes are returned', rows);
});

test('faithful actions', async ({ desktop, agent, cua, floor }) => {
  const rows = [];
  for (const [Window, launch] of Object.entries(forms)) {
    await withInstances({ desktop, agent }, launch, [US, 'cua-driver'], async (apps) => {
      const [ours, theirs] = [apps[US], apps['cua-driver']];
      const turn = (label, act) => async (round) => {
        await floor.activate(ours);
        const target = { window: ours.window, ref: await refOf(agent, ours, label) };
        return () => act(target, round);
      };
      const { edit, tick, ...times } = await race({
        edit: turn('edit "Customer"', async (target, round) => {
          const value = sentence(round).slice(0, 19) + '.';
          await confirmed(agent.ok('set_value', { ...target, value }));
          await until(async () => (await ours.state()).customer === value);
        }),
        tick: turn('check box "Gift wrap"', (target) => confirmed(agent.ok('click', target))),
        'cua-driver': async () => {
          await floor.activate(theirs);
          const token = await cua.tokenOf(theirs, 'Submit');
          return () => cua.call('click', theirs, { element_token: token }).then(() => cua.tree(theirs));
        },
      });
      rows.push({ Window, Action: 'set_value, 20 characters', ...standings({ [US]: edit, ...times }, 1) });
      rows.push({ Window, Action: 'click on a check box', ...standings({ [US]: tick, ...times }, 1) });
    });
  }
  printTable("Faithful actions, beside cua-driver's click", rows);
});

test('text', async ({ desktop, agent, cua, computerUse, floor }) => {
  const tables = { '200 characters': [], '200 characters by real keys': [] };
  for (const [Window, launch] of Object.entries(forms)) {
    await withInstances({ desktop, agent }, launch, actors, async (apps) => {
      /** Starts from an empty Notes field that has the focus. */
      const turn = (name, prepare) => async (round) => {
        const app = apps[name];
        await floor.activate(app);
        const { node, extents } = await floor.find(app, named('Notes'));
        const click = [true, false].map((down) => ({ type: 'button', button: 'left', down }));
        const [hold, release] = tap('ctrl');
        await floor.send(app, { type: 'move', to: centre(extents) }, ...click);
        await floor.send(app, hold, ...tap('a'), release, ...tap('backspace'));
        await until(async () => (await app.state()).notes === '');
        const text = sentence(round);
        const type = await prepare(app, text, node);
        return async () => {
          await type();
          await until(async () => (await app.state()).notes === text);
        };
      };
      const ours = (options) =>
        turn(US, async (app, text) => {
          // To Deskhand, the keys that emptied the field were the person's.
          await pause(PERSON_QUIET_MS);
          const ref = await refOf(agent, app, 'edit "Notes"');
          return () => confirmed(agent.ok('type', { window: app.window, ref, text, ...options }));
        });

      const byInterface = {
        [US]: ours({ changes: false }),
        withChanges: ours({}),
        'cua-driver': turn('cua-driver', async (app, text) => {
          const token = await cua.tokenOf(app, 'Notes');
          return () => cua.call('type_text', app, { element_token: token, text });
        }),
        floor: turn('floor', (_, text, node) => async () => {
          await node.ask('EditableText', 'SetTextContents', 's', text);
          await untilIdle(node);
          assert.equal(await node.ask('Text', 'GetText', 'ii', 0, -1), text);
        }),
        unread: turn(
          'floor',
          (_, text, node) => () => node.ask('EditableText', 'SetTextContents', 's', text),
        ),
      };
      // A page takes text only as keys.
      if (Window !== 'Chromium page') {
        const { withChanges, unread, ...times } = await race(byInterface);
        for (const [Returns, own] of [
          ['the text read back', times[US]],
          ['all changes too', withChanges],
        ])
          tables['200 characters'].push({
            Window,
            Returns,
            ...standings({ ...times, [US]: own }),
            'Writing alone': figure(laterMedian(unread)),
          });
      }

      const keys = await race(
        {
          [US]: ours({ route: 'foreground' }),
          'cua-driver': turn(
            'cua-driver',
            (app, text) => () => cua.call('type_text', app, { text, delivery_mode: 'foreground' }),
          ),
          'computer-use-mcp': turn('floor', (_, text) => () => computerUse.call('type', { text })),
          floor: turn('floor', (app, text) => () => floor.send(app, { type: 'text', text })),
        },
        Math.ceil(ROUNDS / 4),
      );
      tables['200 characters by real keys'].push({ Window, ...standings(keys) });
    });
  }
  for (const [title, rows] of Object.entries(tables)) printTable(title, rows);
});

test('five fields and a submit', async ({ desktop, agent }) => {
  const { window, state } = await launchOrderForm(desktop, 'gtk');
  const seen = await agent.ok('snapshot', { window });
  const values = {
    'edit "Customer"': 'Ada',
    'edit "Quantity"': '3',
    'check box "Gift wrap"': true,
    'combo box "Size"': 'Large',
    'edit "Notes"': 'By Friday',
  };
  const steps = Object.entries(values).map(([label, value]) => ({
    tool: 'set_value',
    ref: seen.ref(label),
    value,
  }));
  const submit = { tool: 'click', ref: seen.ref('button "Submit"') };
  const done = await agent.ok('batch', { window, steps: [...steps, submit] });
  const { orders, giftWrap, size, notes } = await state();
  assert.deepEqual(
    [orders, giftWrap, size, notes],
    [[{ customer: 'Ada', quantity: '3' }], true, 'Large', 'By Friday'],
  );
  assert(done.text.includes('Submitted 1'), done.text);
  const [snapshot, batch] = [seen, done].map(({ text }) => Buffer.byteLength(text));
  printTable('Five fields and a submit', [{ Calls: 2, 'snapshot, bytes': snapshot, 'batch, bytes': batch }]);
});
