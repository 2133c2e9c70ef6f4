// A drop-down that a page draws itself. Its options exist only while it is open, may be mere texts, and its choice may
// show beside its field and not in it.
import {
  beginsWithLabel,
  centre,
  contains,
  DeskhandError,
  flatten,
  hasCode,
  withLabel,
  type Control,
  type ControlNode,
} from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import type { Sender } from '../../input/foreground.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed, WindowTree } from '../../shown/window-tree.ts';
import { clickOn } from '../aim.ts';
import { byRoute, type Job } from '../by-route.ts';
import { readBackValue } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { leaveAndReturn } from '../text/leaving.ts';
import { severalEntries } from '../text/suggestions.ts';
import { focusTarget, typeKeys } from '../text/typing.ts';
import { itemsIn, scrollToOption, type Showing } from './options.ts';

const OPENS_MS = 3000;
/** A page may ask its server what to offer for a text. */
const OFFERS_MS = 1500;
const CLOSES_MS = 1000;
/** A list that shows fewer entries is taken to have no others. */
const FEWEST_IN_LONG_LIST = 4;
/** The tags of a drop-down that takes several may fill this many lines above its field. */
const TAG_LINES = 4;

/** One that takes several keeps what it had. */
export async function chooseInDrawnList(job: Job<Placed>, values: readonly string[]): Promise<Acted> {
  const { step, actor, target } = job;
  const { control, holder } = target;
  const tree = await new WindowReader(step).treeBeforeActing();
  // In a list that takes several, to click one again would take it out.
  const isHeld = (value: string) =>
    !control.expanded && !control.value && withLabel(textsBeside(tree, control, 0), value).length > 0;
  if (values.every(isHeld)) {
    await actor.commit(step.may('act') ? 'act' : 'input');
    return {
      route: await new WindowReader(step).route(holder),
      evidence: 'read back',
      note: 'It was so already.',
    };
  }
  const list = new DrawnList(job, tree);
  const chosen = values.filter(isHeld);
  return byRoute(job, 'set_value', {
    async raw(sender) {
      for (const value of new Set(values)) if (!isHeld(value)) chosen.push(await list.choose(sender, value));
    },
    verify: () => readBackValue(step, () => list.heldInsteadOf(chosen)),
  });
}

/** The texts in a field's box or before it, on its line or up to `linesAbove` higher. */
function textsBeside(tree: WindowTree, field: Control, linesAbove: number): ControlNode[] {
  const box = field.bounds;
  const nodes = tree.nodes();
  const place = nodes.findIndex(({ id }) => id === field.id);
  return nodes.slice(Math.max(0, place - 60), place + 4).filter(({ id, name, bounds, offscreen }) => {
    if (!box || !bounds || !name || offscreen || id === field.id || name === field.name) return false;
    const { y } = centre(bounds);
    return (
      y <= box.y + box.height &&
      y >= box.y - linesAbove * box.height &&
      (!!linesAbove || bounds.x < box.x + box.width)
    );
  });
}

const isWords = ({ role, name, children }: ControlNode) =>
  !!name && (role === 'text' || (role === 'group' && !children.length));

class DrawnList {
  readonly #job: Job<Placed>;
  readonly #reader: WindowReader;
  readonly #label: string;
  readonly #before: WindowTree;
  #closed: WindowTree;

  constructor(job: Job<Placed>, tree: WindowTree) {
    this.#job = job;
    this.#reader = new WindowReader(job.step);
    this.#label = controlLabel(job.target.control);
    this.#before = this.#closed = tree;
  }

  /** Gives the name of what was chosen. */
  async choose(sender: Sender, label: string): Promise<string> {
    const { step, actor, target } = this.#job;
    await this.#close(sender);
    if (step.inputSent !== 'no') await this.#lookWhileClosed();
    try {
      const option = target.control.takesSearch
        ? await this.#findByTyping(sender, label)
        : await this.#findByLooking(sender, label);
      if (option) await clickOn(step, actor, sender, option);
      await this.#close(sender, option ? CLOSES_MS / 4 : 0);
      return option?.control.name ?? label;
    } catch (error) {
      if (!step.progress.signal.aborted) await this.#close(sender);
      throw error;
    }
  }

