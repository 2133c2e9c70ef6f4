import { centre, type Control, type ControlNode } from '../../contract/index.ts';
import type { Sender } from '../input/foreground.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';

const ROWS_A_NOTCH = 3;
const [MAX_NOTCHES, MAX_TURNS] = [100, 200];
const MOVES_MS = 500;
const LOOK_AGAIN_MS = 30;

const rowsInView = ({ children }: ControlNode) =>
  children.flatMap(({ cell, offscreen }) => (cell && !offscreen ? cell.row : []));

/** The table or list that has this cell, which may be out of view and so in no tree. */
export async function tableOf(step: Step, { control, holder }: Placed): Promise<ControlNode | undefined> {
  const reader = new WindowReader(step);
  for (const table of (await reader.tree()).nodes().filter(({ grid }) => grid)) {
    if (control.cell && (await reader.cellAt({ control: table, holder }, control.cell))?.id === control.id)
      return table;
  }
  return undefined;
}

/** Brings a row into view as a person would, in a table that accessibility cannot scroll. */
export async function wheelToRow(
  step: Step,
  sender: Sender,
  placed: Placed,
  table: ControlNode,
): Promise<void> {
  const { holder } = placed;
  const reader = new WindowReader(step);
  const row = placed.control.cell?.row ?? 0;
  const box = table.shown ?? table.bounds;
  const shownRows = async ({ id }: Control) => rowsInView((await reader.tree({ root: id }, holder)).root);
  let rows = rowsInView(table);
  for (let turns = 0; box && rows.length && turns < MAX_TURNS; turns++) {
    const [first, last] = [Math.min(...rows), Math.max(...rows)];
    // The last row in view may be all but hidden.
    if (row >= first && row < last) return;
    const away = row - (first + last) / 2;
    const dy =
      Math.sign(away) * Math.min(MAX_NOTCHES, Math.max(1, Math.round(Math.abs(away) / ROWS_A_NOTCH)));
    const aim = { point: centre(box), holder };
    await sender.reach(aim);
    await sender.send(
      [
        { type: 'move', to: aim.point },
        { type: 'wheel', dx: 0, dy },
      ],
      aim,
    );
    const deadline = performance.now() + MOVES_MS;
    while (Math.min(...(rows = await shownRows(table))) === first) {
      if (performance.now() > deadline) return;
      await sender.hold(LOOK_AGAIN_MS);
    }
  }
}
