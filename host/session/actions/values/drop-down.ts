import {
  beginsWithLabel,
  DeskhandError,
  flatten,
  pickOption,
  plainLabel,
  withLabel,
  type Control,
  type ControlNode,
} from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import type { Sender } from '../../input/foreground.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { obstacleTo } from '../../targets/targets.ts';
import { clickOn, markIn } from '../aim.ts';
import { byRoute, type Job } from '../by-route.ts';
import { readBackValue, type Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { closeOwnPopup, hasOpenPopup } from '../text/suggestions.ts';
import { setField } from './field.ts';
import { itemsIn, scrollToOption, type Showing } from './options.ts';

const LIST_OPENS_MS = 3000;
const MAX_ARROW_KEYS = 500;

/** Chooses an option. A drop-down that has a field takes any other value as text. */
export async function setDropDown(job: Job<Placed>, value: string): Promise<Acted> {
  const { step, actor, target } = job;
  const { control, holder } = target;
  if (control.can.includes('text')) return setField(job, value);
  const reader = new WindowReader(step);
  const { root } = await reader.tree({ root: control.id, hidden: true }, holder);
  const inner = flatten(root).find(
    ({ role, readOnly, offscreen }) => role === 'edit' && !readOnly && (!offscreen || control.offscreen),
  );
  const known = await knownOptions(job, root);
  if (inner && !withLabel(known ?? [], value).length)
    return setField({ ...job, target: { control: inner, holder } }, value);
  let name = known ? pickOption(known, value, controlLabel(control)).name : value;
  return byRoute(job, 'set_value', {
    semantic: () => actor.tryPerform(target, { type: 'choose', option: name }),
    raw: async (sender) => void (name = await chooseInPopup(job, sender, name, !!inner)),
    verify: () => verifyChoice(job, name, inner),
  });
}

/** Nothing, where the options exist only while the list is open. */
async function knownOptions(
  { step, target }: Job<Placed>,
  box: ControlNode,
): Promise<{ name: string }[] | undefined> {
  const list = flatten(box).find(({ grid }) => grid?.rows);
  if (list?.grid) {
    const { rows } = await new WindowReader(step).table(
      { ...target, control: list },
      { start: 0, count: list.grid.rows },
    );
    return rows.map(([name = '']) => ({ name }));
  }
  const items = itemsIn(box);
  const areAll =
    items.length > 1 &&
    items.every(({ offscreen }) => offscreen) &&
    !flatten(box).some(({ omitted }) => omitted);
  return areAll ? items : undefined;
}

/** Opens the list, unless it is open, and clicks the option. Gives the option's whole name. */
export async function chooseInPopup(
  job: Job<Placed>,
  sender: Sender,
  label: string,
  hasField: boolean,
): Promise<string> {
  const { step, actor, target } = job;
  const reader = new WindowReader(step);
  const { expanded } = await reader.read(target.holder, target.control.id);
  const before = expanded ? [] : (await reader.tree()).nodes();
  const wereShowing = new Set(before.filter(({ offscreen }) => !offscreen).map(({ id }) => id));
  const showing: Showing = (tree) => {
    const popup = tree
      .nodes()
      .findLast((node) => node.window !== undefined && tree.holderOf(node).grabsInput);
    const inPopup =
      popup &&
      (itemsIn(popup).length
        ? itemsIn(popup)
        : flatten(popup)
            .slice(1)
            .filter(({ name, children }) => name && !children.length));
    // A page draws its list itself, and Windows may hang the options under the box.
    return inPopup?.length
      ? inPopup
      : itemsIn(tree.root).filter(({ id, role }) => role === 'list item' && !wereShowing.has(id));
  };
  if (!expanded) {
    await closeOwnPopup(step, sender);
    const arrow = hasField
      ? (box: NonNullable<Control['bounds']>) =>
          markIn({ ...box, x: box.x + box.width - Math.min(box.height, 24) })
      : undefined;
    await clickOn(step, actor, sender, target, { aimAt: arrow });
  }
  const where = controlLabel(target.control);
  let isOpen = false;
  try {
    const closed = new DeskhandError('target_unavailable', `${where} showed no options.`, {
      hint: 'Click it, and look.',
    });
    const opens = async () =>
      showing(await reader.tree()).some(({ offscreen }) => !offscreen) ? undefined : closed;
    orThrow(await step.until(LIST_OPENS_MS, opens));
    isOpen = true;
    const option = await findOption(job, sender, showing, label);
    orThrow(obstacleTo(step, option));
    const { offscreen, bounds, shown = bounds, cell } = option.control;
    const takesClick = !!bounds && (!cell || (!offscreen && shown?.height === bounds.height));
    await (takesClick ? clickOn(step, actor, sender, option) : arrowTo(job, sender, option));
    return option.control.name;
  } catch (error) {
    if (step.progress.signal.aborted) throw error;
    if (hasOpenPopup(step)) await closeOwnPopup(step, sender);
    else if (isOpen) await sender.send(tap({ modifiers: [], key: 'escape' }));
    throw error;
  }
}

async function findOption(
  { step, target }: Job<Placed>,
  sender: Sender,
  showing: Showing,
  label: string,
): Promise<Placed> {
  const reader = new WindowReader(step);
  const where = controlLabel(target.control);
  const tree = await reader.tree();
  const [first] = showing(tree);
  const list = tree.nodes().find(({ grid, children }) => grid && children.some(({ id }) => id === first?.id));
  if (!list?.grid) return scrollToOption(step, sender, showing, label, where);
  const placed = { control: list, holder: tree.holderOf(list) };
  const { rows } = await reader.table(placed, { start: 0, count: list.grid.rows });
  const { name } = pickOption(
    rows.map((cells) => ({ name: cells.find(Boolean) ?? '' })),
    label,
    where,
  );
  const control = await reader.findItem(placed, name);
  return control ? { control, holder: placed.holder } : scrollToOption(step, sender, showing, name, where);
}

/** For a row that is out of view in an open list, which follows its highlight. */
async function arrowTo({ step }: Job, sender: Sender, { control, holder }: Placed): Promise<void> {
  const press = (key: string) => sender.send(tap({ modifiers: [], key }));
  await press('home');
  for (let row = 0; !(await new WindowReader(step).read(holder, control.id)).selected; row++) {
    if (row > (control.cell?.row ?? MAX_ARROW_KEYS))
      throw new DeskhandError('target_unavailable', `The arrow keys do not reach ${controlLabel(control)}.`);
    await press('down');
  }
  await press('enter');
}

async function verifyChoice(
  { step, target }: Job<Placed>,
  option: string,
  field?: Control,
): Promise<Verdict> {
  const { control, holder } = target;
  const reader = new WindowReader(step);
  let tells = true;
  const verdict = await readBackValue(step, async () => {
    const { value } = await reader.read(holder, (field ?? control).id);
    tells = value !== undefined;
    if (value === undefined) return undefined;
    // The driver may have taken the option by its beginning.
    const isOption =
      plainLabel(value) === plainLabel(option) || (value !== control.value && beginsWithLabel(value, option));
    return isOption ? undefined : value;
  });
  return tells ? verdict : { evidence: 'not read back', note: 'The choice could not be read back.' };
}
