import {
  DeskhandError,
  flatten,
  pickByLabel,
  type ControlNode,
  type Role,
  type Route,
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
import { finishOpenEdit } from './text/leaving.ts';
import { fallsBackToPointer } from '../input/routes.ts';

export interface MenuRequest extends ActionRequest {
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
      orThrow(await step.until(request.readyTimeoutMs ?? READY_TIMEOUT_MS, blocked));
      const actor = new Actor(step, {
        action: `Choose the menu command ${step.record.target}`,
        menuPath: path,
      });
      if (request.route !== 'semantic') await finishOpenEdit(step, actor, { holder: step.window });
      let route: Route;
      try {
        route = await actor.menu(step.window, path);
      } catch (error) {
        if (request.route === 'semantic' || !fallsBackToPointer(step, error)) throw error;
        route = await actor.input(step.window, 'foreground', (sender) =>
          clickThrough(step, actor, sender, path),
        );
      }
      return { route, evidence: 'changes' };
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
