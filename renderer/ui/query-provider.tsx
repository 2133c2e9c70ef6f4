import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import type { ReactNode } from 'react';

const client = new QueryClient({
  defaultOptions: {
    queries: {
      // The host is on this machine, and its refusals are final.
      networkMode: 'always',
      retry: false,
      refetchOnWindowFocus: false,
      // Pictures are large, and none may outlast the component that was allowed to show it.
      gcTime: 0,
    },
  },
});

/** Goes round every page that loads something. */
export function QueryProvider({ children }: { children: ReactNode }) {
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
