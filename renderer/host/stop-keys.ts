import type { ConsoleState } from '../../host/contract/index.ts';
import { run, useConnection } from './store.ts';

const RECENT_ACTION_MS = 10_000;

/** `label` is as the page shows it: `Ctrl+Alt+Shift+S`. Further modifiers do not matter. */
function isPressed(event: KeyboardEvent, label: string): boolean {
  const wanted = label.toLowerCase().split(/(?<=[^+])\+/);
  const named = event.key === ' ' ? 'space' : event.key.replace(/^(Arrow|Context)/, '');
  // With Alt or Shift, or in another layout, a key gives another character than the one on it.
  const byPlace = /^[a-z]$/i.test(event.key) ? [] : [event.code.replace(/^(Key|Digit)/, '')];
  const held = { ctrl: event.ctrlKey, alt: event.altKey, shift: event.shiftKey, super: event.metaKey };
  const key = wanted.pop();
  return (
    [named, ...byPlace].some((name) => name.toLowerCase() === key) &&
    wanted.every((modifier) => held[modifier as keyof typeof held])
  );
}

/** In a menu, the editor, or a desktop that was taken over, the key has a job of its own, unless an agent has just acted. */
function keyStops({ target }: KeyboardEvent, { sessions }: ConsoleState): boolean {
  const working = sessions.filter(({ status }) => status !== 'taken_over');
  const justActed = working.some(({ steps }) => {
    const last = steps.at(-1);
    return (
      last &&
      (last.durationMs === undefined || Date.now() - last.startedAt - last.durationMs < RECENT_ACTION_MS)
    );
  });
  const hasOwnJob = target instanceof Element && target.closest('[role=menu], .desktop-input, .editor-code');
  return justActed || (!hasOwnJob && working.some(({ grants }) => grants.length));
}

/** The host hears the keyboard of the desktop that it works. A browser's may be another, and a virtual desktop's is. */
export function listenForStopKeys(): void {
  const onKey = (event: KeyboardEvent) => {
    const { state } = useConnection.getState();
    if (!state || state.stop || (window.deskhand && !state.desktop.virtual)) return;
    const { key, chord } = state.stopKeys;
    const which = isPressed(event, chord)
      ? 'chord'
      : isPressed(event, key) && keyStops(event, state) && 'key';
    if (!which) return;
    event.preventDefault();
    event.stopPropagation();
    void run('stopByKey', { which });
  };
  addEventListener('keydown', onKey, { capture: true });
}
