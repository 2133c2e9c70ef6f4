import type { RegistryLink } from '../atspi/objects/registry-link.ts';
import { atMost } from '../port/at-most.ts';
import {
  DeskhandError,
  untilAborted,
  type Clipboard,
  type Desktop,
  type InputEvent,
  type RawInput,
} from '../port/index.ts';
import { caughtUp, type Receiver } from './caught-up.ts';
import type { KeyboardState } from './protocol.ts';
import type { ShellLink } from './shell-link.ts';
import { StrokePlanner } from './strokes.ts';

const RELEASE_MS = 5000;
const FETCH_WAIT_MS = 3000;
/** An application that tells of no change is given this long to put in what it has fetched. */
const TAKES_TEXT_MS = 500;
const PASTE: InputEvent[] = [
  { type: 'key', key: 'ctrl', down: true },
  { type: 'key', key: 'v', down: true },
  { type: 'key', key: 'v', down: false },
  { type: 'key', key: 'ctrl', down: false },
];

interface InputSetup {
  link: ShellLink;
  clipboard: Clipboard;
  subscribe: Desktop['subscribe'];
  accessibility: RegistryLink;
  receiverOf(window: number): Receiver;
}

/** The real pointer and keyboard, through the Shell's virtual devices. */
export function shellInput({ link, clipboard, subscribe, accessibility, receiverOf }: InputSetup): RawInput {
  const planner = new StrokePlanner();
  let run = new AbortController();
  link.events.subscribe(({ type }) => type === 'connection' && planner.forget());

  async function play(events: readonly InputEvent[], to: Receiver, signal: AbortSignal, onSent: () => void) {
    const usesKeys = events.some(({ type }) => type === 'key' || type === 'text');
    const keyboard = usesKeys ? await link.call('keyboard', null, signal) : undefined;
    signal.throwIfAborted();
    for (const piece of planner.plan(events, () => keyboard as KeyboardState)) {
      // An earlier piece may have moved the focus.
      const mustPaste = typeof piece === 'string' && !(await link.call('keyboard', null, signal)).takesText;
      if (mustPaste) await paste(piece, to, signal, onSent);
      else {
        const sending =
          typeof piece === 'string' ? link.call('commit', piece, signal) : link.call('send', piece, signal);
        await sending.catch((error: unknown) => {
          if (signal.aborted || DeskhandError.from(error).inputSent !== 'no') onSent();
          throw error;
        });
        onSent();
        // A toolkit queues keys, and takes a text at once, which would so overtake them.
        await caughtUp(to, events, await accessibility.ifOpen(), signal);
      }
    }
  }

  /** Qt before 6.7 and X11 programs take no text from the Shell, and a Wayland keymap cannot be changed for a key. */
  async function paste(text: string, to: Receiver, signal: AbortSignal, onSent: () => void): Promise<void> {
    const loan = await clipboard.lend(text, to.pid, signal);
    let [isFetched, stopListening] = [false, () => {}];
    const changed = new Promise<void>((resolve) => {
      stopListening = subscribe(
        (event) => event.type === 'controls' && event.pid === to.pid && event.change === 'value' && resolve(),
      );
    });
    try {
      await play(PASTE, to, signal, onSent);
      await atMost(FETCH_WAIT_MS, signal, (limit) => loan.fetched(limit).then(() => (isFetched = true)));
      if (!isFetched)
        throw new DeskhandError(
          'input_failed',
          'The keyboard layout lacks a character, and the application takes no paste there.',
        );
      // The text travels by a pipe, and later keys would overtake it.
      await atMost(TAKES_TEXT_MS, signal, () => changed);
      await caughtUp(to, [], await accessibility.ifOpen(), signal);
    } finally {
      stopListening();
      await loan.giveBack({ withhold: !isFetched });
    }
  }

  return {
    async send(events, window, outer) {
      const sending = new AbortController();
      const sources = [outer, run.signal];
      const abort = () => sending.abort(sources.find(({ aborted }) => aborted)?.reason);
      let sent = false;
      outer.throwIfAborted();
      for (const source of sources) source.addEventListener('abort', abort);
      try {
        await untilAborted(link.connected(), sending.signal);
        if (!link.hearsPerson)
          throw new DeskhandError('backend_unavailable', 'The Stop key cannot be heard, so nothing is sent.');
        await play(events, receiverOf(window), sending.signal, () => (sent = true));
      } catch (error) {
        outer.throwIfAborted();
        throw DeskhandError.revive({ ...DeskhandError.from(error).toJSON(), inputSent: sent ? 'yes' : 'no' });
      } finally {
        for (const source of sources) source.removeEventListener('abort', abort);
      }
    },
    async release() {
      run.abort(new DeskhandError('cancelled', 'Input was ended.'));
      run = new AbortController();
      planner.forget();
      // Without a connection, the extension holds nothing.
      if (link.hearsPerson) await link.call('release', null, AbortSignal.timeout(RELEASE_MS));
    },
    pointer: (signal) => link.call('pointer', null, signal),
    hearsPerson: () => link.hearsPerson,
  };
}
