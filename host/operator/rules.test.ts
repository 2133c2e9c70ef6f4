import { expect, test, vi } from 'vitest';
import { mockHost } from '../../e2e/rig/mock-host.ts';

const save = (operator, rules) =>
  operator.call('saveRules', { revision: operator.state.policy.revision, rules });

test.each([
  [{ app: '/usr/bin/featherpad' }, 'write "featherpad"'],
  [{ app: 'C:\\Windows\\Notepad.exe' }, 'write "notepad"'],
  [{ app: 'Text Editor' }, 'write "gedit"'],
  [{ app: 'org.gnome.gedit.desktop' }, 'write "gedit"'],
  [{ app: 'libre*' }, 'cannot be a pattern'],
  [{ app: 'gedit, kate' }, 'for one application'],
  [{ app: 'xterm' }, 'protected'],
  [{ app: 'gedit', client: 'Cursor' }, 'write "cursor"'],
  [{ app: 'gedit', client: 'Claude Code' }, 'write "claude-code"'],
  [{ app: 'gedit', client: 'bot*' }, 'No client can have that name'],
])('the rule %j can never match, and is refused', async (rule, cause) => {
  const { operator, desktop } = mockHost({ allow: [] });
  vi.spyOn(desktop.processes, 'installed').mockResolvedValue([
    { app: 'gedit', label: 'Text Editor', id: 'org.gnome.gedit.desktop' },
  ]);
  await expect(save(operator, [{ ...rule, can: ['see'] }])).rejects.toThrow(cause);
  expect(operator.state.policy.rules).toEqual([]);
});

test('a grant of "Always allow" keeps its limit, though an older rule’s grant is live, and follows its rule', async () => {
  const looking = { app: 'order-form', can: ['see'] };
  const { operator, agent: connect, answer, window, form } = mockHost({ allow: [looking] });
  const agent = await connect();
  await agent.ok('snapshot', { window });
  const request = { task: 'Order', windows: [window], can: ['see', 'act'] };
  await Promise.all([agent.ok('request_access', request), answer('always', { maxSteps: 2 })]);
  for (const value of ['1', '2', '3'])
    await agent.call('set_value', { window, selector: 'edit[name=Customer]', value });
  expect(form.state.customer).toBe('2');
  expect(await operator.call('previewRuleDeletion', { index: 1 })).toMatchObject([
    { fate: 'stays' },
    { fate: 'narrows' },
  ]);
  await save(operator, [looking]);
  expect(operator.state.sessions[0].grants.map(({ can }) => can)).toEqual([['see'], ['see']]);
});

test('names that may yet come are taken, and one that was stored is marked and blocks no other edit', async () => {
  const stored = { app: '/usr/bin/featherpad', can: ['see'] };
  const { operator, agent } = mockHost({ allow: [stored] });
  await agent({ client: 'Cursor' });
  const more = [
    { app: 'Not Installed Yet.exe', can: ['see'], client: 'new-bot' },
    { app: '*', can: ['see'], client: 'Cursor' },
  ];
  await save(operator, [stored, ...more]);
  expect(await operator.call('checkRules', { rules: [stored, ...more] })).toMatchObject([
    [{ field: 'app' }],
    [],
    [],
  ]);
  expect(await operator.call('diagnose', {})).toContainEqual(
    expect.objectContaining({ name: 'Standing rule 1', status: 'warning' }),
  );
});
