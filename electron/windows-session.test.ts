import { EventEmitter } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { setLoginItem } from './login-item.ts';
import { quitAtSignOut } from './sign-out.ts';

const app = vi.hoisted(() => ({
  isPackaged: false,
  getAppPath: () => 'C:\\My Code\\deskhand',
  setLoginItemSettings: vi.fn(),
}));
vi.mock('electron', () => ({ app }));

test("start at login is given bare paths, which Electron quotes itself (Electron's browser_win.cc)", () => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
  setLoginItem(true);
  expect(app.setLoginItemSettings.mock.calls).toEqual([
    [{ openAtLogin: true, args: ['C:\\My Code\\deskhand', '--background'] }],
  ]);
});

test("sign-out, which brings no before-quit, is held up while the console quits (Electron's app.md)", () => {
  const [window, done] = [new EventEmitter(), []];
  quitAtSignOut(window, () => done.push('quit'));
  window.emit('query-session-end', { preventDefault: () => done.push('hold up') });
  expect(done).toEqual(['hold up', 'quit']);
});
