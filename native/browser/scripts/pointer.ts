// These functions are sent to the page as text, so each must stand alone.
import type { Point } from '../../port/index.ts';

export interface PlayedPress {
  /** In the frame's CSS pixels. Without it, the middle of the node. */
  at?: Point;
  /** As the DOM numbers them. */
  button: number;
  down: boolean;
  /** Which click of a series it is. */
  count: number;
  modifiers: Pick<MouseEventInit, 'altKey' | 'ctrlKey' | 'shiftKey' | 'metaKey'>;
}

/** The events of a button going down or up, in their order, with what the browser does to the focus. */
export function playPress(node: Node, { at, button, down, count, modifiers }: PlayedPress): void {
  const element = node instanceof Element ? node : node.parentElement;
  if (!element) return;
  const { x, y, width, height } = element.getBoundingClientRect();
  const point = at ?? { x: x + width / 2, y: y + height / 2 };
  const root = element.getRootNode() as Document;
  const target = (at && element.isConnected && root.elementFromPoint(at.x, at.y)) || element;
  const init = {
    ...modifiers,
    clientX: point.x,
    clientY: point.y,
    view: window,
    detail: count,
    button,
    buttons: down ? [1, 4, 2][button] : 0,
    bubbles: true,
    cancelable: true,
    composed: true,
    pointerId: 1,
    pointerType: 'mouse',
    isPrimary: true,
    width: 1,
    height: 1,
    pressure: down ? 0.5 : 0,
  };
  const play = (type: string, on: Element = target) => {
    const Kind = /^(mouse|dbl)/.test(type) ? MouseEvent : PointerEvent;
    return on.dispatchEvent(new Kind(type, init));
  };
  const parentOf = (one: Element) =>
    one.assignedSlot ?? one.parentElement ?? (one.parentNode as ShadowRoot | null)?.host;
  const world = globalThis as { pressed?: Element[] };
  const chain: Element[] = [];
  for (let one: Element | undefined = target; one; one = parentOf(one)) chain.push(one);
  if (chain.some((one) => one.matches('button:disabled, input:disabled, select:disabled'))) return;
  if (down) {
    world.pressed = chain;
    if (!play('pointerdown') || play('mousedown')) {
      const takesFocus = (one: Element) =>
        one.matches('a[href], button, input, select, textarea, summary, [tabindex], [contenteditable]');
      const holder = chain.find(takesFocus) as HTMLElement | undefined;
      if (holder) holder.focus({ preventScroll: true });
      else (document.activeElement as HTMLElement | null)?.blur();
    }
    if (button === 2) play('contextmenu');
    return;
  }
  for (const type of ['pointerup', 'mouseup']) play(type);
  // A click goes to the nearest element that has had both the press and the release.
  const clicked = chain.find((one) => world.pressed?.includes(one));
  if (!clicked) return;
  play(button ? 'auxclick' : 'click', clicked);
  if (!button && count === 2) play('dblclick', clicked);
}

/** Scrolls the nearest part around a node that can move that way, as a wheel would. */
export function scrollBy(node: Node, left: number, top: number): void {
  for (const [axis, by] of [['X', { left }] as const, ['Y', { top }] as const]) {
    if (!Object.values(by)[0]) continue;
    const scrolls = (one: Element) =>
      /auto|scroll/.test(getComputedStyle(one)[`overflow${axis}`]) &&
      (axis === 'X' ? one.scrollWidth > one.clientWidth : one.scrollHeight > one.clientHeight);
    let part = node instanceof Element ? node : null;
    while (part && (part.matches('html, body') || !scrolls(part))) part = part.parentElement;
    (part ?? window).scrollBy({ ...by, behavior: 'instant' });
  }
}
