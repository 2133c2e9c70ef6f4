import type { Announcement } from '../../port/index.ts';
import { ifRefused, ignore, type CdpEvent } from '../connection/connection.ts';
import { listen } from '../scripts/live.ts';
import type { PageFrame, Tab } from './tab.ts';

const MAX_KEPT = 100;

const originOf = (address: string) => (URL.canParse(address) ? new URL(address).origin : address);

/** What the live regions of a tab have said, from the first time that each of its frames was read. */
export class Announcements {
  readonly #tab: Tab;
  #heard: (Announcement & { frame: PageFrame })[] = [];
  /** By frame, the script's listener in its present document. */
  readonly #listeners = new Map<string, { loader: string; objectId: Promise<string | undefined> }>();
  /** Of the page that was read last. Its next document is listened to before anyone reads it. */
  #origin?: string;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  /** All that frames in reach have said, up to this moment. */
  async upToNow(
    frames: readonly PageFrame[],
    inReach: (frame: PageFrame) => boolean,
  ): Promise<Announcement[]> {
    for (const id of this.#listeners.keys())
      if (!frames.some((frame) => frame.id === id)) this.#listeners.delete(id);
    const catchUp = async (frame: PageFrame) => {
      if (!frame.parent) this.#origin = originOf(frame.address);
      await this.#collect(frame, await this.#listenerOf(frame, false), 'take');
    };
    await Promise.all(frames.filter(inReach).map((frame) => catchUp(frame).catch(ifRefused)));
    return this.#heard.filter(({ frame }) => inReach(frame)).map(({ text, at }) => ({ text, at }));
  }

  hear({ method }: CdpEvent): void {
    if (method !== 'Page.domContentEventFired' || !this.#origin) return;
    const follow = async () => {
      const [page] = await this.#tab.frames();
      if (originOf(page.address) === this.#origin) await this.#listenerOf(page, true);
    };
    follow().catch(ignore);
  }

  #listenerOf(frame: PageFrame, fromStart: boolean): Promise<string | undefined> {
    const known = this.#listeners.get(frame.id);
    if (known?.loader === frame.loader) return known.objectId;
    const start = async () => {
      const request = {
        expression: `(${listen.toString()})(${fromStart})`,
        contextId: await this.#tab.world(frame),
      };
      return (await frame.send('Runtime.evaluate', request)).result.objectId;
    };
    const listener = { loader: frame.loader, objectId: start() };
    this.#listeners.set(frame.id, listener);
    // A question that waits in the page needs no binding, and ends with the document.
    const follow = async () => {
      while (await this.#collect(frame, await listener.objectId, 'next'));
    };
    void follow()
      .catch(ignore)
      .then(() => this.#listeners.get(frame.id) === listener && this.#listeners.delete(frame.id));
    return listener.objectId;
  }

  async #collect(frame: PageFrame, objectId: string | undefined, method: 'take' | 'next'): Promise<boolean> {
    const functionDeclaration = `function () { return this.${method}(); }`;
    const request = { objectId, functionDeclaration, awaitPromise: true, returnByValue: true };
    const texts: unknown = (await frame.send('Runtime.callFunctionOn', request)).result.value;
    if (!Array.isArray(texts)) return false;
    const at = performance.now();
    this.#heard = [...this.#heard, ...texts.map((text: string) => ({ text, at, frame }))].slice(-MAX_KEPT);
    return true;
  }
}
