import * as fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectAgent, serveHost, writePolicy } from '../rig/agent.ts';
import { everyday, temporaryHome } from '../rig/mock-host.ts';
import { formWorkflow, missing, step, submitSteps } from '../rig/workflows.ts';
import { deskhand } from '../workflows/rig.ts';
import { damages, orderProfile } from './damage.ts';
import { hostIn, put } from './mock-scene.ts';

const rule = (can = everyday, more = {}) => [{ app: 'order-form', can, ...more }];

function homeWith(files = {}, allow = rule()) {
  const home = temporaryHome();
  writePolicy(home, allow);
  for (const [name, content] of Object.entries(files)) put(path.join(home, name), content);
  return home;
}

describe('the policy', () => {
  const narrow = 'version: 1\nallow: [{app: order-form, can: [see]}]\n';
  const bySed = (file) => fs.renameSync(put(`${file}.sed`, narrow), file);

  test.each([
    ['the link is edited as sed does', ({ link }) => bySed(link)],
    ['its target is', ({ real }) => bySed(real)],
    ['the link is removed', ({ link }) => fs.rmSync(link)],
    ['its target is removed', ({ real }) => fs.rmSync(real)],
    [
      "its target's folder is made again",
      ({ real }) => (fs.rmSync(path.dirname(real), { recursive: true }), put(real, narrow)),
    ],
    [
      'the home is made again',
      ({ link }) => (fs.rmSync(path.dirname(link), { recursive: true }), put(link, narrow)),
    ],
  ])('is a link, and narrows at once when %s', async (_, change) => {
    const [home, real] = [temporaryHome(), path.join(homeWith(), 'policy.yaml')];
    const link = path.join(home, 'policy.yaml');
    fs.symlinkSync(real, link);
    const host = await hostIn(home);
    const agent = await host.agent();
    await agent.click('Submit');
    change({ link, real });
    expect((await agent.click('Submit')).code).toBe('permission_denied');
    expect(host.form.state.commands).toEqual(['Submit']);
  });

  test.each(Object.entries(damages))('%s, it allows nothing, and the console says so', async (_, damage) => {
    const host = await hostIn(homeWith());
    const file = path.join(host.home, 'policy.yaml');
    damage(file);
    expect((await (await host.agent()).click('Submit')).code).toBe('permission_denied');
    expect(host.notices()).toMatchObject([{ file, problem: expect.stringContaining('allow nothing') }]);
  });

  test.each([
    ['nothing else', () => undefined],
    ['the record removed', (home) => fs.rmSync(path.join(home, 'accepted.json'))],
    ['the record damaged', (home) => put(path.join(home, 'accepted.json'), '{')],
    ['its mark removed', (home) => fs.rmSync(path.join(home, 'accepted.mark'))],
  ])('an edit that waits still waits after a restart, with %s', async (_, meanwhile) => {
    const first = await hostIn(homeWith({}, rule(['see'])));
    writePolicy(first.home, rule([...everyday, 'exec']));
    await first.close();
    meanwhile(first.home);
    await (await hostIn(first.home)).close();
    const host = await hostIn(first.home);
    const agent = await host.agent();
    expect((await agent.click('Submit')).code).toBe('permission_denied');
    await host.operator.call('answerPolicyEdit', {
      digest: host.operator.state.policy.waiting.digest,
      accept: true,
    });
    await host.close();
    const accepted = await hostIn(first.home);
    await (await accepted.agent()).click('Submit');
    expect(accepted.form.state.commands).toEqual(['Submit']);
  });

  test('an edit that a killed host never saw waits too', async () => {
    const home = homeWith({}, rule(['see']));
    const killed = await serveHost({ home, env: { DESKHAND_DRIVER: 'mock' } });
    process.kill(killed.pid, 'SIGSTOP');
    writePolicy(home, rule());
    await killed.close('SIGKILL');
    expect((await (await (await hostIn(home)).agent()).click('Submit')).code).toBe('permission_denied');
  });

  test("an edit of the home's rules waits, though the host was using others", async () => {
    const home = homeWith({}, rule(['see']));
    const other = await hostIn(home, { policyFile: path.join(homeWith(), 'policy.yaml') });
    writePolicy(home, rule());
    await other.close();
    expect((await hostIn(home)).operator.state.policy.waiting).toBeDefined();
  });

  test('an edit made while no host runs is in force, as is the mending of a broken file', async () => {
    const home = homeWith({ 'policy.yaml': 'version: 1\nallow: [' });
    await (await hostIn(home)).close();
    writePolicy(home, rule());
    const host = await hostIn(home);
    await (await host.agent()).click('Submit');
    expect(host.form.state.commands).toEqual(['Submit']);
  });

  test('an editor that empties the file before it fills it loses no rule', async () => {
    const host = await hostIn(homeWith());
    put(path.join(host.home, 'policy.yaml'), '');
    expect(host.notices()).toEqual([]);
    writePolicy(host.home, rule(['see', 'act']));
    await (await host.agent()).click('Submit');
    expect(host.form.state.commands).toEqual(['Submit']);
  });

  test("a run's own rules reach no other client, and that client outlasts the run", async () => {
    const home = homeWith({}, []);
    const env = { DESKHAND_HOME: home, DESKHAND_DRIVER: 'mock' };
    const waits = step({ type: 'NoOp' }, { expect: missing, timeout: '60s' });
    const [slow, quick] = [[...submitSteps('form'), waits], submitSteps('form')].map((steps, index) =>
      put(
        path.join(home, `${index}.yaml`),
        JSON.stringify(formWorkflow(steps, { defaults: { timeout: '5s' } })),
      ),
    );
    const run = deskhand(env, 'run', slow, '--verbose', '--policy', path.join(homeWith(), 'policy.yaml'));
    let log = '';
    run.child.stderr.on('data', (chunk) => (log += chunk));
    await expect.poll(() => log).toContain('NoOp');
    const agent = await connectAgent(home, { client: 'cli' });
    const window = Number(
      /\d+/.exec((await agent.ok('list_windows')).text.replace(/^[^]*?(?=\d+.*order-form)/, ''))[0],
    );
    expect((await agent.call('snapshot', { window })).code).toBe('permission_denied');
    expect((await deskhand(env, 'run', quick)).stderr).toContain('permission_denied');
    run.child.kill('SIGINT');
    await run;
    await hostIn(home);
    await agent.ok('list_windows');
    await agent.close();
  });

  test.each([
    ['a rule', rule(everyday, { actions_per_minute: 2 }), {}],
    ['a variable', rule(), { DESKHAND_MAX_ACTIONS_PER_MINUTE: '2' }],
  ])("the rate that %s sets is the client's, whichever connection it uses", async (_, allow, env) => {
    const host = await hostIn(homeWith({}, allow));
    const codes = [];
    for (const client of ['one', 'one', 'one', 'other']) {
      const agent = await host.agent(client, env);
      codes.push((await agent.click('Submit')).code);
      await agent.close();
    }
    expect(codes).toEqual([undefined, undefined, 'rate_limited', undefined]);
    expect(host.form.state.commands).toHaveLength(3);
  });
});

