import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { everyday, mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { at, formWorkflow, step, workflowHost } from '../../e2e/rig/workflows.ts';
import { MockControl } from '../../native/mock/index.ts';
import { fits, riskOf } from './matching.ts';
import { ProfileStore } from './store.ts';

const target = (id, more = {}) => ({ id, label: id, role: 'button', names: [id], ...more });
const surface = (id, targets, route = 'accessibility') => ({ id, label: id, role: 'form', route, targets });
const profile = (id, more = {}) => ({
  schema_version: 3,
  id,
  profile_version: '1.2.0',
  application: { family: 'orders' },
  display_name: 'Orders',
  selectors: [{ application_names: ['Order-Form.exe'] }],
  settings: { dialog_style: 'os_native', preferred_route: 'accessibility' },
  ...more,
});

function homeWith(files) {
  const home = temporaryHome();
  mkdirSync(path.join(home, 'profiles'));
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(
      path.join(home, 'profiles', `${name}.json`),
      typeof content === 'string' ? content : JSON.stringify(content),
    );
  }
  return home;
}
const storeWith = (files) => new ProfileStore(homeWith(files), { DCC_CUA_HOME: temporaryHome() });

describe('the store', () => {
  test('has the built-in profiles, all valid, with those that were not tried marked', () => {
    const listed = storeWith({}).list();
    expect(listed.map(({ id, profile }) => `${id}${profile.tried_on ? '' : '?'}`).join(' ')).toBe(
      'blender fab? gtk-file-chooser libreoffice maya? maya-2024? mousepad ue?',
    );
  });

  test('an heir takes what it leaves out, and replaces targets by id', () => {
    const heir = storeWith({
      base: profile('base', { surfaces: [surface('form', [target('a'), target('b')])] }),
      heir: profile('heir', {
        extends: { id: 'base', version: '^1.1' },
        selectors: [],
        surfaces: [surface('form', [target('b', { names: ['new'] }), target('c')])],
      }),
    }).get('heir');
    expect(heir.surfaces[0].targets.flatMap(({ names }) => names)).toEqual(['a', 'new', 'c']);
    expect(heir.selectors).toHaveLength(1);
  });

  const heirOf = (id, version = '*') => profile('bad', { extends: { id, version } });
  const withTarget = (more) => profile('bad', { surfaces: [surface('s', [target('t', more)])] });
  test.each([
    ['JSON', '{"id":'],
    ['schema_version: must be 3', profile('bad', { schema_version: 4 })],
    ['colour', profile('bad', { colour: 'red' })],
    ['profile_version', profile('bad', { profile_version: 'one' })],
    ['surfaces.1.id: is used twice', profile('bad', { surfaces: [surface('s', []), surface('s', [])] })],
    ['key_bindings.go: There is no key', withTarget({ key_bindings: { go: ['hyperspace'] } })],
    ['loopback', profile('bad', { state_sources: [{ id: 'feed', url: 'http://feed.invalid/state' }] })],
    ['does not exist', heirOf('nobody')],
    ['but that is at 1.0.0', heirOf('maya', '^2')],
    ['leads back', heirOf('loop')],
  ])('a bad profile names its file and the cause (%s), and leaves the others be', (cause, bad) => {
    const store = storeWith({ bad, loop: profile('loop', { extends: { id: 'bad', version: '*' } }) });
    expect(() => store.get('bad')).toThrow(new RegExp(`bad\\.json cannot be used: .*${cause}`));
    expect(store.get('mousepad').id).toBe('mousepad');
  });

  test('any JSON in any field gives a profile or a plain refusal', () => {
    const store = storeWith({});
    const file = path.join(temporaryHome(), 'any.json');
    const field = fc.constantFrom(...Object.keys(profile('any')), 'extends', 'surfaces', 'state_sources');
    fc.assert(
      fc.property(field, fc.jsonValue(), (name, value) => {
        writeFileSync(file, JSON.stringify(profile('any', { [name]: value })));
        try {
          expect(store.open(file).schema_version).toBe(3);
        } catch (error) {
          expect(error.message).toContain(`${file} cannot be used`);
        }
      }),
    );
  });

  test('a profile fits by application, version, address, or the title of a dialog', () => {
    const store = storeWith({});
    const fitting = (app, title, more = {}) => {
      const window = { title, kind: more.kind ?? 'normal', process: { app, executable: '' } };
      const setting = { all: [], platform: 'x11', ...more };
      return store.list().flatMap(({ id, profile }) => (fits(profile, window, setting) ? id : []));
    };
    expect(fitting('maya', 'Autodesk Maya 2024')).toEqual(['maya', 'maya-2024']);
    expect(fitting('maya', 'Autodesk Maya 2023')).toEqual(['maya']);
    expect(fitting('chrome', '', { url: 'https://www.fab.com/listings' })).toEqual(['fab']);
    expect(fitting('chrome', '', { url: 'https://prefab.com/' })).toEqual([]);
    expect(fitting('gedit', 'Save As', { kind: 'dialog' })).toEqual(['gtk-file-chooser']);
    expect(fitting('gedit', 'Save As')).toEqual([]);
  });
});

