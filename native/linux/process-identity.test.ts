import { expect, test } from 'vitest';
import { appName } from './process-identity.ts';

test.each([
  ['/usr/bin/Mousepad', ['innocent'], 'mousepad'],
  ['/usr/bin/python3.11', ['python3', '-B', '-X', 'dev', '/usr/bin/terminator', 'notes.py'], 'terminator'],
  ['/usr/bin/python3', ['python3', '-m', 'idlelib'], 'idlelib'],
  ['/usr/bin/python3', ['python3', '-c', 'print(1)'], 'python3'],
  ['/usr/bin/python3', ['python3', 'src/main.py'], 'ledger'],
  ['/opt/jdk/bin/java', ['java', '-cp', 'lib.jar', '-jar', '/opt/JabRef.jar'], 'jabref'],
  ['/usr/lib/electron31/electron', ['electron', '/usr/lib/bitwarden/resources/app.asar'], 'bitwarden'],
  ['/usr/lib/wine/wine64-preloader', ['C:\\windows\\Notepad.exe'], 'notepad'],
])('%s %j is called %s', (executable, commandLine, name) => {
  expect(appName(executable, commandLine, '/home/ada/ledger')).toBe(name);
});
