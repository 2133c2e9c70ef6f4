// These functions are sent to the page as text, so each must stand alone.
import type { Rect } from '../../port/index.ts';
import type { Look } from './hiding.ts';

export interface LiveFacts {
  tag: string;
  attributes: Record<string, string>;
  /** In the frame's CSS pixels: the whole box, and the part that its scrolling ancestors show. */
  box?: Rect;
  shown?: Rect;
  scrolls: boolean;
  focused: boolean;
  /** What a spin button shows. */
  text?: string;
}

export function liveFacts(node: Node): LiveFacts | undefined {
  if (!node.isConnected) return undefined;
  const element = node instanceof Element ? node : undefined;
  const range = document.createRange();
  if (!element) range.selectNodeContents(node);
  const view = new DOMRect(0, 0, innerWidth, innerHeight);
  // The middle of a link that wraps is not on the link.
  const rect = node === document ? view : [...(element ?? range).getClientRects()].find((one) => one.width);
  // An option of a closed list is in that list's place, and does not show.
  const box = rect ?? element?.closest('select')?.getBoundingClientRect();
  let { left, top, right, bottom } = rect ?? view;
  let isPlaced = false;
  for (let outer: Element | null = element ?? null; outer; outer = outer.parentElement) {
    const { overflow, position } = getComputedStyle(outer);
    // What is placed absolutely is cut only from the box that it is placed in, outwards.
    if (isPlaced && position === 'static') continue;
    if (outer !== element && overflow !== 'visible' && !outer.matches('html, body')) {
      const clip = outer.getBoundingClientRect();
      [left, top] = [Math.max(left, clip.left), Math.max(top, clip.top)];
      [right, bottom] = [Math.min(right, clip.right), Math.min(bottom, clip.bottom)];
    }
    if (position === 'fixed') break;
    isPlaced = position === 'absolute';
  }
  return {
    tag: node.nodeName,
    attributes: Object.fromEntries(
      [...(element?.attributes ?? [])].flatMap(({ name, value }) =>
        name === 'value' ? [] : [[name, value]],
      ),
    ),
    box: box && { x: box.x, y: box.y, width: box.width, height: box.height },
    shown: rect && { x: left, y: top, width: right - left, height: bottom - top },
    scrolls:
      !!element &&
      element.scrollHeight > element.clientHeight &&
      /auto|scroll/.test(getComputedStyle(element).overflowY),
    focused: (node.getRootNode() as Document).activeElement === node,
    text: element?.matches('[role=spinbutton]:not([type=password i])')
      ? ((element as HTMLInputElement).value ?? element.textContent)
      : undefined,
  };
}

/** The elements from the page's root down to a node. Nothing, if the node is not laid out or is invisible. */
export function looksOf(node: Node, names: string[]): Look[] | undefined {
  const own = node instanceof Element ? node : node.parentElement;
  if (!own) return [];
  // An option is laid out only while its list is open.
  const list = own.closest('select');
  if (list && getComputedStyle(own).display === 'none') return undefined;
  const looks: Look[] = [];
  let element: Element | null | undefined = list ?? own;
  if (getComputedStyle(element).visibility !== 'visible') return undefined;
  while (element) {
    const style = getComputedStyle(element);
    const { width, height } = element.getBoundingClientRect();
    const styles = names.map((name) => style.getPropertyValue(name));
    const kind = element.getAttribute('role') ?? element.getAttribute('type') ?? undefined;
    if (style.display === 'none') return undefined;
    if (style.display !== 'contents') looks.unshift({ tag: element.nodeName, kind, styles, width, height });
    element =
      element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  }
  return looks;
}

/** The element of a document or shadow root at a point, or else the one with the focus. */
export function elementIn(root: Node, point: { x: number; y: number } | null): Element | null {
  const scope = root as Document;
  const found = point ? scope.elementFromPoint(point.x, point.y) : scope.activeElement;
  if (!found || found.getRootNode() !== root) return null;
  if (!point) return found === document.body && !document.body.isContentEditable ? null : found;
  if (found.matches('iframe, frame, object, embed') || found.localName.includes('-') || found.shadowRoot)
    return found;
  return (
    found.closest('a[href], button, summary, [role=button], [role=link], [role=option], [role=tab]') ?? found
  );
}

/** Whether a click on `hit` is a click on `target`. */
export function reaches(target: Node, hit: Node): boolean {
  const within = (inner: Node | null, outer: Node) => {
    let node = inner;
    while (node && node !== outer)
      node = (node as Element).assignedSlot ?? node.parentNode ?? (node as ShadowRoot).host;
    return !!node;
  };
  const labels = [...((target as HTMLInputElement).labels ?? [])];
  return [target, ...labels].some((one) => within(hit, one)) || within(target, hit);
}

export function reveal(node: Node): void {
  const element = node instanceof Element ? node : node.parentElement;
  element?.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
}

export function nextPaint(_node: Node, frames = 2): Promise<unknown> {
  return new Promise((resolve) => {
    const after = (left: number) => (left ? requestAnimationFrame(() => after(left - 1)) : resolve(left));
    after(frames);
    setTimeout(resolve, 100 * frames);
  });
}

export function takesManyFiles(node: Node): boolean {
  return (node as HTMLInputElement).multiple;
}

export function fileNames(node: Node): string[] {
  return [...((node as HTMLInputElement).files ?? [])].map(({ name }) => name);
}

/** Some frameworks copy what a field holds into its markup. The copy is inert: it loads and runs nothing. */
export function markupWithout(_document: Node, secrets: string): string {
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  for (const field of copy.querySelectorAll(secrets)) field.removeAttribute('value');
  return copy.outerHTML;
}

export function elementCount(): number {
  return document.getElementsByTagName('*').length;
}

export function viewMetrics(): { width: number; height: number; ratio: number } {
  return { width: innerWidth, height: innerHeight, ratio: devicePixelRatio };
}

/**
 * For a browser that refuses the download setting: stops the downloads that make no request, and those that a link
 * asks for by name. `report` is the name of a binding that hears of each.
 */
export function blockDownloads(on: boolean, report: string): void {
  const world = globalThis as unknown as Record<string, unknown> & {
    blocking?: AbortController;
    navigation?: EventTarget;
  };
  world.blocking?.abort();
  if (!on) return;
  const options = { capture: true, signal: (world.blocking = new AbortController()).signal };
  const stop = (event: Event) => {
    event.preventDefault();
    (world[report] as ((payload: string) => void) | undefined)?.('');
  };
  const onNavigate = (event: Event) => {
    const { downloadRequest, destination } = event as Event & {
      downloadRequest: string | null;
      destination: { url: string };
    };
    if (downloadRequest !== null || /^(blob|data):/.test(destination.url)) stop(event);
  };
  const onClick = (event: Event) => {
    const saves = (node: EventTarget) =>
      node instanceof Element && node.matches('a[download], a[href^="blob:"]');
    if (event.composedPath().some(saves)) stop(event);
  };
  world.navigation?.addEventListener('navigate', onNavigate, options);
  addEventListener('click', onClick, options);
}
