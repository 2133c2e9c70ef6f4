import { randomUUID } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import {
  DeskhandError,
  intersection,
  PAGE_CONTROL_PREFIX,
  type Control,
  type ControlId,
  type Point,
  type Reach,
  type Rect,
  type WindowInfo,
} from '../../port/index.ts';
import type { Browser } from '../tabs/browser.ts';
import { CdpError, ifRefused, ignore } from '../connection/connection.ts';
import { describe } from './describe.ts';
import { HIDING_STYLES, hidingOf, type Hiding } from '../scripts/hiding.ts';
import { elementIn, liveFacts, looksOf, viewMetrics, type LiveFacts } from '../scripts/in-page.ts';
import { playPress } from '../scripts/pointer.ts';
import type { PageFrame, Tab } from '../tabs/tab.ts';

/** A live node of a frame. */
export interface Handle {
  frame: PageFrame;
  objectId: string;
  backendNodeId: number;
}

/** Where a frame lies in the page's viewport, in CSS pixels. */
export interface Placement {
  origin: Point;
  /** The part of it that shows, if any does. */
  clip?: Rect;
  /** The origin of the frame whose coordinates its session uses. */
  sessionOrigin: Point;
  /** The element that holds it. */
  owner?: number;
}

export interface Site {
  browser: Browser;
  window: WindowInfo;
  reach: Reach;
}

const MAX_BORDER = 16;

export function controlGone(): DeskhandError {
  return new DeskhandError('stale_observation', 'That control is no longer in the page.', {
    hint: 'Take a new snapshot.',
  });
}

export function idOf(frame: PageFrame, node: number | string): ControlId {
  return `${PAGE_CONTROL_PREFIX}${frame.id}:${frame.loader}:${node}`;
}

export function shifted<Shape extends Point>(shape: Shape, by: Point, sign = 1): Shape {
  if (!by.x && !by.y) return shape;
  return { ...shape, x: shape.x + sign * by.x, y: shape.y + sign * by.y };
}

