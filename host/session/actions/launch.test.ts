import { describe, expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';

const can = ['see', 'act', 'launch'];
const office = [
  { app: 'soffice', command: 'libreoffice', label: 'LibreOffice', id: 'start.desktop' },
  { app: 'soffice', command: 'libreoffice', label: 'LibreOffice Impress', id: 'impress.desktop' },
];

async function withOffice(allow) {
  const host = mockHost({ allow });
  const { processes } = host.desktop;
  host.desktop.installed.push(...office);
  const [started, launch] = [[], processes.launch];
  processes.launch = (app, ...rest) => (started.push(app.id), launch(app, ...rest));
  return { ...host, started, agent: await host.agent() };
}

describe('a name', () => {
  test.each([
    ['soffice', 'start.desktop'],
    ['libreoffice', 'start.desktop'],
    ['libreoffice IMPRESS', 'impress.desktop'],
  ])('%s starts %s under the rule for its application', async (app, id) => {
    const { agent, started } = await withOffice([{ app: 'soffice', can }]);
    await agent.ok('launch', { app });
    expect(started).toEqual([id]);
  });

  test('may leave out a version', async () => {
    const { agent, desktop, started } = await withOffice([{ app: '*', can }]);
    desktop.installed.push(...['gimp-2.10', 'git-gui'].map((app) => ({ app, id: app, label: app })));
    for (const app of ['gimp', 'git']) await agent.call('launch', { app });
    expect(started).toEqual(['gimp-2.10']);
  });

  test('is judged as the application that it starts, whatever a rule says of the name', async () => {
    const { agent, started } = await withOffice([{ app: 'libre*', can }]);
    expect([(await agent.call('launch', { app: 'libreoffice' })).code, started]).toEqual([
      'permission_denied',
      [],
    ]);
  });

  test('shows in the prompt as that application, once', async () => {
    const { agent, answer, started } = await withOffice([]);
    const answered = answer('allow');
    await agent.ok('request_access', { task: 'Slides', apps: ['LibreOffice Impress', 'libreoffice'], can });
    expect(JSON.stringify(await answered).match(/"app":"[^"]*"/g)).toEqual(['"app":"soffice"']);
    await agent.ok('launch', { app: 'LibreOffice Impress' });
    expect(started).toEqual(['impress.desktop']);
  });

  test.each([
    ['ambiguous', [{ app: 'nautilus' }, { app: 'thunar' }]],
    ['hard_denied', [{ app: 'keepassxc' }]],
    ['hard_denied', [{ app: 'harmless', command: 'keepassxc' }]],
    ['hard_denied', [{ app: 'mc', terminal: true }]],
  ])('starts nothing, and is %s, where it means %j', async (code, entries) => {
    const { agent, desktop, started } = await withOffice([{ app: '*', can }]);
    desktop.installed.push(...entries.map((entry) => ({ ...entry, id: entry.app, label: 'Files' })));
    expect([(await agent.call('launch', { app: 'Files' })).code, started]).toEqual([code, []]);
  });
});

describe('a splash screen that has no tree to give', () => {
  /** Each look at the list of windows plays the next of `moments`. */
  async function launchThrough(moments) {
    const { agent, desktop } = await withOffice([{ app: 'soffice', can }]);
    const { processes, windows } = desktop;
    processes.launch = async () => {
      const splash = desktop.openWindow({ app: 'soffice', title: 'Splash' });
      const [left, list] = [[...moments], windows.list];
      windows.list = (signal) => {
        const moment = left.shift();
        if (moment) Object.assign(splash, moment);
        else if (splash.isOpen) {
          splash.close();
          desktop.openOrderForm({ app: 'soffice', title: 'Ready' });
        }
        return list(signal);
      };
      return { pid: splash.process.pid };
    };
    return (await agent.ok('launch', { app: 'soffice' })).field('window');
  }

  const [hidden, treeless] = [{ placement: 'hidden' }, { unavailable: 'No controls.' }];
  test.each([
    ['before it shows', [{ ...hidden, ...treeless }, {}, {}, { placement: 'normal', unavailable: '' }]],
    ['after it was taken down', [{}, {}, { ...hidden, ...treeless }, {}, {}]],
    ['as it is taken down', [{ placement: 'maximized', ...treeless }, hidden, {}]],
    ['as it closes', [{ placement: 'maximized', ...treeless }]],
  ])('%s is passed', async (_, moments) => {
    expect(await launchThrough(moments)).toContain('"Ready"');
  });
});

describe('a hand-over to a running copy', () => {
  const handedOver = { exit: () => ({ status: 0, lastWords: '', othersRun: false }) };

  test("gives its new dialog, and not the person's documents in that copy", async () => {
    const { agent, desktop } = await withOffice([{ app: 'soffice', can }]);
    const theirs = desktop.openOrderForm({ app: 'soffice.bin' });
    desktop.processes.launch = async () => (theirs.openDialog('Text Import', '', { OK() {} }), handedOver);
    const window = parseInt((await agent.ok('launch', { app: 'libreoffice' })).field('window'));
    expect((await agent.ok('snapshot', { window })).text).toContain('Text Import');
    expect((await agent.call('snapshot', { window: theirs.handle })).code).toBe('permission_denied');
  });

  test('gives the window that has the document already, and confirms nothing', async () => {
    const { agent, desktop } = await withOffice([{ app: 'soffice', can }]);
    const { handle } = desktop.openOrderForm({ app: 'soffice', title: 'a.csv' });
    desktop.openOrderForm({ app: 'soffice', title: 'b.csv' });
    desktop.processes.launch = async () => handedOver;
    const reply = await agent.ok('launch', { app: 'soffice', args: ['a.csv'] });
    expect([reply.field('effect'), parseInt(reply.field('window'))]).toEqual(['unverified', handle]);
  });
});

test('the error for a window that has gone names its successor', async () => {
  const { agent, desktop, form, window } = await withOffice([{ app: '*', can }]);
  await agent.ok('snapshot', { window });
  const next = desktop.openWindow({ app: form.process.app, pid: form.process.pid });
  form.close();
  expect((await agent.call('snapshot', { window })).field('next')).toContain(`window ${next.handle}`);
});

describe('wait_for', () => {
  test.each([{ app: 'ledger' }, { title: 'march' }, { app: 'ledger', selector: 'button[name=Submit]' }])(
    'waits for a window by %j',
    async (match) => {
      const { agent, desktop, operator } = await withOffice([{ app: '*', can }]);
      const waiting = agent.ok('wait_for', match);
      await expect.poll(() => JSON.stringify(operator.state.sessions)).toContain('wait_for');
      const { handle } = desktop.openOrderForm({ app: 'ledger', title: 'March 2030' });
      expect(parseInt((await waiting).field('window'))).toBe(handle);
    },
  );

  test('tells nothing of a title that may not be seen', async () => {
    const { agent, desktop } = await withOffice([{ app: 'order-form', can }]);
    desktop.openOrderForm({ app: 'ledger', title: 'Salaries' });
    expect((await agent.ok('wait_for', { app: 'ledger' })).text).not.toContain('Salaries');
    expect((await agent.call('wait_for', { title: 'Salaries', timeout_ms: 0 })).code).toBe('timeout');
    expect((await agent.call('wait_for', { title: 'Salaries', state: 'gone' })).code).toBe(
      'permission_denied',
    );
  });

  test.each([{}, { text: 'Saved' }, { app: 'ledger', state: 'checked' }])('refuses %j', async (args) => {
    const { agent } = await withOffice([]);
    expect((await agent.call('wait_for', args)).code).toBe('invalid_request');
  });
});
