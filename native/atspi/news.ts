/** A toolkit draws a change within a frame or two. Until then, it may have made others that it does not announce. */
const DRAWN_WITHIN_MS = 50;
const MAX_NAMED = 2000;

/** What an application has announced, and what has been done to it. `count` orders it all. */
export class News {
  count = 0;
  /** The field that was last given text, until a tree is read. */
  written?: string;
  readonly #named = new Map<string, number>();
  #voidedAt = 0;
  #restlessUntil = 0;

  /** Something has changed that may not have been drawn yet. */
  get restless(): boolean {
    return performance.now() < this.#restlessUntil;
  }

  hear(path: string): void {
    if (this.#named.size >= MAX_NAMED) this.voidAll();
    this.#named.set(path, ++this.count);
    if (path !== this.written) this.#restlessUntil = performance.now() + DRAWN_WITHIN_MS;
  }

  /** Nothing that was read before now is believed. */
  voidAll(): void {
    this.#named.clear();
    this.#voidedAt = ++this.count;
    this.#restlessUntil = performance.now() + DRAWN_WITHIN_MS;
  }

  /** The objects that were named after `count`; nothing if any may have changed. */
  since(count: number): string[] | undefined {
    if (count < this.#voidedAt) return undefined;
    return [...this.#named].flatMap(([path, at]) => (at > count ? path : []));
  }
}
