import { isPageControl, type ControlNode } from '../../native/port/index.ts';
import { parseSelector } from './parse.ts';
import { ancestorsOf, fitsStep, parentsIn, queryAll } from './query.ts';
import { quoteValue } from './selector.ts';

/** How many named siblings are tried as a landmark. */
const NEAREST_SIBLINGS = 3;

const byRole = (node: ControlNode) => `[role=${quoteValue(node.role)}]`;

/** An id that is made anew on each run. A page's libraries count theirs up, so there any number is suspect. */
function hasGeneratedId({ id, automationId = '' }: ControlNode): boolean {
  const generated = isPageControl(id)
    ? /\d|[:«]r[a-z]+[:»]|_r_[a-z]+_/i
    : /\d{6,}|[\da-f]{8}-[\da-f]{4}|^:r[\da-z]+:$|^[a-z]+-\d+(-|$)/i;
  return generated.test(automationId);
}

/** The steps that say what a control is rather than where, the most stable first. */
function identities(node: ControlNode): string[] {
  const id = node.automationId && !hasGeneratedId(node) && `[id=${quoteValue(node.automationId)}]`;
  const name = node.name && `[name=${quoteValue(node.name)}]`;
  const help = node.help && `[help=${quoteValue(node.help)}]`;
  return [id, name, id && name && id + name, help].flatMap((tests) => (tests ? byRole(node) + tests : []));
}

/**
 * The most stable selector that fits `node` alone, in tools and in workflows: by id or name; then inside a named
 * ancestor; then beside a named sibling; and by position only as a last resort.
 */
export function bestSelector(root: ControlNode, node: ControlNode): string {
  if (node === root) return '*:first';
  const parents = parentsIn(root);

  const fitsOnly = (text: string, wanted: ControlNode) => {
    const matches = queryAll(root, parseSelector(text), { leading: 'scope' });
    return matches.length === 1 && matches[0] === wanted;
  };

  function* described(target: ControlNode, steps: string[]): Generator<string> {
    const ancestors = ancestorsOf(target, parents).slice(0, -1);
    // The same button in another dialog is another thing, even while only one dialog is open.
    const dialog = ancestors.find((ancestor) => ancestor.role === 'dialog');
    const inside = (ancestor: ControlNode) =>
      identities(ancestor).flatMap((outer) => steps.map((step) => `>> ${outer} >> ${step}`));
    if (dialog) yield* inside(dialog);
    yield* steps.map((step) => `>> ${step}`);
    for (const ancestor of ancestors) yield* inside(ancestor);
  }

  const firstUnique = (candidates: Iterable<string>, target: ControlNode) => {
    for (const candidate of candidates) if (fitsOnly(candidate, target)) return candidate;
    return undefined;
  };
  const named = (target: ControlNode) => firstUnique(described(target, identities(target)), target);

  function* besideSibling(target: ControlNode, siblings: ControlNode[], step: string): Generator<string> {
    const distance = (sibling: ControlNode) =>
      Math.abs(siblings.indexOf(sibling) + 0.5 - siblings.indexOf(target));
    const landmarks = siblings.filter((sibling) => sibling !== target && identities(sibling).length);
    for (const sibling of landmarks.sort((a, b) => distance(a) - distance(b)).slice(0, NEAREST_SIBLINGS)) {
      const landmark = named(sibling);
      if (landmark) yield `${landmark}:parent > ${step}`;
    }
  }

  const best = (target: ControlNode): string => {
    const parent = parents.get(target) ?? root;
    const direct = named(target) ?? firstUnique(described(target, [byRole(target)]), target);
    if (direct) return direct;
    const kind = byRole(target) + (target.name ? `[name=${quoteValue(target.name)}]` : '');
    const alike = parent.children.filter((sibling) =>
      parseSelector(kind).steps.every((step) => fitsStep(step, sibling)),
    );
    const step = alike.length > 1 ? `${kind}:nth(${alike.indexOf(target)})` : kind;
    if (parent === root) return `> ${step}`;
    const parentByName = named(parent);
    if (parentByName) return `${parentByName} > ${step}`;
    return firstUnique(besideSibling(target, parent.children, step), target) ?? `${best(parent)} > ${step}`;
  };
  return best(node);
}
