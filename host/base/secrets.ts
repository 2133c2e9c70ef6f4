const HIDDEN = '[secret]';
const CUT_MARK = '…';

/** A shorter line of a secret, or a shorter start before a cut mark, is as likely to be innocent text. */
const MIN_PART_LENGTH = 4;
/** The same where a text just ends, or a quotation does, as when a field has taken no more. */
const MIN_UNMARKED_START_LENGTH = 8;

// What wrapping, trimming and quoting add or take away. A backslash may begin an escape or be itself, so there are two
// ways to read a text.
const readings = [/\\+(?:u[\da-f]{4}|[nrtbf])|[\\"\s\p{Cc}\p{Cf}]/gu, /[\\"\s\p{Cc}\p{Cf}]/gu];

/**
 * Values to keep out of every log, feed, recording and reply, and the one way to take them out of a text. It finds one
 * however the text has been cut short, wrapped, trimmed or escaped, in a time that hardly grows with their number.
 */
export class Secrets {
  /** Without what `readings` leave out, and sorted. */
  readonly #bare: string[] = [];

  get any(): boolean {
    return this.#bare.length > 0;
  }

  addSecret(value: string): void {
    const lines = value.split(/[\r\n]+/).filter((line) => line.trim().length >= MIN_PART_LENGTH);
    const inAddress = new URLSearchParams({ value }).toString().slice('value='.length);
    for (const form of [value, ...lines, inAddress, inAddress.replaceAll('+', '%20')]) {
      for (const bare of readings.map((leftOut) => form.replace(leftOut, ''))) {
        const at = this.#firstFrom(bare);
        if (bare && this.#bare[at] !== bare) this.#bare.splice(at, 0, bare);
      }
    }
  }

  readonly hide = (text: string): string => {
    if (!this.any) return text;
    const ways = text.includes('\\') ? readings : readings.slice(1);
    const spans = ways.flatMap((leftOut) => this.#spansIn(text, leftOut)).sort(([a], [b]) => a - b);
    let [hidden, done] = ['', 0];
    for (const [start, end] of spans) {
      if (start >= done) hidden += text.slice(done, start) + HIDDEN;
      done = Math.max(done, end);
    }
    return hidden + text.slice(done);
  };

  /** A copy in whose texts no secret is left. Codes stay, however short a secret is. */
  hideIn<Value>(value: Value): Value {
    const hidden = (key: string, inner: unknown) =>
      typeof inner === 'string' && !['code', 'inputSent', 'type'].includes(key) ? this.hide(inner) : inner;
    return this.any ? (JSON.parse(JSON.stringify(value, hidden)) as Value) : value;
  }

  #spansIn(text: string, leftOut: RegExp): [start: number, end: number][] {
    const places: number[] = [];
    let next = 0;
    for (const { 0: gap, index } of [...text.matchAll(leftOut), { 0: '', index: text.length }]) {
      while (next < index) places.push(next++);
      next += gap.length;
    }
    const bare = text.replace(leftOut, '');
    const spans: [number, number][] = [];
    for (let at = 0, covered = 0; at < bare.length; at++) {
      const rest = bare.slice(at);
      const { whole, start } = this.#matchAt(rest);
      const after = (places[at + start - 1] ?? 0) + 1;
      const isCut =
        (start >= MIN_PART_LENGTH && rest[start] === CUT_MARK) ||
        (start >= MIN_UNMARKED_START_LENGTH && /^\s*(\\*"|$)/.test(text.slice(after, after + 20)));
      const end = at + (isCut ? start : whole);
      if (end <= Math.max(at, covered)) continue;
      spans.push([places[at] ?? 0, (places[end - 1] ?? 0) + 1]);
      covered = end;
    }
    return spans;
  }

  /** The length of the longest secret that `text` starts with, and of the longest start that it shares with one. */
  #matchAt(text: string): { whole: number; start: number } {
    const at = this.#firstFrom(text);
    const start = Math.max(sharedLength(text, this.#bare[at]), sharedLength(text, this.#bare[at - 1]));
    for (let length = start; length > 0;) {
      const head = text.slice(0, length);
      const place = this.#firstFrom(head);
      if (this.#bare[place] === head) return { whole: length, start };
      length = sharedLength(head, this.#bare[place - 1]);
    }
    return { whole: 0, start };
  }

  /** The place of the first secret that does not sort before `text`. */
  #firstFrom(text: string): number {
    let [low, high] = [0, this.#bare.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#bare[middle] ?? '') < text) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function sharedLength(text: string, other = ''): number {
  let length = 0;
  while (length < other.length && text[length] === other[length]) length++;
  return length;
}
