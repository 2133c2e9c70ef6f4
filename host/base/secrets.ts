import { quote } from './text.ts';

const HIDDEN = '[secret]';

/** Values to keep out of every log, feed, recording and reply, and the one way to take them out of a text. */
export class Secrets {
  readonly #secrets = new Set<string>();

  get any(): boolean {
    return this.#secrets.size > 0;
  }

  addSecret(value: string): void {
    if (!value) return;
    // Messages carry text in quotes, with escapes, and cut short.
    for (const form of [
      value,
      ...[Infinity, 200, 80, 60, 40].map((length) => quote(value, length).slice(1, -1)),
    ])
      this.#secrets.add(form);
  }

  readonly hide = (text: string): string =>
    [...this.#secrets]
      .sort((a, b) => b.length - a.length)
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);

  /** A copy in whose texts no secret is left. Codes stay, however short a secret is. */
  hideIn<Value>(value: Value): Value {
    const hidden = (key: string, inner: unknown) =>
      typeof inner === 'string' && !['code', 'inputSent', 'type'].includes(key) ? this.hide(inner) : inner;
    return this.#secrets.size ? (JSON.parse(JSON.stringify(value, hidden)) as Value) : value;
  }
}
