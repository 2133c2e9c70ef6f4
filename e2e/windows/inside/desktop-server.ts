// Runs on node.exe: opens the real desktop, and lets the tests call it through the standard streams.
import { createInterface } from 'node:readline';
import { DeskhandError } from '../../../native/port/index.ts';
import { openWin32Desktop } from '../../../native/win32/index.ts';
import { decode, encode } from '../rig/wire.ts';

const desktop = await openWin32Desktop();
const loans = [];
let ordered = new AbortController();
const parts = {
  ...desktop,
  desktop,
  orders: {
    async give({ follows, catches }) {
      ordered.abort();
      const { signal } = (ordered = new AbortController());
      if (follows) await desktop.hand.follow((event) => say({ report: { type: 'hand', event } }), signal);
      if (catches) await desktop.hand.catchClick((at) => say({ report: { type: 'caught', at } }), signal);
    },
  },
  loans: {
    lend: async (...given) => loans.push(await desktop.clipboard.lend(...given)) - 1,
    fetched: (index, signal) => loans[index].fetched(signal),
    giveBack: (index, options) => loans[index].giveBack(options),
  },
};
const running = new Map<number, AbortController>();
const say = (message) => process.stdout.write(encode({ ...message, hearing: desktop.input.hearsPerson() }));

async function answer({ id, part, method, args, signalAt }) {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    say({
      id,
      value: await parts[part][method](
        ...(signalAt < 0 ? args : args.toSpliced(signalAt, 0, controller.signal)),
      ),
    });
  } catch (error) {
    say({ id, failure: DeskhandError.from(error).toJSON() });
  }
}

desktop.subscribe((event) => say({ event }));
for await (const line of createInterface({ input: process.stdin })) {
  const message = decode(line);
  if (message.abort) running.get(message.id)?.abort();
  else void answer(message);
}
await desktop.close();
