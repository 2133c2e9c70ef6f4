import { flatten, type Control, type ControlNode } from '../../../contract/index.ts';
import { semanticClick } from '../../input/routes.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { clickOn, markIn } from '../aim.ts';
import { alreadySo, byRoute, type Job } from '../by-route.ts';
import { readBackValue } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { unfit } from './field.ts';

/** A box that has a third state may pass through it. */
const MAX_CLICKS = 2;
const SHOWS_MS = 1000;

const truths = new Map([
  ...['true', 'checked', 'on', 'yes', '1'].map((name) => [name, true] as const),
  ...['false', 'unchecked', 'off', 'no', '0'].map((name) => [name, false] as const),
]);

export function truthOf(value: string): boolean | undefined {
  return truths.get(value.trim().toLowerCase());
}

export async function setChecked(job: Job<Placed>, value: string): Promise<Acted> {
  const { step, actor, target } = job;
  const { control, holder } = target;
  const reader = new WindowReader(step);
  const wanted = truthOf(value);
  if (wanted === undefined) throw unfit(control, 'true or false', value);
  if ((control.checked ?? false) === wanted) return alreadySo(step, actor, holder);
  if (control.role === 'radio button' && !wanted)
    throw unfit(control, 'only true; choose another to clear it', value);
  const state = async () => (await reader.read(holder, control.id)).checked ?? false;
  /** Clicks again only where the first click is seen to have led to the third state. */
  async function repeat<T>(click: () => Promise<T>): Promise<T> {
    for (let clicks = 1, was = control.checked ?? false; ; clicks++) {
      const result = await click();
      let now = was;
      if (result !== undefined)
        await readBackValue(
          step,
          async () => ((now = await state()) === was ? '' : undefined),
          clicks < MAX_CLICKS ? SHOWS_MS : 0,
        );
      if (clicks === MAX_CLICKS || now === was || now === wanted) return result;
      was = now;
    }
  }
  // A row's own action selects it.
  const action =
    control.cell && !control.can.includes('toggle')
      ? undefined
      : (semanticClick(control) ?? { type: 'toggle' as const });
  const aimAt = control.cell && control.name ? markIn : undefined;
  return byRoute(job, 'set_value', {
    semantic: action && (() => repeat(() => actor.tryPerform(target, action))),
    raw: async (sender) =>
      void (await repeat(() => clickOn(step, actor, sender, target, { aimAt }).then(() => true))),
    movesFocus: control.role !== 'button' && control.role !== 'menu item',
    verify: () =>
      readBackValue(step, async () => ((await state()) === wanted ? undefined : String(await state())), 0),
  });
}

/** The one check box among the other cells of a row. */
export async function checkBoxOfRow(step: Step, { control, holder }: Placed): Promise<Control | undefined> {
  const reader = new WindowReader(step);
  const nodes = flatten(step.foundIn ?? (await reader.tree()).root);
  const holds = ({ children }: ControlNode) => children.some(({ id }) => id === control.id);
  const [longList, another] = nodes.filter(({ grid, omitted }) => grid && omitted);
  const around = nodes.find(holds) ?? (another ? undefined : longList);
  if (!around) return undefined;
  const { cell } = control;
  const columns = around.children
    .filter((one) => one.cell && one.checked !== undefined)
    .map((one) => one.cell?.column);
  const [column, other] = new Set(columns);
  if (cell && around.grid)
    return column === undefined || other !== undefined
      ? undefined
      : reader.cellAt({ control: around, holder }, { ...cell, column });
  const boxes =
    around.role === 'data item' ? flatten(around).filter(({ checked }) => checked !== undefined) : [];
  return boxes.length === 1 ? boxes[0] : undefined;
}
