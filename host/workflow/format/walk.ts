import type { Action } from '../actions/index.ts';
import { LINES } from '../language/declarations.ts';
import type { Condition, SimpleCondition } from './conditions.ts';
import type { Handler, Phase, Step, Workflow } from './schema.ts';
import type { Path } from './source.ts';

/** An action or simple condition, and where it stands. */
export interface Part {
  node: Action | SimpleCondition;
  path: Path;
  /** `step` is a step's own action or expect; `aside` is its precondition or fallback. */
  place: 'step' | 'aside' | 'phase' | 'handler';
}

function conditionParts(condition: Condition | undefined, path: Path, place: Part['place']): Part[] {
  if (!condition) return [];
  if (condition.type === 'Not') return conditionParts(condition.condition, [...path, 'condition'], place);
  if (!('conditions' in condition)) return [{ node: condition, path, place }];
  return condition.conditions.flatMap((inner, index) =>
    conditionParts(inner, [...path, 'conditions', index], place),
  );
}

export function stepParts(step: Step, path: Path): Part[] {
  return [
    ...conditionParts(step.precondition, [...path, 'precondition'], 'aside'),
    { node: step.action, path: [...path, 'action'], place: 'step' },
    ...conditionParts(step.expect, [...path, 'expect'], 'step'),
    ...(step.fallback ? [{ node: step.fallback, path: [...path, 'fallback'], place: 'aside' } as const] : []),
  ];
}

export function handlerParts(handler: Handler, path: Path): Part[] {
  return [
    ...conditionParts(handler.trigger, [...path, 'trigger'], 'handler'),
    ...handler.actions.map(
      (node, index) => ({ node, path: [...path, 'actions', index], place: 'handler' }) as const,
    ),
  ];
}

export const phaseLists = ['phases', 'verify'] as const;

/** The phases of both lists, and where each stands. */
export function allPhases(workflow: Workflow): { phase: Phase; path: Path }[] {
  return phaseLists.flatMap((list) => workflow[list].map((phase, index) => ({ phase, path: [list, index] })));
}

export const isInPhase = ([list]: Path): boolean => list === 'phases' || list === 'verify';

export function workflowParts(workflow: Workflow): Part[] {
  const handlers = (['recovery_handlers', 'global_recovery_handlers'] as const).flatMap((section) =>
    Object.entries(workflow[section]).flatMap(([name, handler]) =>
      typeof handler === 'string' ? [] : handlerParts(handler, [section, name]),
    ),
  );
  return [...handlers, ...allPhases(workflow).flatMap(({ phase, path }) => phaseParts(phase, path))];
}

export function phaseParts(phase: Phase, path: Path): Part[] {
  return [
    ...conditionParts(phase.precondition, [...path, 'precondition'], 'phase'),
    ...conditionParts(phase.flow_control?.condition, [...path, 'flow_control', 'condition'], 'phase'),
    ...(phase.steps ?? []).flatMap((step, at) => stepParts(step, [...path, 'steps', at])),
  ];
}

/** The phase that a path leads into. */
export function phaseAt(workflow: Workflow, [list, index]: Path): Phase | undefined {
  return list === 'phases' || list === 'verify' ? workflow[list][Number(index)] : undefined;
}

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], root);

/** Every text below `value`, but for descriptions, examples and doubts, which are only read by people. */
export function textsIn(value: unknown, path: Path = []): { text: string; path: Path }[] {
  if (typeof value === 'string') return [{ text: value, path }];
  if (typeof value !== 'object' || !value) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const isProse =
      ['description', 'example', 'doubt'].includes(key) &&
      typeof inner === 'string' &&
      path.at(-1) !== 'params';
    return isProse ? [] : textsIn(inner, [...path, Array.isArray(value) ? Number(key) : key]);
  });
}

export function scopeOf(node: Part['node']): string | undefined {
  return 'scope' in node ? node.scope : 'anchor' in node ? node.anchor : undefined;
}

/** The locals and outputs that it sets. */
export function keysSetBy(node: Part['node']): string[] {
  if (node.type === 'Eval') return [node.key, node.output ?? node.key];
  const sets = node.type === 'Extract' || node.type === 'Exec' || node.type === 'BrowserEval';
  return sets && node.key !== undefined ? [node.key] : [];
}

/**
 * The phases that every pass enters, unless it fails first: no precondition guards them, no jump leads past, and they
 * go through no table, which may be empty.
 */
export function certainPhases({ phases }: Workflow): Phase[] {
  const places = new Map(phases.map(({ name }, index) => [name, index]));
  let jumpsTo = 0;
  return phases.filter(({ precondition, flow_control, for_each = LINES }, index) => {
    const isReached = index >= jumpsTo;
    if (flow_control) jumpsTo = Math.max(jumpsTo, places.get(flow_control.go_to) ?? 0);
    return isReached && !precondition && for_each === LINES;
  });
}

/** The steps that every visit to a phase must get through. */
export function certainSteps({ steps = [] }: Phase): Step[] {
  const last = steps.findIndex(({ on_success }) => on_success === 'return_phase');
  return steps
    .slice(0, last < 0 ? undefined : last + 1)
    .filter(({ precondition, fallback, on_failure }) => !precondition && !fallback && on_failure === 'abort');
}
