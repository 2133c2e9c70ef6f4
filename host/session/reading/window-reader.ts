import {
  browserFamily,
  DeskhandError,
  type Control,
  type ControlId,
  type Frame,
  type Point,
  type Span,
  type TablePage,
  type TabInfo,
  type Tabs,
  type TextPage,
  type Tree,
  type TreeOptions,
  type WindowDriver,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { controlLabel, windowLabel, word } from '../../base/text.ts';
import { driverWithin } from './reach.ts';
import {
  captureFamily,
  encodePicture,
  type PictureOptions,
  type WindowPicture,
} from '../../image/picture.ts';
import { NO_CONTROLS, pixelsOnlyError } from '../pipeline/pixels-only.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowTree, withoutSecret, type Placed } from '../shown/window-tree.ts';

/** An application that takes this long over one question has hung. */
export const ANSWER_TIMEOUT_MS = 10_000;
/** For the tree of one that has shown that it is only slow. */
const SLOW_TIMEOUT_MS = 25_000;
/** Time for a driver to hand over the part that it has. */
const LAST_WORD_MS = 2000;
export const MAX_TREE_NODES = 20_000;

/** Runs one driver call on `window`, and gives up on an application that does not answer. */
export function askDriver<T>(
  { session, all, reliedOn, progress }: Step,
  window: WindowInfo,
  ask: (driver: WindowDriver, signal: AbortSignal) => Promise<T>,
  timeoutMs = ANSWER_TIMEOUT_MS,
): Promise<T> {
  const onTimeout = () =>
    new DeskhandError('timeout', `${word(window.process.app)} did not answer within ${timeoutMs / 1000} s.`, {
      hint: 'It is busy or has hung. Wait, then look again.',
    });
  return progress.limited(timeoutMs, onTimeout, async (signal) =>
    ask(await driverWithin(session, { window, all }, reliedOn, signal), signal),
  );
}

/** The tree that each step read last, and how often the step had waited by then. */
const lastRead = new WeakMap<Step, { tree: WindowTree; waits: number }>();

/** All that a step can read of its window. */
export class WindowReader {
  readonly #step: Step;

  constructor(step: Step) {
    this.#step = step;
  }

  /** Only a caller that says so when it is given a part may ask for `partIfSlow`. */
  async tree(
    { partIfSlow, ...options }: Partial<TreeOptions> & { partIfSlow?: boolean } = {},
    top = this.#step.window,
  ): Promise<WindowTree> {
    const step = this.#step;
    const read = (timeoutMs: number) => {
      const all = {
        view: 'control' as const,
        maxNodes: MAX_TREE_NODES,
        patienceMs: timeoutMs - LAST_WORD_MS,
      };
      return askDriver(
        step,
        top,
        (driver, signal) => driver.tree(top, { ...all, ...options }, signal),
        timeoutMs,
      );
    };
    // A page is read whole, however long it is.
    const timeoutMs = (browserFamily(top.process.app) ? 3 : 1) * ANSWER_TIMEOUT_MS;
    let tree = step.pixels ? bareTree(top) : await read(timeoutMs);
    if (tree.slow && !partIfSlow) tree = await read(SLOW_TIMEOUT_MS);
    if (tree.slow && !partIfSlow) {
      throw new DeskhandError('timeout', `${word(top.process.app)} answers too slowly to be read whole.`, {
        hint: 'Wait, then try again. A snapshot gives the part that it tells in time.',
      });
    }
    // A dialog that opened during the walk must be known before it can be judged.
    await step.refresh();
    if (tree.announced && step.may('see')) {
      const { announcements, lastTrees } = step.session.observations;
      announcements.note(top.handle, tree.announced, step.record.grant?.grantedAt, lastTrees.get(top.handle));
    }
    return new WindowTree(tree, top, step.family, step.all);
  }

  /** The window as the step finds it. It is read once, and again only after the step has waited or sent something. */
  async treeBeforeActing(): Promise<WindowTree> {
    const step = this.#step;
    const last = lastRead.get(step);
    if (last?.waits === step.waits && step.inputSent === 'no') return last.tree;
    const tree = await this.tree();
    lastRead.set(step, { tree, waits: step.waits });
    return tree;
  }

  /** The window alone, for which its application is asked nothing. */
  bareTree(): WindowTree {
    const { window, family, all } = this.#step;
    return new WindowTree({ root: bareTree(window).root, truncated: false }, window, family, all);
  }

  async read(holder: WindowInfo, id: ControlId): Promise<Control> {
    if (this.#step.pixels) throw pixelsOnlyError('controls');
    return withoutSecret(
      await askDriver(this.#step, holder, (driver, signal) => driver.read(holder, id, signal)),
    );
  }

  async focused(holder: WindowInfo): Promise<Control | undefined> {
    const control = await askDriver(this.#step, holder, (driver, signal) => driver.focused(holder, signal));
    // Even by pixels, no key may reach a password field. Nothing else is learnt.
    if (this.#step.pixels)
      return control?.password
        ? { ...bareTree(holder).root, role: 'edit', name: '', password: true }
        : undefined;
    return control && withoutSecret(control);
  }

  async controlAt(holder: WindowInfo, point: Point): Promise<Control | undefined> {
    if (this.#step.pixels) return undefined;
    const control = await askDriver(this.#step, holder, (driver, signal) =>
      driver.controlAt(holder, point, signal),
    );
    return control && withoutSecret(control);
  }

  async text({ holder, control }: Placed, span: Span): Promise<TextPage> {
    requireNoPassword(control);
    if (this.#step.pixels) throw pixelsOnlyError('controls');
    return askDriver(this.#step, holder, (driver, signal) => driver.text(holder, control.id, span, signal));
  }

  table({ holder, control }: Placed, rows: Span): Promise<TablePage> {
    return askDriver(this.#step, holder, (driver, signal) => driver.table(holder, control.id, rows, signal));
  }

  findItem({ holder, control }: Placed, name: string): Promise<Control | undefined> {
    const find = (driver: WindowDriver, signal: AbortSignal) =>
      driver.findItem(holder, control.id, name, signal);
    return askDriver(this.#step, holder, find, 3 * ANSWER_TIMEOUT_MS);
  }

  cellAt({ holder, control }: Placed, place: NonNullable<Control['cell']>): Promise<Control | undefined> {
    return askDriver(this.#step, holder, async (driver, signal) =>
      driver.cellAt?.(holder, control.id, place, signal),
    );
  }

  /** Of the window with its dialogs and popups, or of one `member` of them alone. */
  async picture(options: PictureOptions = {}, member?: WindowInfo): Promise<WindowPicture> {
    const { window, pixels } = this.#step;
    const time = new Date();
    const frame = await (member ? this.#capture(member) : this.frame());
    return encodePicture(
      frame,
      member ?? window,
      time,
      pixels ? { ...options, maxWidth: Infinity } : options,
    );
  }

  /** The window's pixels, with its dialogs and popups. */
  frame(): Promise<Frame> {
    return captureFamily(this.#step.window, this.#step.family, (member) => this.#capture(member));
  }

  #capture(member: WindowInfo): Promise<Frame> {
    return askDriver(this.#step, member, (driver, signal) => driver.capture(member, signal));
  }

  tabs(): Promise<TabInfo[]> {
    return this.inBrowser((tabs, signal) => tabs.list(signal));
  }

  async inBrowser<T>(ask: (tabs: Omit<Tabs, 'actions'>, signal: AbortSignal) => Promise<T>): Promise<T> {
    const step = this.#step;
    if (step.pixels) throw pixelsOnlyError('tabs');
    return askDriver(step, step.window, (driver, signal) => ask(tabsOf(driver, step.window), signal));
  }

  route(holder: WindowInfo): Promise<WindowDriver['route']> {
    return askDriver(this.#step, holder, (driver) => Promise.resolve(driver.route));
  }
}

export function tabsOf({ tabs }: WindowDriver, window: WindowInfo): Tabs {
  if (tabs) return tabs;
  throw new DeskhandError(
    'unsupported_action',
    `${windowLabel(window)} shows no page that can be reached by the DevTools protocol.`,
    {
      hint: 'Start the browser with launch, or have the user start it with --remote-debugging-port=0 and a --user-data-dir.',
    },
  );
}

function bareTree({ handle, title: name, bounds }: WindowInfo): Tree {
  const states = { enabled: true, focused: false, offscreen: false, can: [], children: [] };
  const root = {
    id: `window:${handle}`,
    role: 'window' as const,
    nativeRole: 'window',
    window: handle,
    name,
    bounds,
    ...states,
  };
  return { root, truncated: false, unavailable: NO_CONTROLS };
}

export function requireNoPassword(control: Control | undefined): void {
  if (!control?.password) return;
  throw new DeskhandError(
    'hard_denied',
    `${controlLabel(control)} is a password field: it is never read or typed into.`,
    {
      hint: 'To have the person sign in, click the field with intent "sign_in".',
    },
  );
}
