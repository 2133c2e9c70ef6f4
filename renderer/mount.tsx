import './host/no-eval.ts';
import './styles/index.css';
import { StrictMode, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { Connected } from './host/connected.tsx';
import { listenForStopKeys } from './host/stop-keys.ts';
import { followTheme } from './ui/theme.ts';
import { Toasts } from './ui/toasts.tsx';
import { QueryProvider } from './ui/query-provider.tsx';

export function mount(page: ReactNode): void {
  const root = document.getElementById('root');
  if (!root) throw new Error('The page has no #root.');
  followTheme();
  listenForStopKeys();
  createRoot(root).render(
    <StrictMode>
      <QueryProvider>
        <Connected>{page}</Connected>
      </QueryProvider>
      <Toasts />
    </StrictMode>,
  );
}
