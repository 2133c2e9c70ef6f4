import { fetchFormat, formatsOffered, Offer } from './selection.ts';
import { bytesOf, shell } from './shell.ts';

const TEXT_FORMATS = ['text/plain;charset=utf-8', 'UTF8_STRING', 'text/plain'];
/** What X11 lists beside the formats. */
const NO_FORMAT = /^(TARGETS|MULTIPLE|TIMESTAMP|SAVE_TARGETS|DELETE|INSERT_\w+)$/;
/** Once the host has gone, nothing tells that the person wants to paste there. So a borrower is waited for this long. */
const BORROWER_OUTLIVES_HOST_MS = 60_000;

/** Only the client with the focus can paste, so each process can be given what is meant for it. */
class Clipboard {
  readonly #borrowers = new Map<number, Uint8Array>();
  readonly #offer = new Offer(
    (format, byManager) => this.#give(format, byManager),
    () => {
      this.#content = new Map();
      this.#borrowers.clear();
    },
  );
  /** What everyone else gets, while the offer is ours. */
  #content = new Map<string, Uint8Array>();
  #onFetch?: (pid: number) => void;
  #last: Promise<unknown> = Promise.resolve();

  serve(onFetch: (pid: number) => void): { close(): void } {
    this.#onFetch = onFetch;
    const close = () => {
      this.#onFetch = undefined;
      for (const pid of this.#borrowers.keys()) {
        const nothing = bytesOf('');
        this.#borrowers.set(pid, nothing);
        const settle = () =>
          this.#borrowers.get(pid) === nothing && void this.borrow(pid).catch(() => undefined);
        setTimeout(settle, BORROWER_OUTLIVES_HOST_MS);
      }
    };
    return { close };
  }

  readText(): Promise<string> {
    return this.#inTurn(async () => {
      const offered = this.#offer.isCurrent ? [...this.#content.keys()] : formatsOffered();
      const format = TEXT_FORMATS.find((one) => offered.includes(one));
      const bytes = format && (this.#offer.isCurrent ? this.#content.get(format) : await fetchFormat(format));
      return bytes ? new TextDecoder().decode(bytes) : '';
    });
  }

  writeText(text: string): Promise<void> {
    const bytes = bytesOf(text);
    return this.#inTurn(() => this.#renew(new Map(TEXT_FORMATS.map((format) => [format, bytes]))));
  }

  borrow(pid: number, text?: string): Promise<void> {
    return this.#inTurn(async () => {
      // Whatever has been copied since the loan is newer, and stays.
      if (text === undefined) return void (this.#borrowers.delete(pid) && (await this.#renew(this.#content)));
      const content = this.#offer.isCurrent ? this.#content : await fetchAll();
      this.#borrowers.set(pid, bytesOf(text));
      await this.#renew(content);
    });
  }

  /** Toolkits remember what an offer gave them until there is another. */
  async #renew(content: Map<string, Uint8Array>): Promise<void> {
    this.#content = content;
    const lent = this.#borrowers.size ? TEXT_FORMATS : [];
    await this.#offer.make([...new Set([...lent, ...content.keys()])]);
  }

  #give(format: string, byManager: boolean): Uint8Array | undefined {
    const pid = shell.display.focus_window?.get_pid() ?? 0;
    const lent = byManager ? undefined : this.#borrowers.get(pid);
    if (!lent) return this.#content.get(format);
    if (!TEXT_FORMATS.includes(format)) return undefined;
    this.#onFetch?.(pid);
    return lent;
  }

  #inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => undefined);
    return result;
  }
}

async function fetchAll(): Promise<Map<string, Uint8Array>> {
  const content = new Map<string, Uint8Array>();
  for (const format of formatsOffered().filter((one) => !NO_FORMAT.test(one))) {
    const bytes = await fetchFormat(format);
    if (bytes) content.set(format, bytes);
  }
  return content;
}

/** It outlives a host, since it may hold what the person copied. */
export const clipboard = new Clipboard();
