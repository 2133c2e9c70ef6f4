// Runs on node.exe: a host that starts a browser under a keeper, a later host that takes it up, or the browser.
import { readdirSync, readSync, writeSync } from 'node:fs';
import { connectKept, startKept } from '../../../native/browser/connection/keepers.ts';

const [role, folder] = process.argv.slice(2);

if (role === 'start') {
  const command = { program: process.execPath, args: [process.argv[1], 'browser'], env: process.env };
  console.log(await startKept(command, folder, AbortSignal.timeout(60_000)));
} else if (role === 'take-up') {
  const { connection } = await connectKept(
    readdirSync(folder).map((name) => parseInt(name)),
    folder,
  );
  console.log((await connection.send('Browser.getVersion')).product);
  connection.close();
} else {
  // Like Chromium, it takes the pipe from the C runtime's descriptors 3 and 4.
  const bytes = Buffer.alloc(4096);
  for (let length; (length = readSync(3, bytes));) {
    for (const text of bytes.toString('utf8', 0, length).split('\0').filter(Boolean)) {
      const { id, sessionId } = JSON.parse(text);
      writeSync(
        4,
        `${JSON.stringify({ id, sessionId, result: { sessionId: 'root', product: process.pid } })}\0`,
      );
    }
  }
}
