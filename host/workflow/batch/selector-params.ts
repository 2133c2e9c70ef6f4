import type { Flow } from '../format/load.ts';
import { certainPhases, certainSteps, scopeOf, stepParts } from '../format/walk.ts';
import { bindSelector } from '../language/bound-selector.ts';
import type { Declarations } from '../language/declarations.ts';
import { isOneToken, tokensIn, type Token } from '../language/template.ts';

/** The selectors of controls that every row comes to, those of the anchors that it uses among them. */
function certainSelectors({ workflow }: Flow): string[] {
  const anchored = (name?: string, depth = 0): string[] => {
    const anchor = name === undefined ? undefined : workflow.anchors[name];
    const isControl = anchor?.parent !== undefined && anchor.type !== 'Tab';
    return isControl && depth < 64 ? [anchor.selector ?? '*', ...anchored(anchor.parent, depth + 1)] : [];
  };
  return phasesOf(workflow)
    .flatMap(certainSteps)
    .flatMap((step) => stepParts(step, []))
    .filter(({ place, path }) => place === 'step' && !path.includes('conditions'))
    .flatMap(({ node }) => [...('selector' in node ? [node.selector] : []), ...anchored(scopeOf(node))]);
}

const phasesOf = (workflow: Flow['workflow']) => [
  ...certainPhases(workflow),
  ...certainPhases({ ...workflow, phases: workflow.verify }),
];

/** The params and values of a line that, for an empty cell, would leave a selector fitting any control. */
export function valuesInSelectors(flow: Flow): string[] {
  const { params, lines = [] }: Declarations = flow.workflow;
  return (['param', 'line'] as const).flatMap((source) => {
    const needed = telling(flow, source);
    return (source === 'param' ? params : lines).flatMap(({ name, default: preset }) =>
      needed.has(name) && !preset?.trim() ? name : [],
    );
  });
}

function telling(flow: Flow, wanted: Token['source']): Set<string> {
  const namesIn = (text: string) =>
    tokensIn(text).flatMap(({ source, name }) => (source === wanted ? name : []));
  const own = certainSelectors(flow).flatMap((selector) =>
    namesIn(selector).filter((empty) => {
      try {
        return bindSelector(selector, ({ source, name }) => (source === wanted && name === empty ? '' : '1'))
          .emptyToken;
      } catch {
        // It is an index.
        return true;
      }
    }),
  );
  const passed = phasesOf(flow.workflow).flatMap(({ name, params = {} }) => {
    const subflow = flow.subflows.get(name);
    return [...(subflow ? telling(subflow, 'param') : [])].flatMap((inner) =>
      isOneToken(params[inner] ?? '') ? namesIn(params[inner] ?? '') : [],
    );
  });
  return new Set([...own, ...passed]);
}
