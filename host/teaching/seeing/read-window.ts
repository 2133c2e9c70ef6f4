import type { Authority } from '../../authority/authority.ts';
import type { WindowDriver, WindowInfo } from '../../contract/index.ts';
import type { SharedDesktop } from '../../session/desktop/shared-desktop.ts';
import { MAX_TREE_NODES } from '../../session/reading/window-reader.ts';
import { WindowTree } from '../../session/shown/window-tree.ts';

/** A window's controls with those of its dialogs, less any that is protected, and the windows as they were after. */
export async function readWindow(
  { protection }: Authority,
  desktop: SharedDesktop,
  { driver, top }: { driver: WindowDriver; top: WindowInfo },
  signal: AbortSignal,
): Promise<{ tree: WindowTree; all: readonly WindowInfo[] }> {
  const tree = await driver.tree(top, { view: 'control', maxNodes: MAX_TREE_NODES }, signal);
  // A dialog that opened during the walk must be known before it can be judged.
  const all = await desktop.windows(signal);
  protection.requireWindow(top, all);
  return { tree: new WindowTree(tree, top, protection.familyOf(top, all), all), all };
}
