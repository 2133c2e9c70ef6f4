import { hasCode, type Control, type ControlNode, type WindowHandle } from '../../contract/index.ts';
import { ancestorsOf, parentsIn, queryAll } from '../../selector/index.ts';
import type { SharedDesktop } from '../../session/desktop/shared-desktop.ts';
import { WindowReader } from '../../session/reading/window-reader.ts';
import type { Step } from '../../session/pipeline/step.ts';
import type { Recalled } from '../../session/targets/targets.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import type { Anchors } from './anchors.ts';
import type { Match, Query } from './find.ts';

/** Applications do not announce every change. */
const TRUSTED_MS = 2000;

const identityOf = ({ role, nativeRole, name, automationId, help, offscreen }: Control) =>
  JSON.stringify([role, nativeRole, name, automationId, help, offscreen]);

/**
 * Where each window's controls were when its tree was last read. Until something comes or goes, a step finds its
 * control there and reads only that control, in place of the whole tree. No state is ever taken from here.
 */
export class Layouts {
  readonly close: () => void;
  readonly #known = new Map<WindowHandle, { tree?: WindowTree; changes: number; at: number }>();
  readonly #pids = new Set<number>();
  #changes = 0;

  constructor(desktop: SharedDesktop) {
    this.close = desktop.events.subscribe((event) => {
      const reshapes =
        event.type === 'controls'
          ? event.change === 'structure' && this.#pids.has(event.pid)
          : event.type !== 'person';
      if (reshapes) this.#changes++;
    });
  }

  /** The query's one match as it is now, without its children. After a miss, read the tree and `remember` it. */
  async recall(
    step: Step,
    anchors: Anchors,
    query: Query,
  ): Promise<(Recalled & { placed: Match }) | undefined> {
    const { handle, process } = step.window;
    const { tree, changes, at = 0 } = this.#known.get(handle) ?? {};
    const match =
      tree && changes === this.#changes && performance.now() - at < TRUSTED_MS
        ? await confirm(step, tree, anchors, query)
        : undefined;
    this.#pids.add(process.pid);
    if (!match) this.#known.set(handle, { changes: this.#changes, at: performance.now() });
    return match && tree && { placed: match, foundIn: tree.root };
  }

  remember(window: WindowHandle, tree: WindowTree): void {
    const known = this.#known.get(window);
    if (known) known.tree ??= tree;
  }
}

async function confirm(
  step: Step,
  tree: WindowTree,
  anchors: Anchors,
  { anchor, selector }: Query,
): Promise<Match | undefined> {
  // Its rivals may not be showing.
  if (selector.mustBeOne) return undefined;
  // A match by position or by a neighbour depends on controls that would not be read.
  if (selector.steps.some(({ nth, climb }) => nth !== undefined || climb)) return undefined;
  const scope = anchor.type === 'Tab' ? undefined : anchors.cachedIn(anchor, tree);
  const [node, ...others] = scope ? queryAll(scope, selector, { leading: 'scope' }) : [];
  const holder = node && step.family.find(({ handle }) => handle === tree.holderOf(node).handle);
  if (!scope || !node || !holder || others.length || node.cell || node.window !== undefined) return undefined;
  const above = selector.steps.length > 1 ? ancestorsOf(node, parentsIn(scope)) : [];
  const reader = new WindowReader(step);
  const isUnchanged = (was: ControlNode, now?: Control) =>
    !!now && !now.hidden && identityOf(was) === identityOf(now);
  try {
    const [now, ...aboveNow] = await Promise.all(
      [node, ...above].map((each) => reader.read(tree.holderOf(each), each.id)),
    );
    const holds = isUnchanged(node, now) && above.every((was, index) => isUnchanged(was, aboveNow[index]));
    return holds && now ? { control: { ...now, children: [] }, holder } : undefined;
  } catch (error) {
    if (hasCode(error, 'stale_observation', 'missing_window')) return undefined;
    throw error;
  }
}