  async heldInsteadOf(names: readonly string[]): Promise<string | undefined> {
    const now = await this.#read();
    const tree = await this.#reader.tree();
    const wasThere = ({ id, name }: Control) => this.#before.find(id)?.control.name === name;
    const beside = [
      ...textsBeside(tree, now, 0),
      ...textsBeside(tree, now, TAG_LINES).filter((one) => !wasThere(one)),
    ];
    const shown = now.value ? [now.value, ...now.value.split(', ')].map((name) => ({ name })) : beside;
    const holdsAll = names.every((name) =>
      name ? withLabel(shown, name).length > 0 : !now.value && !beside.length,
    );
    // While it is open, its text may be only a search.
    return holdsAll && !(await this.#isOpen())
      ? undefined
      : now.value || [...new Set(beside.map(({ name }) => name))].join(', ');
  }

  readonly #showing: Showing = (tree) => {
    const box = tree.find(this.#job.target.control.id)?.control.bounds ?? this.#job.target.control.bounds;
    const isNew = ({ id, offscreen, bounds }: Control) =>
      !offscreen && !!bounds && (this.#closed.find(id)?.control.offscreen ?? true);
    // Some keep a list of no size for screen readers, beside the one that shows.
    const unseen = tree
      .nodes()
      .filter(({ role, offscreen }) => offscreen && (role === 'list' || role === 'menu'));
    const standIns = new Set(unseen.flatMap(flatten).map(({ id }) => id));
    const isOption = (item: Control) => isNew(item) && !standIns.has(item.id);
    const items = itemsIn(tree.root).filter((item) => isOption(item) && /^(list|menu) item$/.test(item.role));
    if (items.length) return items;
    const isOutside = ({ bounds }: Control) =>
      !box || !bounds || centre(bounds).y < box.y || centre(bounds).y > box.y + box.height;
    return tree.nodes().filter((node) => isWords(node) && isOption(node) && isOutside(node));
  };

  /** A list fades for a while after it has closed, and what shows then would not count as an option. */
  async #lookWhileClosed(): Promise<void> {
    await this.#offered(CLOSES_MS, (options) => !options.length);
    this.#closed = await this.#reader.tree();
  }

  async #findByLooking(sender: Sender, label: string): Promise<Placed> {
    const { step, actor, target } = this.#job;
    await clickOn(step, actor, sender, target);
    const none = new DeskhandError('target_unavailable', `${this.#label} showed no options.`, {
      hint: 'Click it, and look.',
    });
    if (!(await this.#offered(OPENS_MS, (options) => options.length > 0)).length) throw none;
    return scrollToOption(step, sender, this.#showing, label, this.#label);
  }

  /** Nothing, if the field keeps the text as it was typed. A beginning counts only where it does not. */
  async #findByTyping(sender: Sender, label: string): Promise<Placed | undefined> {
    const { step, actor, target } = this.#job;
    const search = async (name: string) => {
      await focusTarget(step, actor, sender, target);
      await sender.send(tap({ modifiers: ['ctrl'], key: 'a' }));
      // In an empty field, this key would take the last tag out.
      if (!name && (await this.#read()).value) await sender.send(tap({ modifiers: [], key: 'backspace' }));
      await typeKeys(step, actor, sender, target.holder, name);
      return name ? this.#offered(OFFERS_MS, (options) => withLabel(options, name).length > 0) : [];
    };
    const offered = await search(label);
    const [exact, ...alike] = withLabel(offered, label);
    const whole = (option: ControlNode) =>
      flatten(option)
        .flatMap(({ name, children }) => (children.length ? [] : name))
        .join(' ');
    if (exact && alike.some((other) => whole(other) !== whole(exact)))
      throw severalEntries(label, [exact, ...alike].map(whole));
    if (exact) return { control: exact, holder: target.holder };
    // In a long list, many entries that only hold the text may come before the one that is it.
    const further =
      offered.length >= FEWEST_IN_LONG_LIST ? await this.#findFurtherDown(sender, label) : undefined;
    if (further && withLabel([further.control], label).length) return further;
    const begun = offered.length >= FEWEST_IN_LONG_LIST ? [further?.control ?? []].flat() : offered;
    let kept = true;
    await leaveAndReturn(step, actor, target, sender, async () => {
      const stays = new DeskhandError('completion_unknown', 'The field still has the text.');
      const isDropped = async () => (await this.#read()).value !== label || stays;
      kept = (await step.until(CLOSES_MS / 4, isDropped)) !== true;
    });
    const [only, other] = begun.filter(({ name }) => beginsWithLabel(name, label));
    const [control] = !kept && only && !other ? withLabel(await search(only.name), only.name) : [];
    return control && { control, holder: target.holder };
  }

  /** The entry with this label, or else the only one in the whole list that begins with it. */
  #findFurtherDown(sender: Sender, label: string): Promise<Placed | undefined> {
    return scrollToOption(this.#job.step, sender, this.#showing, label, this.#label).catch(
      (error: unknown) => {
        if (!hasCode(error, 'not_found', 'ambiguous')) throw error;
        return undefined;
      },
    );
  }

  /** The options, once they have come to rest as `fits` wants them, or else as they are at the end. */
  async #offered(timeoutMs: number, fits: (options: ControlNode[]) => boolean): Promise<ControlNode[]> {
    let options: ControlNode[] = [];
    const layout = () => JSON.stringify(options.map(({ name, bounds }) => [name, bounds]));
    const unsettled = new DeskhandError('completion_unknown', 'The list has not come to rest.');
    await this.#job.step.until(timeoutMs, async () => {
      const before = layout();
      options = this.#showing(await this.#reader.tree());
      return fits(options) && layout() === before ? undefined : unsettled;
    });
    return options;
  }

  /** Gives it `graceMs` to close by itself. */
  async #close(sender: Sender, graceMs = 0): Promise<void> {
    const { step } = this.#job;
    const open = new DeskhandError('target_covered', `The list of ${this.#label} stays open.`);
    const isOpen = async () => ((await this.#isOpen()) ? open : undefined);
    if (!(await step.until(graceMs, isOpen))) return;
    await sender.send(tap({ modifiers: [], key: 'escape' }));
    orThrow(await step.until(CLOSES_MS, isOpen));
  }

  /** Escape would close a dialog around one that only says that it is open. */
  async #isOpen(): Promise<boolean> {
    const { expanded } = await this.#read().catch(
      () => (this.#job.step.progress.check(), { expanded: false }),
    );
    return (
      !!expanded && (this.#job.target.control.expanded || this.#showing(await this.#reader.tree()).length > 0)
    );
  }

  /** A page that hides the rest of itself while the list is open may get new controls when it closes. */
  async #read(): Promise<Control> {
    const { holder, control } = this.#job.target;
    return this.#reader.read(holder, control.id).catch(async (error: unknown) => {
      const place = control.bounds && centre(control.bounds);
      const isThere = ({ drawsOwnList, bounds }: Control) =>
        drawsOwnList && place && bounds && contains(bounds, place);
      const again = hasCode(error, 'stale_observation') && (await this.#reader.tree()).nodes().find(isThere);
      return again || Promise.reject(error);
    });
  }
}
