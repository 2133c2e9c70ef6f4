import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { isGrid } from './describe.ts';
import type { States } from '../objects/vocabulary.ts';

/** The first object below `root` that `wanted` accepts, level by level, without entering tables or closed parts. */
export async function search(
  root: Accessible,
  wanted: (node: Accessible, states: States) => boolean | Promise<boolean>,
): Promise<Accessible | undefined> {
  const seen = new Set([root.path]);
  const examine = async (node: Accessible) => {
    const states = await node.states();
    if (await wanted(node, states)) return { found: node, below: [] };
    if (node !== root && !states.has('showing')) return undefined;
    const stableFacts = await node.stableFacts(states);
    const closed =
      stableFacts.role === 'menu' &&
      node.app.toolkit === 'gtk3' &&
      stableFacts.actions.length &&
      !states.has('selected');
    return closed || isGrid(node, stableFacts)
      ? undefined
      : { found: undefined, below: await node.children() };
  };
  for (let level = [root]; level.length;) {
    const results = await Promise.all(level.map((node) => examine(node).catch(ifUnanswered)));
    const found = results.find((result) => result?.found)?.found;
    if (found) return found;
    level = results
      .flatMap((result) => result?.below ?? [])
      .filter(({ path }) => !seen.has(path) && seen.add(path));
  }
  return undefined;
}
