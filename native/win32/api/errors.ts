import { C } from './constants.ts';
import { kernel32 } from './ffi.ts';
import { textBuffer, textIn } from './memory.ts';

const LONGEST_TEXT = 512;

/** The call, its code and Windows' own words for that, which a person can look up from afar. */
export function describeFailure(call: string, code: number): string {
  const text = textBuffer(LONGEST_TEXT);
  const flags = C.FORMAT_MESSAGE_FROM_SYSTEM | C.FORMAT_MESSAGE_IGNORE_INSERTS;
  kernel32.FormatMessageW(flags, null, code >>> 0, 0, text, LONGEST_TEXT, null);
  const words = textIn(text)
    .replace(/\s+/g, ' ')
    .replace(/\.? ?$/, '');
  const number = code < 0 ? `0x${(code >>> 0).toString(16)}` : `error ${code}`;
  return `${call} failed with ${number}${words && `: ${words}`}.`;
}

/** For a call that has just failed, with no other call since. */
export function lastError(call: string): Error {
  return new Error(describeFailure(call, kernel32.GetLastError()));
}
