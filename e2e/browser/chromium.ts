import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../native/linux/programs.ts';

export const testFlags = [
  ...[
    '--no-sandbox',
    '--test-type',
    '--disable-gpu',
    '--password-store=basic',
    '--disable-background-networking',
  ],
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

/** The desktop's Chromium, kept off the network and able to run as root. */
export function installChromium({ home, env }, flags) {
  const program = path.join(home, 'chromium');
  const words = [...testFlags, ...flags].map((flag) => `'${flag}'`).join(' ');
  writeFileSync(program, `#!/bin/sh\nexec ${findProgram('chromium', env)} ${words} "$@"\n`);
  chmodSync(program, 0o755);
  const folder = path.join(env.XDG_DATA_HOME, 'applications');
  mkdirSync(folder, { recursive: true });
  const entry = `[Desktop Entry]\nType=Application\nName=Chromium\nExec=${program} %U\n`;
  writeFileSync(path.join(folder, 'chromium.desktop'), entry);
}
