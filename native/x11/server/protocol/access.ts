import { Connection } from './connection.ts';
import { core, pack } from './protocol.ts';

const INSERT = 0;
const DELETE = 1;
const SERVER_INTERPRETED = 5;

/** A server without a cookie lets in every account of the machine. This leaves only the given one. */
export async function admitOnly(display: string, user: string): Promise<void> {
  const x = new Connection(display);
  try {
    const listed = await x.ask([core.listHosts, 0]);
    const address = Buffer.from(`localuser\0${user}`);
    x.tell(
      [core.changeHosts, INSERT],
      Buffer.concat([pack('bbw', SERVER_INTERPRETED, 0, address.length), address]),
    );
    for (let offset = 32; offset < listed.length;) {
      const end = offset + 4 + ((listed.readUInt16LE(offset + 2) + 3) & ~3);
      x.tell([core.changeHosts, DELETE], listed.subarray(offset, end));
      offset = end;
    }
    await x.ask([core.getInputFocus, 0]);
  } finally {
    x.close();
  }
}