describe('a profile', () => {
  const name = 'profiles/orders.json';

  test.each([
    ['a trailing comma', (text) => text.replace(/\n\}$/, ',\n}')],
    ['a comment', (text) => `// Ours.\n${text}`],
    ['$schema', (text) => text.replace('{', '{"$schema": "./schema.json",')],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('with %s loads, and its button still asks', async (_, slip) => {
    const host = await hostIn(homeWith({ [name]: slip(orderProfile()) }));
    const asked = host.allowNothing();
    await (await host.agent()).click('Submit');
    expect([asked.length, host.form.state.commands, host.notices()]).toEqual([1, [], []]);
  });

  const slips = {
    ...damages,
    'given a misspelt key': (file) => put(file, orderProfile({ intnet: 'send' })),
    'made to extend what is not there': (file) =>
      put(file, orderProfile().replace('{', '{"extends": {"id": "no", "version": "*"},')),
    'lost with its folder': (file) => damages['linked to nothing'](path.dirname(file)),
  };
  test.each(Object.entries(slips))(
    '%s, nothing is sent to its application, before a restart or after',
    async (_, damage) => {
      const home = homeWith({ [name]: orderProfile() }, [{ app: '*', can: everyday }]);
      for (const round of ['running', 'restarted']) {
        const host = await hostIn(home);
        if (round === 'running') damage(path.join(home, name));
        const agent = await host.agent();
        expect((await agent.click('Submit')).text).toMatch(/^policy_disabled: .*profiles/);
        expect((await agent.call('press', { window: host.window, keys: 'enter' })).code).toBe(
          'policy_disabled',
        );
        await agent.ok('snapshot', { window: host.window });
        await agent.ok('press', { window: host.desktop.openWindow({ app: 'mail' }).handle, keys: 'enter' });
        expect(host.form.log).toEqual([]);
        expect(host.notices()).toMatchObject([{ file: expect.stringContaining('profiles') }]);
        await host.close();
      }
    },
  );

  test.each([
    ['says nothing of its windows', '{"id": "orde', []],
    ['is for another application', orderProfile({ intnet: 'send' }, 'ledger').slice(0, -20), ['Submit']],
    ['is no profile', '{"type": "object"}', ['Submit']],
  ])('that was never sound and %s holds up only what it may be for', async (_, text, commands) => {
    const host = await hostIn(homeWith({ [name]: text }));
    await (await host.agent()).click('Submit');
    expect([host.form.state.commands, host.notices().length]).toEqual([commands, 1]);
  });

  test.each([
    ['removed', (file) => fs.rmSync(file)],
    ['edited', (file) => put(file, orderProfile({}))],
    ['turned to another application', (file) => put(file, orderProfile(undefined, 'ledger'))],
  ])('%s, it still asks, across a restart, until the operator accepts', async (_, change) => {
    const first = await hostIn(homeWith({ [name]: orderProfile() }));
    change(path.join(first.home, name));
    await first.close();
    const host = await hostIn(first.home);
    const [asked, agent] = [host.allowNothing(), await host.agent()];
    await agent.click('Submit');
    expect([asked.length, host.form.state.commands]).toEqual([1, []]);
    await host.operator.call('acceptEdit', { digest: host.notices()[0].digest });
    await agent.click('Submit');
    expect([host.form.state.commands, host.notices()]).toEqual([['Submit'], []]);
  });
});

describe('tokens and settings', () => {
  test('a revoked token does not come back with an old copy of the file', async () => {
    const first = await hostIn(homeWith());
    const file = path.join(first.home, 'tokens.json');
    const [old, kept] = [
      await first.operator.call('issueToken', { client: 'old' }),
      await first.operator.call('issueToken', { client: 'kept' }),
    ];
    const copy = fs.readFileSync(file);
    await first.operator.call('revokeToken', { client: 'old' });
    put(file, copy);
    expect([await first.accepts(old), await first.accepts(kept)]).toEqual([false, true]);
    await first.close();
    const host = await hostIn(first.home);
    expect([await host.accepts(old), await host.accepts(kept)]).toEqual([false, true]);
    expect(host.notices()).toMatchObject([{ file, problem: expect.stringContaining('"old"') }]);
  });

  test.each(Object.entries(damages))(
    'tokens.json %s: its sessions end, until it is mended',
    async (_, damage) => {
      const host = await hostIn(homeWith());
      const file = path.join(host.home, 'tokens.json');
      const token = await host.operator.call('issueToken', { client: 'billing' });
      const sound = fs.readFileSync(file);
      await host.accepts(token);
      damage(file);
      expect([await host.accepts(token), host.operator.state.sessions]).toEqual([false, []]);
      expect(host.notices()).toMatchObject([{ file }]);
      fs.rmSync(file, { recursive: true });
      put(file, sound);
      expect(await host.accepts(token)).toBe(true);
    },
  );

  test("a client with a desktop of its own does not get the person's by the loss of settings.json", async () => {
    const home = homeWith({ 'settings.json': '{"version": 1, "own_desktop": ["kept-apart"]}' });
    const first = await hostIn(home);
    fs.rmSync(path.join(home, 'settings.json'));
    await first.operator.call('saveSettings', { notifications: false });
    await first.close();
    const host = await hostIn(home);
    await expect(host.agent('kept-apart')).rejects.toThrow(/desktop of its own/);
    expect(host.notices()).toMatchObject([{ problem: expect.stringContaining('"kept-apart"') }]);
    await host.operator.call('setOwnDesktop', { client: 'kept-apart', own: false });
    await host.agent('kept-apart');
    expect(host.notices()).toEqual([]);
  });

  test("a client that settings.json comes to list loses the person's desktop at once", async () => {
    const host = await hostIn(homeWith());
    await host.agent('late');
    put(path.join(host.home, 'settings.json'), '{"version": 1, "own_desktop": ["late"]}');
    await expect.poll(() => host.operator.state.sessions).toEqual([]);
  });
});

describe('saving', () => {
  const settings =
    '\ufeff{\r\n\t// Mine.\r\n\t"version": 1, // always\r\n\t"port": 4e3, /* why */\r\n\t// "stop_key": "f8",\r\n}\r\n';
  const policy = '# Mine.\r\nversion: 1\r\nallow:\r\n# - app: old\r\n#   can: [ see ]\r\n';

  test('a rule or a setting changes nothing else of the file: not its link, owner, mode or encoding', async () => {
    const [home, dotfiles] = [temporaryHome(), temporaryHome()];
    const files = [
      put(path.join(dotfiles, 'settings.json'), settings),
      put(path.join(dotfiles, 'policy.yaml'), Buffer.from(`\ufeff${policy}`, 'utf16le')),
    ];
    for (const file of files) {
      fs.chmodSync(file, 0o664);
      if (process.getuid() === 0) fs.chownSync(file, 1234, 1235);
      fs.symlinkSync(file, path.join(home, path.basename(file)));
    }
    const facts = () => files.map((file) => fs.statSync(file)).map(({ mode, uid, gid }) => [mode, uid, gid]);
    const before = facts();
    const { operator } = await hostIn(home);
    await operator.call('saveSettings', { notifications: false, port: 5000 });
    await operator.call('saveRules', { revision: operator.state.policy.revision, rules: rule(['see']) });
    expect(fs.readFileSync(files[0], 'utf8')).toBe(
      settings.replace('4e3', '5000').replace('{', '{\r\n\t"notifications": false,'),
    );
    expect(fs.readFileSync(files[1], 'utf16le')).toBe(
      `\ufeff${policy.replace('allow:\r\n', 'allow:\r\n  - app: order-form\r\n    can: [see]\r\n')}`,
    );
    expect(facts()).toEqual(before);

    for (const file of files) fs.chmodSync(file, 0o444);
    await expect(operator.call('saveSettings', { port: 1 })).rejects.toThrow(/read-only/);
    await expect(
      operator.call('saveRules', { revision: operator.state.policy.revision, rules: [] }),
    ).rejects.toThrow(/read-only/);
  });
});
