import { CompressionType, FilterType, Transformer } from '@napi-rs/image';
import {
  DeskhandError,
  isOnScreen,
  subtract,
  union,
  EVERY_ORIGIN,
  type DesktopPicture,
  type InputEvent,
  type Rect,
  type WindowInfo,
} from '../contract/index.ts';
import type { SharedDesktop } from '../session/desktop/shared-desktop.ts';
import { paint } from '../image/picture.ts';
import type { Session } from '../session/pipeline/session.ts';
import { sendOperatorInput } from '../session/input/delivery.ts';

const BACKDROP = Uint8Array.of(38, 48, 46, 255);
const ACTIVE_FRAME = Uint8Array.of(15, 107, 102, 255);
const OTHER_FRAME = Uint8Array.of(89, 97, 94, 255);

function virtualDeskOf({ desktop }: Session): SharedDesktop {
  if (desktop.virtual) return desktop;
  throw new DeskhandError('invalid_action', 'That session works on your own desktop.');
}

/** Protected windows stay blank, except in a take-over: the operator has no other way to see them. */
export async function desktopPicture(session: Session, signal: AbortSignal): Promise<DesktopPicture> {
  const desktop = virtualDeskOf(session);
  const { protection, holds } = session.context.authority;
  const [all, monitors] = await Promise.all([
    desktop.windows(signal),
    desktop.native.windows.monitors(signal),
  ]);
  const screen = monitors.map(({ bounds }) => bounds).reduce(union);
  const shown = all.filter(isOnScreen);
  const capture = async (window: WindowInfo) => {
    const withheld = protection.reason(window, all) ?? holds.whyPrivate(window, all);
    if (withheld && session.status !== 'taken_over') return undefined;
    return (await desktop.native.driverFor(window, signal, EVERY_ORIGIN)).capture(window, signal);
  };
  // A window can close at any moment; the rest of the picture still holds.
  const frames = await Promise.all(shown.map((window) => capture(window).catch(() => undefined)));

  const { width, height } = screen;
  const pixels = Buffer.alloc(width * height * 4, BACKDROP);
  for (const [index, { frame, active }] of [...shown.entries()].reverse()) {
    const plain = Buffer.alloc(frame.width * frame.height * 4, active ? ACTIVE_FRAME : OTHER_FRAME);
    paint(pixels, screen, { width: frame.width, height: frame.height, source: frame, pixels: plain });
    if (frames[index]) paint(pixels, screen, frames[index]);
  }
  const png = await Transformer.fromRgbaPixels(pixels, width, height).png({
    compressionType: CompressionType.Fast,
    filterType: FilterType.Up,
  });
  return { url: `data:image/png;base64,${png.toString('base64')}`, width, height, titles: titlesOf(shown) };
}

function titlesOf(shown: WindowInfo[]): DesktopPicture['titles'] {
  return shown.flatMap(({ handle, title, active, frame, bounds }, index) => {
    const bar: Rect = { ...frame, height: bounds.y - frame.y };
    const rect = shown
      .slice(0, index)
      .reduce((parts, above) => parts.flatMap((part) => subtract(part, above.frame)), [bar])
      .find((part) => part.height === bar.height);
    return rect?.height ? { handle, title, active, rect } : [];
  });
}

/** The sessions whose take-over has sent input. */
const inUse = new WeakSet<Session>();

/** This input is the person's, so it needs no grant, is not recorded, and makes other agents there wait. */
export async function passInput(session: Session, events: InputEvent[], signal: AbortSignal): Promise<void> {
  const desktop = virtualDeskOf(session);
  const front = (await desktop.windows(signal)).find(({ active }) => active);
  if (session.status !== 'taken_over' || session.desktop !== desktop)
    throw new DeskhandError('invalid_action', 'Take over first: the agent is at work there.');
  if (!inUse.has(session)) letGoAfterTakeOver(session, desktop);
  for (const event of events) {
    if (event.type === 'button') desktop.person.hear(event);
    if (event.type === 'key') desktop.person.hear({ ...event, modifiers: [] });
    if (event.type === 'text') desktop.person.hear({ type: 'key', key: '', down: true, modifiers: [] });
  }
  await sendOperatorInput(desktop, events, front?.handle ?? 0, signal);
}

/** A console can close in the middle of a drag. */
function letGoAfterTakeOver(session: Session, desktop: SharedDesktop): void {
  inUse.add(session);
  const letGo = () => {
    for (const unsubscribe of subscriptions) unsubscribe();
    inUse.delete(session);
    desktop.person.forget();
    void desktop.releaseInput();
  };
  const subscriptions = [
    session.changes.subscribe(
      () => (session.status !== 'taken_over' || session.desktop !== desktop) && letGo(),
    ),
    session.closed.subscribe(letGo),
  ];
}
