// These functions are sent to the page as text, so each must stand alone.

export interface Listener {
  /** What has been announced and not yet taken. */
  take(): string[];
  /** The same, once there is something. */
  next(): Promise<string[]>;
}

/** Follows the live regions of a document. With `fromStart`, what they hold already counts as announced. */
export function listen(fromStart: boolean): Listener {
  const REGIONS = '[role=alert], [role=status], [role=log], [aria-live=polite], [aria-live=assertive]';
  const [LOOK_MS, MAX_KEPT] = [50, 50];
  const world = globalThis as { stopListening?: () => void };
  const shown = new WeakMap<Element, Set<string>>();
  let heard: string[] = [];
  let wake = () => {};
  let timer: ReturnType<typeof setTimeout> | undefined;
  const look = () => {
    clearTimeout(timer);
    timer = undefined;
    const said = new Set<string>();
    for (const region of document.querySelectorAll<HTMLElement>(REGIONS)) {
      const text = region.checkVisibility?.({ visibilityProperty: true }) === false ? '' : region.innerText;
      const lines = (text ?? '').split('\n').flatMap((line) => line.trim() || []);
      const fresh = lines.filter((line) => !shown.get(region)?.has(line) && !said.has(line));
      shown.set(region, new Set(lines));
      for (const line of fresh) said.add(line);
      if (fresh.length) heard = [...heard, fresh.join('\n').slice(0, 1000)].slice(-MAX_KEPT);
    }
  };
  const tell = () => {
    look();
    if (heard.length) wake();
  };
  const observer = new MutationObserver(() => (timer ??= setTimeout(tell, LOOK_MS)));
  const attributeFilter = ['class', 'style', 'hidden', 'open', 'role'];
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter });
  world.stopListening?.();
  world.stopListening = () => observer.disconnect();
  look();
  if (!fromStart) heard = [];
  return {
    take: () => (look(), heard.splice(0)),
    async next() {
      if (!heard.length) await new Promise<void>((resolve) => (wake = resolve));
      return heard.splice(0);
    },
  };
}

/** Waits, for a short while at most, until nothing is on its way in that does not show at all yet. */
export async function untilFadedIn(): Promise<void> {
  const [MAX_MS, LOOK_MS] = [500, 15];
  const isComing = ({ playState, effect }: Animation) => {
    const target = effect instanceof KeyframeEffect && !effect.pseudoElement && effect.target;
    if (playState !== 'running' || !target || effect.getComputedTiming().endTime === Infinity) return false;
    const { opacity, position, visibility } = getComputedStyle(target);
    const { left, top, right, bottom, width, height } = target.getBoundingClientRect();
    const isOutside = right <= 0 || bottom <= 0 || left >= innerWidth || top >= innerHeight;
    const isUnseen = opacity === '0' || visibility === 'hidden' || !width || !height;
    return (isUnseen || (isOutside && position !== 'static')) && !!target.textContent?.trim();
  };
  const deadline = performance.now() + MAX_MS;
  while (document.getAnimations().some(isComing) && performance.now() < deadline)
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
}
