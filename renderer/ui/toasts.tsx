import { X } from 'lucide-react';
import { create } from 'zustand';
import { IconButton } from './button.tsx';

export type Tone = 'neutral' | 'accent' | 'good' | 'warning' | 'danger';

const LIFE_MS = 3000;
const useToast = create<{ current?: { message: string; tone: Tone } }>(() => ({}));
export const dismissToast = () => useToast.setState({ current: undefined });
let timer: ReturnType<typeof setTimeout> | undefined;

/** A failure says nothing about another page, or once a later command has worked. */
export function clearFailure(): void {
  if (useToast.getState().current?.tone === 'danger') dismissToast();
}
addEventListener('hashchange', clearFailure);

/** Shows a short message in place of the last one. A failure stays until it is dismissed or cleared. */
export function toast(message: string, tone: Tone): void {
  clearTimeout(timer);
  useToast.setState({ current: { message, tone } });
  if (tone !== 'danger') timer = setTimeout(dismissToast, LIFE_MS);
}

export function Toasts() {
  const { current } = useToast();
  return (
    <div className="toasts" aria-live="polite">
      {current && (
        <div className={`notice tone-${current.tone}`}>
          <span className="grow">{current.message}</span>
          <IconButton icon={X} label="Dismiss" onClick={dismissToast} />
        </div>
      )}
    </div>
  );
}
