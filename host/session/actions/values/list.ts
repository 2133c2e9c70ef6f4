import { DeskhandError, hasCode, pickOption, withLabel, type Route } from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';
import type { Sender } from '../../input/foreground.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed, WindowTree } from '../../shown/window-tree.ts';
import { clickOn } from '../aim.ts';
import { byRoute, type Job } from '../by-route.ts';
import { readBackValue, untilQuiet, type Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { allRows } from './cell-address.ts';
import { itemsIn, scrollToOption } from './options.ts';

/** Leaves just these rows of a list, or this tab, selected. */
export async function selectInList(job: Job<Placed>, values: readonly string[]): Promise<Acted> {
  const { step, actor, target } = job;
  const { control } = target;
  const where = controlLabel(control);
  if (values.length !== 1 && control.multiple === false)
    throw new DeskhandError('invalid_request', `${where} takes one value.`, { hint: 'Give "value".' });
  const known = await knownRows(job);
  const names = [...new Set(values.map((value) => (known ? pickOption(known, value, where).name : value)))];

  async function semantic(): Promise<Route | undefined> {
    let route: Route | undefined;
    for (const [index, option] of names.entries()) {
      const action = { type: 'choose', option, adds: index > 0 } as const;
      route = await (index ? actor.perform(target, action) : actor.tryPerform(target, action));
      if (!route) break;
    }
    return route;
  }
  async function raw(sender: Sender): Promise<void> {
    const click = async (row: Placed, adds: boolean) => {
      await clickOn(step, actor, sender, row, { modifiers: adds ? ['ctrl'] : [] });
      await untilQuiet(step);
    };
    for (const [index, name] of names.entries()) {
      const row = await rowNamed(job, sender, name);
      names[index] = row.control.name;
      if (!index || !row.control.selected) await click(row, index > 0);
      // In some lists each click turns a row over, and leaves the others as they are.
      if (!index && row.control.selected && control.multiple && !(await reread(job, row)).selected)
        await click(row, true);
    }
    // In a list that takes one, a row that still seems selected is only told of late, and a click would choose it.
    if (control.multiple !== false)
      for (const row of await othersSelected(job, names)) await click(row, true);
  }
  return byRoute(job, 'set_value', {
    semantic,
    raw,
    movesFocus: true,
    verify: () => verifySelection(job, names),
  });
}

function reread({ step }: Job, { holder, control }: Placed) {
  return new WindowReader(step).read(holder, control.id);
}

function rowsIn(tree: WindowTree, { control }: Placed) {
  const node = tree.nodes().find(({ id }) => id === control.id);
  return node ? itemsIn(node) : [];
}

/** Nothing, where the list may have rows that are made only as they come into view. */
async function knownRows({ step, target }: Job<Placed>): Promise<{ name: string }[] | undefined> {
  if (target.control.grid)
    return (await allRows(step, target)).rows.flatMap((cells) =>
      [...new Set(cells)].map((name) => ({ name })),
    );
  const { root } = await new WindowReader(step).tree(
    { root: target.control.id, hidden: true },
    target.holder,
  );
  const rows = itemsIn(root);
  const [last, box] = [rows.at(-1)?.bounds, root.bounds];
  const endsInView = last && box && last.y + 2 * last.height < box.y + box.height;
  return endsInView || root.role === 'tab' ? rows : undefined;
}

async function findRow({ step, target }: Job<Placed>, name: string) {
  const reader = new WindowReader(step);
  const { root } = await reader.tree({ root: target.control.id }, target.holder);
  const [showing] = withLabel(itemsIn(root), name);
  if (showing) return showing;
  return reader.findItem(target, name).catch((error: unknown) => {
    if (!hasCode(error, 'unsupported_action')) throw error;
    return undefined;
  });
}

async function rowNamed(job: Job<Placed>, sender: Sender, name: string): Promise<Placed> {
  const { step, target } = job;
  const control = await findRow(job, name);
  if (control?.bounds || control?.cell) return { control, holder: target.holder };
  return scrollToOption(step, sender, (tree) => rowsIn(tree, target), name, controlLabel(target.control));
}

/** The selected rows in view that are not among `names`. A table's row counts once. */
async function othersSelected({ step, target }: Job<Placed>, names: readonly string[]): Promise<Placed[]> {
  const { root } = await new WindowReader(step).tree({ root: target.control.id }, target.holder);
  const rows = itemsIn(root).filter(({ selected }) => selected);
  const keyOf = ({ cell, id }: (typeof rows)[number]) => cell?.row ?? id;
  const taken = new Set(names.flatMap((name) => withLabel(rows, name)).map(keyOf));
  return rows
    .filter((row) => !taken.has(keyOf(row)) && taken.add(keyOf(row)))
    .map((control) => ({ control, holder: target.holder }));
}

function verifySelection(job: Job<Placed>, names: readonly string[]): Promise<Verdict> {
  return readBackValue(job.step, async () => {
    const rows = await Promise.all(names.map((name) => findRow(job, name)));
    const { selectedCount } = await reread(job, job.target);
    // A row that has scrolled away may be gone, and is then told of by the count alone.
    const held = names.filter(
      (_, index) => rows[index]?.selected ?? (!rows[index] && selectedCount === names.length),
    );
    const others = (await othersSelected(job, names)).map(({ control }) => control.name);
    const unseen = (selectedCount ?? 0) - held.length - others.length;
    if (held.length === names.length && !others.length && unseen <= 0) return undefined;
    return [...held, ...others, ...(unseen > 0 ? [`${unseen} more out of view`] : [])].join(', ');
  });
}
