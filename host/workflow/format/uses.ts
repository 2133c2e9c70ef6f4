// What a phase reads, and which anchors it needs.
import type { PhaseOutline } from '../../contract/index.ts';
import { isLastingAnchor, LINES } from '../language/declarations.ts';
import { parseExpression, variablesIn } from '../language/expression-parser.ts';
import { tokensIn } from '../language/template.ts';
import { cellNamedBy, parseVariable } from '../language/variables.ts';
import type { Flow } from './load.ts';
import type { Phase } from './schema.ts';
import { phaseParts, scopeOf, textsIn, type Part } from './walk.ts';

export function outlineOf({ name, for_each: forEach, checkpoint }: Phase): PhaseOutline {
  return { name, forEach, checkpoint: checkpoint || undefined };
}

/** The params and the cells of a line that are named in these parts, or in the texts of `others`. */
export function valuesNamedIn(parts: readonly Part[], others?: unknown) {
  const nodes = parts.map(({ node }) => node);
  const tokens = textsIn([nodes, others]).flatMap(({ text }) => tokensIn(text));
  const variables = nodes.flatMap((node) =>
    node.type === 'Eval' || node.type === 'EvalCondition' ? variablesIn(parseExpression(node.expr)) : [],
  );
  const named = (wanted: string) => tokens.flatMap(({ source, name }) => (source === wanted ? name : []));
  const params = variables.map(parseVariable).flatMap(({ store, key }) => (store === 'param' ? key : []));
  return {
    params: new Set([...named('param'), ...params]),
    cells: new Set([...named('line'), ...variables.flatMap((name) => cellNamedBy(name) ?? [])]),
  };
}

export const cellsReadBy = (phase: Phase): Set<string> =>
  valuesNamedIn(phaseParts(phase, []), phase.params).cells;

/** Also by way of its anchors, and of defaults. */
export function paramsReadBy(flow: Flow, phase: Phase): Set<string> {
  const { anchors, params, lines } = flow.workflow;
  const cells = phase.for_each === LINES ? cellsReadBy(phase) : undefined;
  const read = valuesNamedIn(phaseParts(phase, []), [
    phase.params,
    phase.subflow,
    [...anchorsUsedBy(flow, phase)].map((name) => anchors[name]),
    lines.map((cell) => cells?.has(cell.name) && cell.default),
  ]).params;
  // A default names only params above it.
  for (const param of params.toReversed())
    if (read.has(param.name)) for (const name of valuesNamedIn([], param.default).params) read.add(name);
  return read;
}

/** With those that they lie in, and those that its subflow shares. */
export function anchorsUsedBy({ workflow: { anchors }, subflows }: Flow, phase: Phase): Set<string> {
  const shared = Object.keys(subflows.get(phase.name)?.workflow.anchors ?? {});
  const used = new Set([
    ...phase.mount,
    ...phaseParts(phase, []).flatMap(({ node }) => scopeOf(node) ?? []),
    ...shared.filter((name) => isLastingAnchor(anchors[name])),
  ]);
  for (const name of used) used.add(anchors[name]?.parent ?? name);
  return used;
}
