import { create } from 'zustand';
import { persist } from 'zustand/middleware';

type Theme = 'system' | 'light' | 'dark';

export const useTheme = create(
  persist<{ theme: Theme }>(() => ({ theme: 'system' }), { name: 'deskhand.theme' }),
);

/** Applies the chosen theme, also when another of the console's windows changes it. */
export function followTheme(): void {
  const apply = () => (document.documentElement.dataset.theme = useTheme.getState().theme);
  apply();
  useTheme.subscribe(apply);
  addEventListener('storage', () => void useTheme.persist.rehydrate());
}
