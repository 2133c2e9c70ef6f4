// What an action did outside its own window: in the owner of a dialog that it closed, and in a dialog with no owner.
import { ownerChain } from '../../../authority/grant.ts';
import { sameProcess, type ControlNode, type WindowInfo } from '../../../contract/index.ts';
import type { Step } from '../../pipeline/step.ts';
import { driverWithin } from '../../reading/reach.ts';
import { MAX_TREE_NODES } from '../../reading/window-reader.ts';
import { WindowTree } from '../../shown/window-tree.ts';

export interface OwnerBefore {
  window: WindowInfo;
  root: ControlNode;
}

/** The action's own reply is not held up for longer by another window. */
const ANSWER_MS = 4000;
const QUIET_MS = 60;
const MAX_QUIET_WAIT_MS = 500;
const MAX_OPENED = 2;

/** The window behind a dialog, as the session last knew it. It is read once for each dialog. */
export async function ownerBefore(step: Step): Promise<OwnerBefore | undefined> {
  const { lastTrees, treesBehind } = step.session.observations;
  const { handle, process } = step.window;
  const window = ownerChain(step.window, step.all).findLast((one) => sameProcess(one.process, process));
  if (!window || window.handle === handle) return undefined;
  const root = lastTrees.get(window.handle) ?? treesBehind.get(handle) ?? (await treeOf(step, window))?.root;
  if (root) treesBehind.set(handle, root);
  return root && { window, root };
}

export async function ownerAfter(step: Step, { window }: OwnerBefore): Promise<WindowTree | undefined> {
  await step.desktop.quiet(step.progress, window.process.pid, QUIET_MS, MAX_QUIET_WAIT_MS);
  const tree = await treeOf(step, window);
  const { lastTrees } = step.session.observations;
  if (tree && lastTrees.has(window.handle)) lastTrees.set(window.handle, tree.root);
  return tree;
}

export async function openedTrees(step: Step, opened: readonly WindowInfo[]): Promise<WindowTree[]> {
  const tops = opened.filter(
    ({ owner, splash }) => !splash && !opened.some(({ handle }) => handle === owner),
  );
  const trees = await Promise.all(tops.slice(0, MAX_OPENED).map((window) => treeOf(step, window)));
  return trees.filter((tree) => tree !== undefined);
}

/** Nothing, unless the session may see that window's controls and they come in time. */
async function treeOf(step: Step, { handle }: WindowInfo): Promise<WindowTree | undefined> {
  const { session, desktop, progress, charges } = step;
  const signal = AbortSignal.any([progress.signal, AbortSignal.timeout(ANSWER_MS)]);
  const visible = async () => {
    const all = await desktop.windows(signal);
    const window = all.find((other) => other.handle === handle);
    if (!window || !session.permissions.maySee(window, all) || session.access.pixelsOn({ window, all }))
      return undefined;
    session.permissions.requireAllowed({ window, all }, ['see'], charges);
    return { window, all };
  };
  try {
    const subject = await visible();
    if (!subject) return undefined;
    const driver = await driverWithin(session, subject, ['see'], signal);
    const tree = await driver.tree(subject.window, { view: 'control', maxNodes: MAX_TREE_NODES }, signal);
    // A dialog that opened during the walk must be known before it can be judged.
    const now = await visible();
    return (
      now && new WindowTree(tree, now.window, session.permissions.familyOf(now.window, now.all), now.all)
    );
  } catch {
    return void progress.check();
  }
}
