import type { Offer, WindowInfo } from '../../contract/index.ts';
import { likeness, quoteValue } from '../../selector/index.ts';
import { inQuotes } from '../language/selector-words.ts';
import { holdsValue, literal } from '../language/template.ts';
import { writtenSteps } from '../language/written-selector.ts';
import type { BoundAnchor } from './anchors.ts';
import type { Surroundings } from './step-context.ts';

const MAX_OFFERS = 5;

/** The application's windows that an anchor may have meant, where it asks for a fixed title that none has. */
export function windowOffers(
  { name: scope, written: from = '*' }: BoundAnchor,
  windows: WindowInfo[],
  around: Surroundings,
): Offer[] {
  const wanted = writtenSteps(from)?.[0]?.predicates.find(({ attribute }) => attribute === 'name')?.values[0];
  if (wanted === undefined || holdsValue(from)) return [];
  return windows
    .filter(({ title, owner }) => title && owner === undefined && !around.holdsSecret(title))
    .sort((a, b) => likeness(b.title, wanted) - likeness(a.title, wanted))
    .slice(0, MAX_OFFERS)
    .map(({ title }) => ({
      label: `the window ${inQuotes(title)}`,
      mend: { scope, ofAnchor: true, from, to: `[name=${quoteValue(literal(title))}]` },
    }));
}
