import { controlLabel } from '../../base/text.ts';
import {
  contains,
  DeskhandError,
  flatten,
  isOnScreen,
  plainLabel,
  type Control,
  type ControlNode,
  type InputEvent,
  type Point,
} from '../../contract/index.ts';
import { isModifier } from '../../keys/chord.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Plan } from '../targets/plan.ts';
import type { Sender } from './foreground.ts';

/** What toolkits call the command, in the languages that desktops most often have. */
// prettier-ignore
const pasteWords = [
  'paste', 'einfügen', 'coller', 'pegar', 'incolla', 'colar', 'plakken', 'enganxa', 'klistra in', 'lim inn', 'sæt ind',
  'liitä', 'wklej', 'vložit', 'prilepiť', 'beillesztés', 'lipește', 'yapıştır', 'επικόλληση', 'вставить', 'вставити',
  'הדבק', 'لصق', 'tempel', 'dán', '粘贴', '貼上', '貼り付け', '붙여넣기',
];
const pasteLabel = new RegExp(`^(${pasteWords.join('|')})(?![\\p{L}\\p{N}])`, 'u');
const commandRoles = new Set(['menu', 'menu item', 'button', 'split button']);
const keysThatOnlyMove = new Set([
  'up',
  'down',
  'left',
  'right',
  'home',
  'end',
  'pageup',
  'pagedown',
  'tab',
  'escape',
]);

function isPasteCommand({ role, name, children }: Pick<Control, 'name'> & Partial<ControlNode>): boolean {
  const label = plainLabel(name);
  // In several languages the Insert menu has the same word.
  if ((role === 'menu' || children?.length) && !label.startsWith('paste')) return false;
  return commandRoles.has(role ?? '') && pasteLabel.test(label);
}

/** Whether the step, as it is planned, pastes what is on the clipboard. */
export function plansToPaste({ located, menuPath = [], keys, through = [] }: Plan): boolean {
  const commands = menuPath.map((name, depth) => ({
    name,
    role: depth < menuPath.length - 1 ? ('menu' as const) : ('menu item' as const),
  }));
  const controls = [keys ? undefined : located, through.at(-1)].flatMap((place) => place?.control ?? []);
  return (
    [...commands, ...controls].some(isPasteCommand) ||
    !!keys?.some((label) => /^(ctrl\+(.+\+)?v|shift\+insert)$/.test(label))
  );
}

/** For a key that would work the control which has the focus. */
export function requireNoPasteBy(step: Step, focused: Pick<Control, 'name'> & Partial<Control>): void {
  if (focused.role !== 'menu item' && isPasteCommand(focused) && !step.may('clipboard'))
    throw wouldPaste(controlLabel({ role: 'button', ...focused }));
}

/** Looks at each chunk of one step's raw input for a way in which it could choose Paste. */
export class PasteGuard {
  readonly #step: Step;
  readonly #plan: Plan;
  #pointer?: Point;
  #mayHaveOpenedMenu = false;

  constructor(step: Step, plan: Plan) {
    this.#step = step;
    this.#plan = plan;
  }

  /** The same sender, which needs `clipboard` for a chunk that may paste. */
  around(sender: Sender): Sender {
    return {
      send: (events, aim) => this.#check(events).then(() => sender.send(events, aim)),
      reach: (aim) => sender.reach(aim),
      dwell: (aim) => sender.dwell(aim),
      hold: (ms) => sender.hold(ms),
    };
  }

  async #check(events: readonly InputEvent[]): Promise<void> {
    const step = this.#step;
    const clicks: Point[] = [];
    const keys: string[] = [];
    for (const event of events) {
      if (event.type === 'move') this.#pointer = event.to;
      if (event.type === 'text') keys.push(...event.text);
      if (event.type === 'key' && event.down && !isModifier(event.key) && !keysThatOnlyMove.has(event.key))
        keys.push(event.key);
      if (event.type !== 'button') continue;
      if (this.#pointer) clicks.push(this.#pointer);
      // On X11 the middle button pastes the selection into text.
      if (event.button === 'middle' && this.#plan.located?.control?.can.includes('text'))
        await step.need('clipboard');
    }
    const hasMenu = () => step.family.some((member) => member.grabsInput && isOnScreen(member));
    const isOutOfDate = this.#mayHaveOpenedMenu;
    const mayChooseAny = keys.length > 0 || clicks.length > 0;
    if (mayChooseAny && isOutOfDate) await step.refresh();
    this.#mayHaveOpenedMenu =
      (isOutOfDate && !mayChooseAny) ||
      hasMenu() ||
      events.some(({ type }) => type === 'key' || type === 'button');
    if (!mayChooseAny || !hasMenu()) return;
    const tree = await new WindowReader(step).tree();
    const items = tree.nodes().filter(({ role, offscreen }) => role === 'menu item' && !offscreen);
    const pasting = tree
      .nodes()
      .filter((node) => node.enabled && !node.offscreen && isPasteCommand(node))
      .flatMap(flatten);
    const isAtHand = (item: Control) => item.selected || item.focused;
    const otherAtHand = items.some(
      (item) => isAtHand(item) && !pasting.includes(item) && !item.children.length,
    );
    const chosen = pasting.find(
      (item) =>
        clicks.some((point) => item.bounds && !item.offscreen && contains(item.bounds, point)) ||
        (item.role === 'menu item' &&
          keys.some((key) => mayChoose(key, item, isAtHand(item) || !otherAtHand))),
    );
    if (!chosen) return;
    if (!step.may('clipboard')) throw wouldPaste(step.may('see') ? controlLabel(chosen) : 'Paste');
    await step.need('clipboard');
  }
}

/** No toolkit tells us an item's mnemonic, but it is a letter of the label. */
function mayChoose(key: string, item: Control, mayBeAtHand: boolean): boolean {
  if (['enter', 'space', '\n', ' '].includes(key)) return mayBeAtHand;
  return [...key].length === 1 && plainLabel(item.name).includes(key.toLowerCase());
}

function wouldPaste(what: string): DeskhandError {
  return new DeskhandError('permission_denied', `This could choose ${what}, which needs "clipboard".`, {
    hint: 'To choose something else, click it. To paste, ask for "clipboard" with request_access.',
    facts: { nextTool: 'request_access' },
  });
}
