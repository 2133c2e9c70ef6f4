// What a browser adds to a lesson: the page on which it begins, and the addresses that the person enters.
import { isBrowser, pageAddress, type Control } from '../../contract/index.ts';
import { chordLabel, type Chord } from '../../keys/chord.ts';
import { lineageOf } from '../hit.ts';
import type { Sight } from '../seeing/sight.ts';

const TO_ADDRESS_BAR = new Set(['ctrl+l', 'ctrl+t', 'alt+d', 'f6']);
const WEB = /^(https?|file):/i;

const showsPages = ({ top }: Sight) => isBrowser(top.process.app);

/** Of the page that shows, if it is one that a workflow can go to. */
export function addressIn(sight: Sight | undefined): string | undefined {
  const page =
    sight &&
    showsPages(sight) &&
    sight.tree.nodes().find((node) => node.role === 'document' && !node.offscreen);
  const address = page && (pageAddress(page) ?? page.value);
  return address && WEB.test(address) ? address : undefined;
}

export function isAddressBar(sight: Sight, field: Control): boolean {
  const lineage = showsPages(sight) && lineageOf(sight.tree.root, ({ id }) => id === field.id);
  return (
    !!lineage &&
    !!field.dropsTextWhenLeft &&
    !lineage.some(({ role }) => role === 'document' || role === 'dialog')
  );
}

export const goesToAddressBar = (sight: Sight, chord: Chord): boolean =>
  showsPages(sight) && TO_ADDRESS_BAR.has(chordLabel(chord));

/** What was entered is better than where it led, which may be a page for signing in. */
export function enteredAddress(entered: string, reached: string | undefined): string | undefined {
  if (WEB.test(entered)) return entered;
  const isHost = /^(localhost|[^\s/:]+\.[^\s/:]+)(:\d+)?(\/\S*)?$/.test(entered);
  return isHost ? `${reached?.startsWith('http:') ? 'http' : 'https'}://${entered}` : reached;
}
