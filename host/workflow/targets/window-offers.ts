import { word } from '../../base/text.ts';
import type { RunFailure, WindowInfo } from '../../contract/index.ts';
import { likeness, quoteValue } from '../../selector/index.ts';
import { inQuotes, selectorInWords } from '../language/selector-words.ts';
import { holdsValue, literal } from '../language/template.ts';
import { writtenSteps } from '../language/written-selector.ts';
import type { BoundAnchor } from './anchors.ts';
import type { Surroundings } from './step-context.ts';

const MAX_OFFERS = 5;

/** `the window “Orders” of ledger` */
export function windowInWords({ selector, app }: BoundAnchor): string {
  return `${selectorInWords(selector ?? { steps: [] })}${app ? ` of ${word(app)}` : ''}`;
}

/** The application's windows that an anchor may have meant, where it asks for a fixed title that none has. */
export function windowOffers(
  anchor: BoundAnchor,
  windows: WindowInfo[],
  around: Surroundings,
): RunFailure['lost'] {
  const { name: scope, written: from = '*', app } = anchor;
  const wanted = writtenSteps(from)?.[0]?.predicates.find(({ attribute }) => attribute === 'name')?.values[0];
  if (wanted === undefined || holdsValue(from)) return undefined;
  const offers = windows
    .filter(({ title, process }) => process.app === app && title && !around.holdsSecret(title))
    .sort((a, b) => likeness(b.title, wanted) - likeness(a.title, wanted))
    .slice(0, MAX_OFFERS)
    .map(({ title }) => ({
      label: `the window ${inQuotes(title)}`,
      mend: { scope, ofAnchor: true, from, to: `[name=${quoteValue(literal(title))}]` },
    }));
  return offers.length ? { label: windowInWords(anchor), offers } : undefined;
}