test('an action that marks a risk does so in any letter case', () => {
  const marked = { id: 'void', supported_actions: ['Request_Confirmation'] };
  expect(riskOf({ settings: {} }, marked)?.needs).toBe('approval');
});

describe('an agent', () => {
  const orders = profile('orders', {
    surfaces: [
      surface('form', [
        target('submit', {
          names: ['Absenden'],
          localized_names: { en: ['Submit'] },
          key_bindings: { next: ['TAB'] },
        }),
        target('reset', { names: ['Reset'], intent: 'delete', key_bindings: { invoke: ['ctrl', 'r'] } }),
        target('human_verification', { role: 'check_box', names: ['Gift wrap'] }),
      ]),
      surface('scene', [target('view')], 'typed_api'),
    ],
  });
  async function working() {
    const host = mockHost({ home: homeWith({ orders }) });
    return { ...host, agent: await host.agent() };
  }

  test('is told of a profile that fits, once in full, and can use its target ids and key bindings', async () => {
    const { agent, form, window } = await working();
    const told = (await agent.ok('snapshot', { window })).field('profile');
    expect(told).toMatch(/orders\/form\/submit \(keys: next\).*\(risky\).*own tool.*scene/);
    expect((await agent.ok('snapshot', { window })).field('profile')).toBe('orders');
    await agent.ok('click', { window, ref: 'orders/form/submit' });
    expect(form.state.orders).toHaveLength(1);
    await agent.ok('press', { window, profile_target: 'orders/form/submit', keys: 'next' });
    expect(form.log.at(-1).event).toEqual({ type: 'key', key: 'tab', down: false });
  });

  test.each([
    ['orders/scene/view', /^unsupported_action: .*\nnext: Use that application's own tool/],
    ['orders/form/nothing', /^invalid_request: .*\n.*orders\/form\/submit/],
    ['mousepad/menu/save', /^invalid_target/],
    ['orders/form/human_verification', /^handoff_required/],
  ])('is refused %s', async (ref, reply) => {
    const { agent, form, window } = await working();
    expect((await agent.call('click', { window, ref })).text).toMatch(reply);
    expect(form.log).toEqual([]);
  });

  test.each([
    ['click', { ref: 'orders/form/reset' }],
    ['click', { selector: 'button[name=Reset]' }],
    ['press', { profile_target: 'orders/form/reset', keys: 'invoke' }],
  ])('needs approval for a risky target by %s %j, with no intent declared', async (tool, args) => {
    const { agent, answer, form, window } = await working();
    const [reply, prompt] = await Promise.all([agent.call(tool, { window, ...args }), answer('deny')]);
    expect([reply.code, prompt.risk]).toEqual(['denied', 'deleting or overwriting']);
    expect(form.log).toEqual([]);
  });

  test('reaches the fallback of ue/fab/download only with a new grant and a fresh observation', async () => {
    const { agent: connect, answer, desktop } = mockHost({ allow: [{ app: '*', can: everyday }] });
    const editor = desktop.openWindow({ app: 'unrealeditor' });
    const launcher = desktop.openWindow({ app: 'epicgameslauncher' });
    desktop.ocr = {
      name: 'test',
      read: async () => [[{ text: 'Download', box: { x: 20, y: 30, width: 60, height: 12 } }]],
    };
    const agent = await connect();
    const window = launcher.handle;
    const fallBack = () => agent.call('click', { window, ref: 'fab/launcher_download/download_button' });
    await agent.ok('snapshot', { window });

    const failed = await agent.call('click', { window: editor.handle, ref: 'ue/fab/download' });
    expect(failed.text).toMatch(/^not_found: .*\nnext: Its fallback is fab\/launcher_download/);
    expect((await fallBack()).code).toBe('permission_denied');
    await agent.ok('release');
    expect((await fallBack()).code).toBe('stale_observation');
    await agent.ok('snapshot', { window });
    expect(launcher.log).toEqual([]);
    const [reply, prompt] = await Promise.all([fallBack(), answer('allow')]);
    expect([reply.code, prompt.risk]).toEqual([undefined, 'installing or running a download']);
    expect(launcher.log[0].event).toEqual({ type: 'move', to: { x: 150, y: 116 } });
  });
});

test("a profile that goes by a page's address guards every step of a workflow, not only the first", async () => {
  const shop = profile('shop', {
    selectors: [{ url_hosts: ['shop.example'] }],
    surfaces: [surface('page', [target('submit', { names: ['Submit'], intent: 'send' })])],
  });
  const { run, form } = workflowHost({ home: homeWith({ shop }) });
  const page = {
    role: 'document',
    name: 'Shop',
    automationId: 'RootWebArea',
    value: 'https://shop.example/',
  };
  form.add(new MockControl({ ...page, box: { x: 0, y: 0, width: 1, height: 1 } }));
  const steps = [
    step({ type: 'SetValue', ...at('Customer'), value: 'Ada' }),
    step({ type: 'Invoke', ...at('Submit') }),
  ];
  const { failure } = await run(formWorkflow(steps));
  expect(form.state).toMatchObject({ customer: 'Ada', orders: [] });
  expect(failure).toMatchObject({ step: 2, message: expect.stringMatching(/approv/) });
});
