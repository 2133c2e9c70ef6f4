// The steps behind finding and waiting, for the tools and the bridges alike.
import { DeskhandError } from '../../contract/index.ts';
import { geometryOf } from '../../image/picture.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { pixelsOnlyError } from '../../session/pipeline/pixels-only.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Step } from '../../session/pipeline/step.ts';
import { observeAfresh } from '../../session/queries/snapshot.ts';
import { WindowReader } from '../../session/reading/window-reader.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import type { Binding } from './bindings.ts';
import {
  currentOf,
  keep,
  nodesOf,
  type KeptSnapshot,
  type Limits,
  type SnapshotNode,
} from './kept-snapshot.ts';

export const MAX_WAIT_MS = 30_000;
const WHOLE_TEXT = { start: 0, count: 1_000_000 };

interface Wait {
  condition: { kind: string; timeout_ms: number; interval_ms: number };
  limits: Limits;
  holds(nodes: SnapshotNode[], tree: WindowTree, reader: WindowReader): Promise<boolean>;
  /** If given, what was read last becomes the current snapshot. */
  renewed?(kept: KeptSnapshot): void;
}

function keepTree(step: Step, binding: Binding, tree: WindowTree, limits: Limits): KeptSnapshot {
  const observation = observeAfresh(step, step.family, geometryOf(step.window, step.family));
  return keep(step.session, binding, { tree, observation, pixelsOnly: false }, limits);
}

/** The current snapshot, or else a new one. */
export function snapshotToSearch(call: Call, binding: Binding, limits: Limits): Promise<KeptSnapshot> {
  return runStep(call, { verb: 'find', window: binding.window.handle }, async (step) => {
    if (step.pixels) throw pixelsOnlyError('searching controls');
    return (
      currentOf(step.session, binding) ?? keepTree(step, binding, await new WindowReader(step).tree(), limits)
    );
  });
}

export async function wholeValue({ control }: SnapshotNode, tree: WindowTree, reader: WindowReader) {
  if (!control.valueCut) return control.value;
  return (await reader.text({ control, holder: tree.holderOf(control) }, WHOLE_TEXT)).text;
}

/** Fails with `timeout`. */
export function waitInTree(
  call: Call,
  binding: Binding,
  { condition, limits, holds, renewed }: Wait,
): Promise<void> {
  const spec = { verb: 'wait_for', window: binding.window.handle, arguments: condition };
  return runStep(call, spec, async (step) => {
    if (step.pixels) throw pixelsOnlyError('waiting for controls');
    step.record.target = condition.kind;
    step.endTurn();
    const reader = new WindowReader(step);
    for (const deadline = performance.now() + condition.timeout_ms; ;) {
      const tree = await reader.tree();
      const met = await holds(nodesOf(step.session, tree, limits).nodes, tree, reader);
      const left = deadline - performance.now();
      if (met || left <= 0) {
        renewed?.(keepTree(step, binding, tree, limits));
        if (met) return;
        const message = `The condition ${condition.kind} did not hold within ${condition.timeout_ms} ms.`;
        throw new DeskhandError('timeout', message, { hint: tree.unavailable });
      }
      await step.progress.pause(Math.min(condition.interval_ms, left));
    }
  });
}
