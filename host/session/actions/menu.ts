import {
  DeskhandError,
  flatten,
  hasCode,
  pickByLabel,
  withLabel,
  type ControlNode,
  type Role,
} from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { tap } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Sender } from '../input/foreground.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { obstacleTo, READY_TIMEOUT_MS } from '../targets/targets.ts';
import { clickOn } from './aim.ts';
import { byRoute } from './by-route.ts';
import type { RouteRequest } from '../input/routes.ts';

export interface MenuRequest extends ActionRequest, RouteRequest {
  path: readonly string[];
}

const MENU_OPEN_TIMEOUT_MS = 1500;

export function menu(call: Call, request: MenuRequest): Promise<Outcome> {
  const { path } = request;
  return runAction(call, request, {
    verb: 'menu',
    anyOf: ['act'],
    async perform(step) {
      step.record.target = path.map((label) => quote(label, 80)).join(' > ');
      step.publish();
      const blocked = () => Promise.resolve(obstacleTo(step, { holder: step.window }));
      const readyMs = request.readyTimeoutMs ?? READY_TIMEOUT_MS;
      orThrow(await step.until(readyMs, blocked));
      const actor = new Actor(step, {
        action: `Choose the menu command ${step.record.target}`,
        menuPath: path,
      });
      const { root } = await new WindowReader(step).treeBeforeActing();
      const [opener] = withLabel(showing(root, 'menu item'), path[0] ?? '');
      const hasPointer = request.route !== 'semantic' && (step.may('input') || request.onlyFaithful);
      // Where no menu bar shows, the driver may still have one.
      const control = opener ?? { ...root, faithful: ['click' as const] };
      const runCommand = async () =>
        (await blocked()) ??
        actor.menu(step.window, path).catch((error: unknown) => {
          // An application may disable its commands for a moment, as while it saves.
          if (hasCode(error, 'target_unavailable') && step.inputSent === 'no') return error;
          if (!hasPointer || !hasCode(error, 'unsupported_action')) throw error;
          return undefined;
        });
      return byRoute({ step, actor, target: { holder: step.window, control }, request }, 'click', {
        semantic: async () => orThrow(await step.until(readyMs, runCommand)),
        raw: (sender) => clickThrough(step, actor, sender, path),
        verify: () => Promise.resolve({ evidence: 'changes' }),
      });
    },
  });
}

/** For menus that only the pointer can open: each click shows the items among which the next is found. */
async function clickThrough(
  step: Step,
  actor: Actor,
  sender: Sender,
  path: readonly string[],
): Promise<void> {
  const passed = new Set<string>();
  let opened = 0;
  try {
    for (const label of path) {
      const item = await step.until(MENU_OPEN_TIMEOUT_MS, async () => {
        const tree = await new WindowReader(step).tree();
        const offered = showing(tree.root, 'menu item').filter((node) => !passed.has(node.id));
        // With no menu bar, a path starts at the button that opens the menu.
        const items = offered.length || opened ? offered : showing(tree.root, 'button');
        const bar = offered.length ? 'the menu bar' : 'the buttons of this window, which shows no menu bar';
        const where = opened ? quote(path[opened - 1] ?? '') : bar;
        try {
          const control = pickByLabel(items, label, where);
          for (const node of items) passed.add(node.id);
          return { control, holder: tree.holderOf(control) };
        } catch (error) {
          return DeskhandError.from(error);
        }
      });
      const located = orThrow(item);
      orThrow(obstacleTo(step, located));
      await clickOn(step, actor, sender, located);
      opened++;
    }
  } catch (error) {
    const menuOpen = () => step.family.some((member) => member.grabsInput);
    for (; opened > 0 && !step.progress.signal.aborted && menuOpen(); opened--) {
      await sender.send(tap({ modifiers: [], key: 'escape' }));
      await step.refresh();
    }
    throw error;
  }
}

function showing(root: ControlNode, role: Role): ControlNode[] {
  return flatten(root).filter((node) => !node.offscreen && node.name && node.role === role);
}
