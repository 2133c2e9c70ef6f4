import { create } from 'zustand';

/** The address's fragment. A browser may drop some of many quick changes, so this, not `location`, is what pages follow. */
const useAddress = create(() => ({ hash: location.hash }));
addEventListener('hashchange', () => useAddress.setState({ hash: location.hash }));

function parse(hash: string): { page: string; params: URLSearchParams } {
  const [page = '', query] = hash.slice('#/'.length).split('?');
  return { page, params: new URLSearchParams(query) };
}

/** The address of a page, and of one item or some filters on it: `#/recordings?item=…`. */
export function addressOf(page: string, what?: string | Record<string, string>): string {
  const query = String(new URLSearchParams(typeof what === 'string' ? { item: what } : what));
  return query ? `#/${page}?${query}` : `#/${page}`;
}

export function navigate(page: string, item?: string): void {
  location.hash = addressOf(page, item);
}

export function useRoute(): { page: string; item?: string } {
  const page = useAddress(({ hash }) => parse(hash).page);
  return { page, item: useAddress(({ hash }) => parse(hash).params.get('item') ?? undefined) };
}

/** Changes the address in place, so that Back leaves the page and a reload keeps it. An empty value is left out. */
export function setParams(changes: Record<string, string>): void {
  const { page, params } = parse(useAddress.getState().hash);
  const kept = Object.entries({ ...Object.fromEntries(params), ...changes }).filter(([, value]) => value);
  const hash = addressOf(page, Object.fromEntries(kept));
  useAddress.setState({ hash });
  history.replaceState(null, '', hash);
}

/** Text that is kept in the address. */
export function useParam(name: string): [string, (value: string) => void] {
  const value = useAddress(({ hash }) => parse(hash).params.get(name) ?? '');
  return [value, (next) => setParams({ [name]: next })];
}

/** One of `choices`, kept in the address. Without it there, or with anything else, it is `usual`. */
export function useChoice<Value extends string>(
  name: string,
  choices: readonly { value: Value }[],
  usual: NoInfer<Value>,
): [Value, (value: Value) => void] {
  const [text, set] = useParam(name);
  return [
    choices.find(({ value }) => value === text)?.value ?? usual,
    (next) => set(next === usual ? '' : next),
  ];
}

const listAddresses = new Map<string, string>();
useAddress.subscribe(({ hash }, { hash: left }) => {
  for (const address of [left, hash]) {
    const { page, params } = parse(address);
    if (!params.has('item')) listAddresses.set(page, address);
  }
});

/** The way back from an item to its page's list, with the filters that it had. */
export function listAddressOf(page: string): string {
  return listAddresses.get(page) ?? addressOf(page);
}
