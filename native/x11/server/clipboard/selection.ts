// The two ends of a transfer of the X clipboard.
import { ownerHasHung } from '../../../helper/clipboard-helper.ts';
import { identify } from '../../../linux/process-identity.ts';
import { ifRefused } from '../protocol/connection.ts';
import type { Display, Property } from '../protocol/display.ts';
import { core, eventType, longs, readLongs, typeOf } from '../protocol/protocol.ts';
import { readPid } from '../windows/window-facts.ts';

/** Each format's atom, and the clipboard's content in it. */
export type Content = Map<number, Property>;

/** Targets that ask about the selection, or change it, and are no form of its content. */
// prettier-ignore
const NOT_CONTENT = [
  'TARGETS', 'MULTIPLE', 'TIMESTAMP', 'SAVE_TARGETS', 'DELETE', 'INSERT_SELECTION', 'INSERT_PROPERTY',
] as const;
const NEW_VALUE = 0;
/** An owner lists its formats at once, but may have to make a large one first. */
const ANSWER_MS = { formats: 2000, content: 4000 };

export function asContent({ atoms }: Display, text: string): Content {
  const utf8 = (type: number) => ({ type, format: 8, data: Buffer.from(text) });
  const latin1 = Buffer.from(text.replace(/[\u{100}-\u{10ffff}]/gu, '?'), 'latin1');
  return new Map([
    [atoms.UTF8_STRING, utf8(atoms.UTF8_STRING)],
    [atoms['text/plain;charset=utf-8'], utf8(atoms['text/plain;charset=utf-8'])],
    [atoms['text/plain'], utf8(atoms['text/plain'])],
    [atoms.TEXT, utf8(atoms.UTF8_STRING)],
    [atoms.STRING, { type: atoms.STRING, format: 8, data: latin1 }],
  ]);
}

export async function ownerOf({ x, atoms }: Display): Promise<number> {
  return (await x.ask([core.getSelectionOwner, 0], longs(atoms.CLIPBOARD))).readUInt32LE(8);
}

export async function fetchText(display: Display, signal: AbortSignal): Promise<string> {
  const { atoms } = display;
  const formats = await fetchFormats(display, signal);
  const wanted = [atoms.UTF8_STRING, atoms['text/plain;charset=utf-8'], atoms.STRING, atoms['text/plain']];
  const format = wanted.find((atom) => formats.includes(atom));
  const text = format && (await fetchFormat(display, format, signal));
  return text ? display.decode(text) : '';
}

export async function fetchAll(display: Display, signal: AbortSignal): Promise<Content> {
  const content: Content = new Map();
  for (const format of await fetchFormats(display, signal)) {
    if (NOT_CONTENT.some((name) => display.atoms[name] === format)) continue;
    // An owner that still answers for the rest has only listed a format that it cannot give.
    const property = await fetchFormat(display, format, signal).catch(async () => {
      await fetchFormats(display, signal);
    });
    if (property) content.set(format, property);
  }
  return content;
}

async function fetchFormats(display: Display, signal: AbortSignal): Promise<number[]> {
  signal.throwIfAborted();
  const targets = await fetchFormat(display, display.atoms.TARGETS, signal);
  return targets ? readLongs(targets.data) : [];
}

async function fetchFormat(
  display: Display,
  format: number,
  signal: AbortSignal,
): Promise<Property | undefined> {
  const { CLIPBOARD, INCR, TARGETS, _DESKHAND_SELECTION } = display.atoms;
  const answer = async (wanted: (event: Buffer) => boolean, cause: () => Promise<boolean> | void) => {
    const limit = AbortSignal.timeout(ANSWER_MS[format === TARGETS ? 'formats' : 'content']);
    try {
      return await display.awaitEvent(wanted, AbortSignal.any([signal, limit]), cause);
    } catch (error) {
      if (!limit.aborted) throw error;
      const { app } = identify((await readPid(display, await ownerOf(display)).catch(ifRefused)) ?? 0);
      throw ownerHasHung(app ? `${JSON.stringify(app)}, which holds it,` : 'the application that holds it');
    }
  };
  const take = () => display.property(display.ownWindow, '_DESKHAND_SELECTION', { remove: true });
  const time = await display.time();
  const notice = await answer(
    (event) => typeOf(event) === eventType.selectionNotify && event.readUInt32LE(16) === format,
    () =>
      void display.x.tell(
        [core.convertSelection, 0],
        longs(display.ownWindow, CLIPBOARD, format, _DESKHAND_SELECTION, time),
      ),
  );
  if (!notice?.readUInt32LE(20)) return undefined;

  // Large content comes in pieces: taking one asks for the next, and an empty one ends it.
  const isPiece = (event: Buffer) =>
    event[0] === eventType.property &&
    event.readUInt32LE(8) === _DESKHAND_SELECTION &&
    event[16] === NEW_VALUE;
  const pieces: Property[] = [];
  const takeAndGoOn = async () => {
    const piece = await take();
    const more = pieces.length ? piece.data.length > 0 : piece.type === INCR;
    pieces.push(piece);
    return more;
  };
  for (let more = true; more;) {
    let taken = Promise.resolve(true);
    await answer(isPiece, () => (taken = takeAndGoOn()));
    more = await taken;
  }
  const [first, second] = pieces;
  return second ? { ...second, data: Buffer.concat(pieces.slice(1).map(({ data }) => data)) } : first;
}

/** Answers a SelectionRequest. True if it gave any of the content itself. */
export async function answerRequest(
  display: Display,
  request: Buffer,
  content: Content,
  ownedAt: number,
): Promise<boolean> {
  const { ATOM, INTEGER, MULTIPLE, TARGETS, TIMESTAMP } = display.atoms;
  const [time = 0, , requestor = 0, selection = 0, target = 0, named = 0] = readLongs(
    request.subarray(4, 28),
  );
  const offered = new Map([
    ...content,
    [TARGETS, { type: ATOM, format: 32, data: longs(TARGETS, MULTIPLE, TIMESTAMP, ...content.keys()) }],
    [TIMESTAMP, { type: INTEGER, format: 32, data: longs(ownedAt) }],
  ]);
  let gaveContent = false;
  const give = (format: number, property: number) => {
    const value = offered.get(format);
    if (value) display.setProperty(requestor, property, value);
    gaveContent ||= content.has(format);
    return value !== undefined;
  };
  // `list` holds pairs of a target and a property. A target that we lack is struck from it.
  const giveEach = async (list: number) => {
    const asked = await display.property(requestor, list);
    if (asked.format !== 32) return false;
    const pairs = readLongs(asked.data);
    for (let at = 0; at < pairs.length; at += 2) if (!give(pairs[at] ?? 0, pairs[at + 1] ?? 0)) pairs[at] = 0;
    display.setProperty(requestor, list, { ...asked, data: longs(...pairs) });
    return true;
  };
  // An old client names no property, and means the target's.
  const property = named || target;
  const given = target === MULTIPLE ? await giveEach(property) : give(target, property);
  const notice = longs(eventType.selectionNotify, time, requestor, selection, target, given ? property : 0);
  display.sendEvent(requestor, notice);
  return gaveContent;
}
