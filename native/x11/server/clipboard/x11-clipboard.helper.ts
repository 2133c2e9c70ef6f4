// In X the clipboard is a promise by its owner to answer. This process keeps that promise, also once the host has gone.
import type { ClipboardApi } from '../../../helper/clipboard-helper.ts';
import { emitToHost, serveHelper } from '../../../helper/serve-helper.ts';
import { Clipboard } from './clipboard.ts';
import { Display } from '../protocol/display.ts';
import type { Content } from './selection.ts';

let current: Promise<Clipboard> | undefined;

async function connect(): Promise<Clipboard> {
  const display = await Display.open(process.env.DISPLAY);
  display.x.losses.subscribe(() => {
    current = undefined;
    emitToHost(undefined);
  });
  return new Clipboard(display, emitToHost);
}

function clipboard(): Promise<Clipboard> {
  return (current ??= connect().catch((error: unknown) => {
    current = undefined;
    throw error;
  }));
}

// It must not keep the host's folder from being unmounted.
process.chdir('/');
process.once('SIGTERM', () => process.exit(0));
serveHelper<ClipboardApi<Content>>(
  {
    readText: async (_, signal) => (await clipboard()).readText(signal),
    writeText: async (text) => (await clipboard()).writeText(text),
    lend: async ({ text, borrower }, signal) => (await clipboard()).lend(text, borrower, signal),
    fetched: async (_, signal) => (await clipboard()).fetched(signal),
    giveBack: async ({ withhold }) => (await clipboard()).giveBack(withhold),
    settle: async (borrower) => (await clipboard()).settle(borrower),
    adopt: async (entrusted) => (await clipboard()).adopt(entrusted),
  },
  () => current?.then((kept) => kept.keepUntilReplaced()).catch(() => undefined),
);
