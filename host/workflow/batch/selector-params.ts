import type { Flow } from '../format/load.ts';
import { certainPhases, certainSteps, scopeOf, stepParts } from '../format/walk.ts';
import { bindSelector } from '../language/bound-selector.ts';
import { isOneToken, tokensIn } from '../language/template.ts';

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

/** The params that, for an empty cell, would leave a selector fitting any control. */
export function paramsInSelectors(flow: Flow): string[] {
  const needed = tellingParams(flow);
  return flow.workflow.params.flatMap(({ name, default: preset }) =>
    needed.has(name) && !preset?.trim() ? name : [],
  );
}

function tellingParams(flow: Flow): Set<string> {
  const paramsIn = (text: string) =>
    tokensIn(text).flatMap(({ source, name }) => (source === 'param' ? name : []));
  const own = certainSelectors(flow).flatMap((selector) =>
    paramsIn(selector).filter((param) => {
      try {
        return bindSelector(selector, ({ source, name }) => (source === 'param' && name === param ? '' : '1'))
          .emptyToken;
      } catch {
        // It is an index.
        return true;
      }
    }),
  );
  const passed = phasesOf(flow.workflow).flatMap(({ name, params = {} }) => {
    const subflow = flow.subflows.get(name);
    return [...(subflow ? tellingParams(subflow) : [])].flatMap((inner) =>
      isOneToken(params[inner] ?? '') ? paramsIn(params[inner] ?? '') : [],
    );
  });
  return new Set([...own, ...passed]);
}
