// Finding an option among rows that exist only while they show.
import {
  centre,
  DeskhandError,
  flatten,
  pickOption,
  withLabel,
  type ControlNode,
  type Role,
} from '../../../contract/index.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed, WindowTree } from '../../shown/window-tree.ts';
import { untilQuiet } from '../read-back.ts';

const itemRoles = new Set<Role>(['list item', 'menu item', 'data item', 'tree item', 'tab item']);
const NOTCHES = 3;
const SCROLLS_MS = 300;
const MAX_TURNS = 400;

/** The outermost named items below `node`. */
export function itemsIn(node: ControlNode): ControlNode[] {
  return node.children.flatMap((child) => {
    const name = itemRoles.has(child.role) && flatten(child).find((part) => part.name)?.name;
    return name ? [{ ...child, name }] : itemsIn(child);
  });
}

/** Gives the options that show, in a tree that has just been read. */
export type Showing = (tree: WindowTree) => ControlNode[];

/** In GTK 4.8 a row that has scrolled away keeps its last place, which is now another's. */
function longestColumn(options: ControlNode[]): ControlNode[] {
  let [longest, run]: [ControlNode[], ControlNode[]] = [[], []];
  for (const option of options) {
    const [above, { bounds }] = [run.at(-1)?.bounds, option];
    if (above && bounds && above.x === bounds.x && above.y >= bounds.y) run = [];
    run.push(option);
    if (run.length >= longest.length) longest = run;
  }
  return longest;
}

/** Turns the wheel over a list until the option shows. A beginning is taken only once all the others have been seen. */
export async function scrollToOption(
  step: Step,
  sender: Sender,
  showing: Showing,
  label: string,
  where: string,
): Promise<Placed> {
  const seen = new Map<string, { name: string }>();
  let tree: WindowTree;
  let options: ControlNode[] = [];
  let hasTurned = false;
  async function look(): Promise<string> {
    tree = await new WindowReader(step).tree();
    options = showing(tree).filter(({ offscreen }) => !offscreen);
    if (hasTurned) options = longestColumn(options);
    for (const { name } of options) seen.set(name, { name });
    return JSON.stringify(options.map(({ name, bounds }) => [name, bounds?.y]));
  }
  let view = await look();
  /** False once the list goes no further. */
  async function turn(dy: number): Promise<boolean> {
    const middle = options[options.length >> 1];
    if (!middle?.bounds) return false;
    const aim = { point: centre(middle.shown ?? middle.bounds), holder: tree.holderOf(middle) };
    const before = view;
    hasTurned = true;
    await sender.send(
      [
        { type: 'move', to: aim.point },
        { type: 'wheel', dx: 0, dy },
      ],
      aim,
    );
    const moving = new DeskhandError('completion_unknown', 'The list is scrolling.');
    await step.until(SCROLLS_MS, async () => {
      const last = view;
      await untilQuiet(step);
      view = await look();
      return view === before || view !== last ? moving : undefined;
    });
    return view !== before;
  }
  async function seek(name: string): Promise<Placed | undefined> {
    const isWhole = ({ shown, bounds }: ControlNode) => !shown || !bounds || 2 * shown.height > bounds.height;
    const found = () => withLabel(options.filter(isWhole), name).length > 0;
    // A notch moves a short list by less than its height.
    const notches = options.length > 3 * NOTCHES ? NOTCHES : 1;
    for (const dy of [notches, -notches])
      for (let turns = 0; turns < MAX_TURNS && !found() && (await turn(dy)); turns++);
    // A list does not tell of its padding, which may hide the row at its edge.
    const isAtEdge = (option?: ControlNode) =>
      !!option && (hasTurned || !!option.shown) && withLabel([option], name).length > 0;
    if (isAtEdge(options.at(-1))) await turn(1);
    else if (isAtEdge(options[0])) await turn(-1);
    const control = found() ? pickOption(options, name, where) : undefined;
    return control && { control, holder: tree.holderOf(control) };
  }
  const placed = (await seek(label)) ?? (await seek(pickOption([...seen.values()], label, where).name));
  if (placed) return placed;
  throw new DeskhandError('target_unavailable', `The option did not come into view in ${where}.`);
}
