import { emitToHost, serveHelper } from '../../helper/serve-helper.ts';
import type { ServerApi, ServerEvent } from './api.ts';
import { Capturer } from './capture/capturer.ts';
import { Display } from './protocol/display.ts';
import { ClickCatcher } from './input/click-catcher.ts';
import { HandFollower } from './input/hand-follower.ts';
import { post } from './input/input-poster.ts';
import { InputSender } from './input/input-sender.ts';
import { PersonListener } from './input/person-listener.ts';
import { eventType } from './protocol/protocol.ts';
import { WindowList } from './windows/window-list.ts';
import { monitors, operate, restack, windowManagerName } from './windows/window-operations.ts';

const RECONNECT_MS = 1000;
const { DISPLAY } = process.env;
const emit = emitToHost<ServerEvent>;

async function connect() {
  const display = await Display.open(DISPLAY);
  const windows = new WindowList(display);
  const listener = new PersonListener(display);
  const input = new InputSender(display, listener);
  const catcher = new ClickCatcher(display, listener);
  const follower = new HandFollower(display, listener, catcher);

  let announcing: NodeJS.Immediate | undefined;
  windows.changes.subscribe(() => {
    clearImmediate(announcing);
    announcing = setImmediate(() => emit({ type: 'windows' }));
  });
  display.x.events.subscribe((event) => {
    if (event[0] === eventType.configure && event.readUInt32LE(8) === display.x.root)
      emit({ type: 'display' });
  });
  listener.inputs.subscribe((heard) => emit({ type: 'person', input: heard }));
  follower.events.subscribe((event) => emit({ type: 'hand', event }));
  catcher.catches.subscribe((at) => emit({ type: 'caught', at }));
  input.borrowings.subscribe((borrowed) => emit({ type: 'borrowed', borrowed }));

  const hearsPerson = await listener.start();
  // A window is watched from the first time that it is listed.
  await windows.layout();
  display.x.losses.subscribe(() => {
    emit({ type: 'connection', up: false, hearsPerson: false });
    reconnectLater();
  });
  emit({ type: 'connection', up: true, hearsPerson });
  const capturer = new Capturer(display, windows, /^(unix)?:/.test(DISPLAY ?? ''));
  return {
    display,
    windows,
    input,
    capturer,
    follower,
    catcher,
  };
}

let current: ReturnType<typeof connect> | undefined;
let retry: NodeJS.Timeout | undefined;

function server(): ReturnType<typeof connect> {
  return (current ??= connect().catch((error: unknown) => {
    reconnectLater();
    throw error;
  }));
}

function reconnectLater(): void {
  current = undefined;
  clearTimeout(retry);
  if (DISPLAY) retry = setTimeout(() => void server().catch(() => undefined), RECONNECT_MS);
}

/** With no server, nothing is held. */
async function releaseAll(): Promise<void> {
  await current?.then(({ input }) => input.release()).catch(() => undefined);
}

serveHelper<ServerApi>(
  {
    async report() {
      const { display } = await server();
      const missing = Object.values(display.extensions).filter((extension) => !extension.present);
      return {
        missingExtensions: missing.map((extension) => extension.name),
        windowManager: await windowManagerName(display),
        accessibilityBus: await display.text(display.x.root, 'AT_SPI_BUS'),
      };
    },
    layout: async () => (await server()).windows.layout(),
    at: async (point) => (await server()).windows.at(point),
    async operate({ window, operation }) {
      const { display, windows } = await server();
      await operate(display, await windows.find(window), operation);
    },
    restack: async ({ window, below }) => restack((await server()).display, window, below),
    monitors: async () => monitors((await server()).display),
    markOverlay: async (window) => (await server()).windows.markOverlay(window),
    send: async ({ events, window }, signal) => (await server()).input.send(events, window, signal),
    async post({ events, window }, signal) {
      const { display, windows } = await server();
      await post(display, (await windows.find(window)).info, events, signal);
    },
    release: async (inherited) => (inherited ? (await server()).input.release(inherited) : releaseAll()),
    pointer: async () => (await server()).display.pointer(),
    async hand({ follows, catches }) {
      const { follower, catcher } = await server();
      follower.follows = follows;
      await (catches ? catcher.begin() : catcher.end());
    },
    capture: async (window) => (await server()).capturer.capture(window),
  },
  releaseAll,
);
