import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { app } from 'electron';
import { launcher, resolveHome } from '../host/index.ts';

/** One argument of a desktop entry's Exec line, which is unescaped twice. */
function execWord(word: string): string {
  const quoted = word.replace(/["`$\\]/g, '\\$&');
  return `"${quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%')}"`;
}

/** Has the console start in the tray when the user logs in, or no longer. */
export function setLoginItem(wanted: boolean): void {
  if (process.platform === 'win32') {
    // Electron quotes each argument itself, whatever its manual says.
    const args = [...(app.isPackaged ? [] : [app.getAppPath()]), '--background'];
    return app.setLoginItemSettings({ openAtLogin: wanted, args });
  }
  const file = path.join(app.getPath('appData'), 'autostart', 'deskhand.desktop');
  const home = `DESKHAND_HOME=${resolveHome()}`;
  if (!wanted) {
    // The entry may be another home's.
    if (existsSync(file) && readFileSync(file, 'utf8').includes(execWord(home))) rmSync(file);
    return;
  }
  const { command, args, env } = launcher();
  const variables = Object.entries(env).map((pair) => pair.join('='));
  const words = [...variables, home, command, ...args, '--background'].map(execWord);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `[Desktop Entry]\nType=Application\nName=Deskhand\nExec=env ${words.join(' ')}\n`);
}
