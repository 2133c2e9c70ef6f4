import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';

const hold = [{ type: 'button', button: 'left', down: true }];

test("the operator's input and the whole picture are refused on the person's own desktop", async () => {
  const { operator, agent, desktop } = mockHost();
  const session = { sessionId: (await agent()).session.id };
  await operator.call('takeOver', session);
  await expect(operator.call('passInput', { ...session, events: hold })).rejects.toThrow(/your own desktop/);
  await expect(operator.call('desktopPicture', session)).rejects.toThrow(/your own desktop/);
  expect(desktop.held).toEqual([]);
});

test('input needs a take-over, makes other agents wait, and is let go of at the hand-back', async () => {
  const { operator, agent, desktop, engine } = mockHost({ virtual: true });
  const session = { sessionId: (await agent()).session.id };
  const pass = () => operator.call('passInput', { ...session, events: hold });
  await expect(pass()).rejects.toThrow(/Take over first/);
  await operator.call('takeOver', session);
  await pass();
  expect([desktop.held, engine.desktops.main.person.activity()]).toEqual([
    ['left'],
    'holding a mouse button',
  ]);
  await operator.call('continueSession', session);
  await expect.poll(() => [desktop.held, engine.desktops.main.person.activity()]).toEqual([[], undefined]);
});

test('a protected window is captured only in a take-over', async () => {
  const { operator, agent, desktop, window } = mockHost({ virtual: true });
  const vault = desktop.openWindow({ app: 'keepassxc' });
  const session = { sessionId: (await agent()).session.id };
  const driverFor = vi.spyOn(desktop, 'driverFor');
  const captured = async () => {
    driverFor.mockClear();
    await operator.call('desktopPicture', session);
    return driverFor.mock.calls.map(([{ handle }]) => handle);
  };
  expect(await captured()).toEqual([window]);
  await operator.call('takeOver', session);
  expect(await captured()).toEqual([vault.handle, window]);
});

test("a client whose own desktop cannot start does not get the person's instead", async () => {
  const home = temporaryHome();
  writeFileSync(path.join(home, 'settings.json'), '{"version": 1, "own_desktop": ["apart"]}');
  const { operator, agent } = mockHost({ home });
  await expect(agent({ client: 'apart' })).rejects.toThrow(/only on Linux/);
  await expect(operator.call('setOwnDesktop', { client: 'other', own: true })).rejects.toThrow(
    /only on Linux/,
  );
  expect(operator.state).toMatchObject({ sessions: [], settings: { own_desktop: ['apart'] } });
});