export function scriptFailure({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return String(exception?.description ?? exception?.value ?? text).split('\n')[0] ?? '';
}

/** One tab for the length of one call: its frames, which of them are in reach, and where they lie on the screen. */
export class PageView {
  readonly site: Site;
  readonly tab: Tab;
  readonly frames: [PageFrame, ...PageFrame[]];
  /** `ratio` is screen pixels for each CSS pixel. */
  view = { width: 0, height: 0, ratio: 1 };
  readonly #group = randomUUID();
  readonly #placements = new Map<PageFrame, Promise<Placement>>();

  private constructor(site: Site, tab: Tab, frames: PageView['frames']) {
    this.site = site;
    this.tab = tab;
    this.frames = frames;
  }

  /** Fails, before anything is read, if the page itself is out of reach. */
  static within<T>(site: Site, tab: Tab, work: (pageView: PageView) => Promise<T>): Promise<T> {
    return tab.unlessDialog(async () => {
      const pageView = new PageView(site, tab, await tab.frames());
      try {
        pageView.view = await pageView.call(await pageView.document(pageView.frames[0]), viewMetrics);
        return await work(pageView);
      } finally {
        for (const send of new Set(pageView.frames.map((frame) => frame.send)))
          send('Runtime.releaseObjectGroup', { objectGroup: pageView.#group }).catch(ignore);
      }
    });
  }

  /** A frame is out of reach if it, or any frame around it, is. */
  refusal(frame: PageFrame): Error | undefined {
    return (frame.parent && this.refusal(frame.parent)) ?? this.site.reach.refusal(frame.address);
  }

  /** Fails if a document was replaced by one out of reach, or such a frame came, while the page was read. */
  async requireUnchanged(): Promise<void> {
    for (const now of await this.tab.frames()) {
      const same = this.frames.some(({ id, address }) => id === now.id && address === now.address);
      if (!same && this.refusal(now)) throw new CdpError('The page changed while it was read.');
    }
  }

  /** The screen's units for each CSS pixel. */
  get #scale(): number {
    return this.view.ratio / (this.site.window.density ?? 1);
  }

  /** The page's area on the screen. Until the browser's own controls say where, it is taken to be at the bottom. */
  get viewport(): Rect {
    const { window, browser } = this.site;
    const width = Math.round(this.view.width * this.#scale);
    const height = Math.round(this.view.height * this.#scale);
    const spare = Math.max(0, Math.floor((window.bounds.width - width) / 2));
    const x = spare > MAX_BORDER * this.#scale ? 0 : spare;
    const offset = browser.pageOffsets.get(this.#layout) ?? {
      x,
      y: Math.max(0, window.bounds.height - height - x),
    };
    return shifted({ ...offset, width, height }, window.bounds);
  }

  /** Takes the page's place from whichever of the browser's own controls has its size. */
  alignWith(controls: readonly Control[]): void {
    const { width, height } = this.viewport;
    const fits = (one: Rect) => Math.abs(one.width - width) <= 2 && Math.abs(one.height - height) <= 2;
    const bounds = controls.find((one) => one.bounds && fits(one.bounds))?.bounds;
    const { window, browser } = this.site;
    if (bounds)
      browser.pageOffsets.set(this.#layout, shifted({ x: bounds.x, y: bounds.y }, window.bounds, -1));
  }

  toScreen(box: Rect): Rect {
    return this.screenMapping()(box);
  }

  /** For many boxes at once. */
  screenMapping(): (box: Rect) => Rect {
    const { x: left, y: top } = this.viewport;
    const scale = (length: number) => Math.round(length * this.#scale);
    return ({ x, y, width, height }) => ({
      x: left + scale(x),
      y: top + scale(y),
      width: scale(width),
      height: scale(height),
    });
  }

  toPage(point: Point): Point {
    const { x, y } = shifted(point, this.viewport, -1);
    return { x: x / this.#scale, y: y / this.#scale };
  }

  placement(frame: PageFrame): Promise<Placement> {
    const placement = this.#placements.get(frame) ?? this.#place(frame);
    this.#placements.set(frame, placement);
    return placement;
  }

  /** Call after scrolling. */
  forgetPlaces(): void {
    this.#placements.clear();
  }

  async document(frame: PageFrame): Promise<Handle> {
    const contextId = await this.#world(frame);
    const request = { expression: 'document', contextId, objectGroup: this.#group };
    const { objectId = '' } = (await frame.send('Runtime.evaluate', request)).result;
    const { node } = await frame.send('DOM.describeNode', { objectId });
    return { frame, objectId, backendNodeId: node.backendNodeId };
  }

  async node(frame: PageFrame, backendNodeId: number): Promise<Handle> {
    const executionContextId = await this.#world(frame);
    const request = { backendNodeId, executionContextId, objectGroup: this.#group };
    const { objectId } = (await frame.send('DOM.resolveNode', request)).object;
    if (!objectId) throw controlGone();
    return { frame, objectId, backendNodeId };
  }

  async resolve(id: ControlId): Promise<Handle> {
    const frame = this.frames.find((one) => id.startsWith(idOf(one, '')));
    const backendNodeId = Number(id.split(':').at(-1));
    if (!frame || !backendNodeId) throw controlGone();
    return this.node(frame, backendNodeId);
  }

  /** Runs a function of in-page.ts on a node. */
  async call<Args extends unknown[], Result>(
    handle: Handle,
    work: (node: Node, ...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result>> {
    const values = args.map((value) => ({ value }));
    return (await this.invoke(handle, work, values, true)).value;
  }

  async invoke(
    { frame, objectId }: Handle,
    work: (...args: never) => unknown,
    args: Protocol.Runtime.CallArgument[],
    returnByValue: boolean,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const { result, exceptionDetails } = await frame.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: work.toString(),
      arguments: [{ objectId }, ...args],
      awaitPromise: true,
      // File pickers and new tabs open only for a gesture.
      userGesture: work === playPress,
      returnByValue,
    });
    if (exceptionDetails) throw new DeskhandError('backend_error', scriptFailure(exceptionDetails));
    return result;
  }

  async facts(handle: Handle): Promise<LiveFacts> {
    const facts = await this.call(handle, liveFacts);
    if (!facts) throw controlGone();
    return facts;
  }

  /** The part of a node that shows, in the page's CSS pixels. */
  async shown(frame: PageFrame, { shown }: LiveFacts): Promise<Rect | undefined> {
    const { origin, clip } = await this.placement(frame);
    return shown && clip && intersection(shifted(shown, origin), clip);
  }

  async control(handle: Handle): Promise<Control> {
    const { frame, backendNodeId } = handle;
    const [facts, looks, { nodes }, { origin }] = await Promise.all([
      this.facts(handle),
      this.call(handle, looksOf, HIDING_STYLES),
      frame.send('Accessibility.getPartialAXTree', { backendNodeId, fetchRelatives: false }),
      this.placement(frame),
    ]);
    const { tag, attributes, scrolls, focused, box, text } = facts;
    const shown = await this.shown(frame, facts);
    const bounds = box && this.toScreen(shown ?? shifted(box, origin));
    const place = { id: idOf(frame, backendNodeId), bounds, offscreen: !shown, focused };
    const { children: _children, ...control } = describe(nodes[0], {
      ...place,
      tag,
      attributes,
      scrolls,
      text,
      clickable: true,
    });
    if (control.role === 'document') return { ...control, value: frame.address };
    const isSeen =
      looks && (focused || !looks.reduce<Hiding>((around, look) => hidingOf(look, around), undefined));
    return isSeen ? control : { ...control, hidden: true };
  }

  /** The node at a point of the page, or else the one with the focus, through frames and shadow roots. */
  async deepest(point?: Point, frame: PageFrame = this.frames[0]): Promise<Handle> {
    const local = point ? shifted(point, (await this.placement(frame)).origin, -1) : null;
    let found = await this.document(frame);
    for (let root = found; ;) {
      const { objectId } = await this.invoke(root, elementIn, [{ value: local }], false);
      if (!objectId) return found;
      const { node } = await frame.send('DOM.describeNode', { objectId });
      found = { frame, objectId, backendNodeId: node.backendNodeId };
      if (node.frameId && node.frameId !== frame.id) {
        const inner = this.frames.find(({ id }) => id === node.frameId);
        if (!inner) throw new CdpError('A frame is still loading.');
        return this.deepest(point, inner);
      }
      const shadow = node.shadowRoots?.find(({ shadowRootType }) => shadowRootType !== 'user-agent');
      if (!shadow) return found;
      root = await this.node(frame, shadow.backendNodeId);
    }
  }

  get #layout(): string {
    const { handle, bounds } = this.site.window;
    return [handle, bounds.width, bounds.height, this.view.width, this.view.height].join();
  }

  /** Every way into a frame passes here. */
  #world(frame: PageFrame): Promise<number> {
    const refusal = this.refusal(frame);
    if (refusal) throw refusal;
    return this.tab.world(frame);
  }

  async #place({ parent, id, sessionId }: PageFrame): Promise<Placement> {
    const zero = { x: 0, y: 0 };
    const { width, height } = this.view;
    if (!parent) return { origin: zero, sessionOrigin: zero, clip: { ...zero, width, height } };
    const outer = await this.placement(parent);
    const owner = (await parent.send('DOM.getFrameOwner', { frameId: id }).catch(ifRefused))?.backendNodeId;
    const box = owner && (await parent.send('DOM.getBoxModel', { backendNodeId: owner }).catch(ifRefused));
    if (!box) return { origin: zero, sessionOrigin: zero, owner };
    const [xs = [], ys = []] = [0, 1].map((axis) => box.model.content.filter((_, at) => at % 2 === axis));
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    const area = shifted(
      { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y },
      outer.sessionOrigin,
    );
    const origin = { x: area.x, y: area.y };
    const sessionOrigin = sessionId === parent.sessionId ? outer.sessionOrigin : origin;
    return { origin, sessionOrigin, clip: outer.clip && intersection(area, outer.clip), owner };
  }
}
