import {
  contains,
  DeskhandError,
  flatten,
  type Control,
  type ControlNode,
  type InspectedControl,
  type Inspection,
  type InspectRequest,
  type Point,
} from '../contract/index.ts';
import {
  ancestorsOf,
  bestSelector,
  mapValues,
  nearestMatches,
  parentsIn,
  parseSelector,
  queryAll,
  type Selector,
} from '../selector/index.ts';
import { printableJson } from '../base/text.ts';
import { literal } from '../workflow/language/template.ts';

const MAX_SHOWN_MATCHES = 200;

const bare = ({ children: _children, ...control }: ControlNode): Control => control;

/** The smallest control at a point, in the topmost dialog or popup that is there. */
function nodeAt(root: ControlNode, point: Point): ControlNode | undefined {
  const isThere = ({ bounds, offscreen }: ControlNode) => !!bounds && !offscreen && contains(bounds, point);
  const top = flatten(root).findLast((node) => node.window !== undefined && isThere(node)) ?? root;
  const area = ({ bounds }: ControlNode) => (bounds?.width ?? 0) * (bounds?.height ?? 0);
  return flatten(top)
    .filter(isThere)
    .reverse()
    .sort((a, b) => area(a) - area(b))[0];
}

/** A tool searches the whole window, where a workflow would test only the window itself. */
function lineFor(root: ControlNode, selector: Selector): string {
  const needsReach = !selector.steps[0]?.combinator && !queryAll(root, selector, { leading: 'scope' }).length;
  const text = `${needsReach ? '>> ' : ''}${mapValues(selector, literal).text.trim()}`;
  return `selector: ${printableJson(text)}`;
}

function described(root: ControlNode, node: ControlNode): InspectedControl {
  const selector = bestSelector(root, node);
  const ancestors = ancestorsOf(node, parentsIn(root))
    .reverse()
    .map(({ id, role, name }) => ({ id, role, name }));
  return { control: bare(node), selector, inWorkflow: lineFor(root, parseSelector(selector)), ancestors };
}

/** Describes the control at a point or with an id, and lists a selector's matches, searching as the tools do. */
export function inspect(
  root: ControlNode,
  { point, controlId, selector: text }: Omit<InspectRequest, 'window'>,
): Inspection {
  const node = point ? nodeAt(root, point) : flatten(root).find(({ id }) => id === controlId);
  const picked = node && described(root, node);
  const nothing = { picked, matches: [], matchCount: 0, nearest: [] };
  if (!text?.trim()) return nothing;
  try {
    const selector = parseSelector(text);
    const matches = queryAll(root, selector, { leading: 'descendants' });
    const nearest = matches.length ? [] : nearestMatches(root, selector).map(bare);
    return {
      picked,
      matches: matches.slice(0, MAX_SHOWN_MATCHES).map(bare),
      matchCount: matches.length,
      inWorkflow: matches.length ? lineFor(root, selector) : undefined,
      nearest,
    };
  } catch (error) {
    return { ...nothing, problem: DeskhandError.from(error).message };
  }
}
