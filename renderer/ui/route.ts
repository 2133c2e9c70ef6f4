import { useSyncExternalStore } from 'react';

function subscribe(onChange: () => void): () => void {
  addEventListener('hashchange', onChange);
  return () => removeEventListener('hashchange', onChange);
}

/** The address of a page, and of one item on it: `#/recordings?item=…`. */
export function addressOf(page: string, item?: string): string {
  return item === undefined ? `#/${page}` : `#/${page}?${new URLSearchParams({ item })}`;
}

export function navigate(page: string, item?: string): void {
  location.hash = addressOf(page, item);
}

export function useRoute(): { page: string; item?: string } {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [page = '', query] = hash.slice('#/'.length).split('?');
  return { page, item: new URLSearchParams(query).get('item') ?? undefined };
}
