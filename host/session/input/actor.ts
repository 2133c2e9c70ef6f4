import {
  hasCode,
  isPageControl,
  type TabActions,
  type Ability,
  type Control,
  type ControlAction,
  type InstalledApp,
  type Route,
  type StartedProgram,
  type WindowInfo,
  type WindowOperation,
} from '../../contract/index.ts';
import { requireWholeWindow } from '../reading/reach.ts';
import { requireOrdinaryAddress } from '../page-guards/typed-addresses.ts';
import { WindowReader, requireNoPassword } from '../reading/window-reader.ts';
import { keyboardWindow, notInFront } from './input-checks.ts';
import { Foreground, type Sender } from './foreground.ts';
import { pixelsOnlyError, requireWithinCeiling } from '../pipeline/pixels-only.ts';
import type { Step } from '../pipeline/step.ts';
import type { Placed } from '../shown/window-tree.ts';
import type { Plan } from '../targets/plan.ts';
import { holdPages } from '../page-guards/page-holds.ts';
import { Delivery, handBack, requireHearing } from './delivery.ts';
import { PasteGuard, plansToPaste, requireNoPasteBy } from './pasting.ts';
import { requireApproval, requireNotDenied } from './risky-steps.ts';
import { betweenKeys } from './person-first.ts';
import { rawInputRoute, type InputRoute } from './routes.ts';

/** Ends a step of a dry run at the point where it would have acted. */
export class DryRunReached extends Error {}

/** How a step acts. It makes the checks that come once, such as approval and rate, and then hands over to `Delivery`. */
export class Actor {
  readonly #step: Step;
  readonly #plan: Plan;
  readonly #delivery: Delivery;
  #committed = false;

  constructor(step: Step, plan: Plan) {
    this.#step = step;
    this.#plan = plan;
    this.#delivery = new Delivery(step, plan.located?.control);
  }

  /** Works a control through its driver. Raw input may use this to focus or scroll, under `input`. */
  async perform(
    { control, holder }: Placed,
    action: ControlAction,
    ability: Ability = 'act',
  ): Promise<Route> {
    const step = this.#step;
    if (action.type === 'setText' || action.type === 'insertText') requireNoPassword(control);
    await this.commit(ability);
    const perform = () => this.#delivery.perform({ control, holder }, action);
    const raises =
      control.takesKeyboard ||
      (action.type === 'focus' && step.desktop.native.capabilities.focusRaises && !isPageControl(control.id));
    if (raises || opensMenu(control, action)) return Foreground.whileFocusMayMove(step, perform);
    await betweenKeys(step);
    return control.role === 'menu item' ? Foreground.betweenAgents(step, perform) : perform();
  }

  /** Like `perform`, but gives `undefined` where the control cannot do that. */
  async tryPerform(placed: Placed, action: ControlAction, ability?: Ability): Promise<Route | undefined> {
    try {
      return await this.perform(placed, action, ability);
    } catch (error) {
      if (!hasCode(error, 'unsupported_action')) throw error;
      this.#step.progress.log(error.message);
      return undefined;
    }
  }

  async menu(window: WindowInfo, path: readonly string[]): Promise<Route> {
    await this.commit('act');
    const run = () => this.#delivery.menu(window, path);
    if (window.opensMenus) return Foreground.whileFocusMayMove(this.#step, run);
    await betweenKeys(this.#step);
    return run();
  }

  async operate(operation: WindowOperation): Promise<void> {
    await this.commit('window');
    const operate = () => this.#delivery.operate(operation);
    if (operation.type !== 'activate') return operate();
    await Foreground.whileFocusMayMove(this.#step, () => {
      // It was asked to come to the front, so it stays there.
      this.#step.desktop.desk.forget(this.#step.session);
      return operate();
    });
  }

  /** Lifts the window over the others without the keyboard. The caller has committed, and puts it back. */
  raise(): Promise<void> {
    return this.#delivery.raise();
  }

  async launch(app: InstalledApp, args: readonly string[]): Promise<StartedProgram> {
    await this.commit('launch');
    const { desk, person } = this.#step.desktop;
    if (person.isTyping) desk.stepActs(this.#step, { app: app.app }, handBack);
    return this.#delivery.launch(app, args);
  }

  async inBrowser<T>(
    ability: Ability,
    work: (actions: TabActions, signal: AbortSignal) => Promise<T>,
    timeoutMs?: number,
  ): Promise<T> {
    await this.commit(ability);
    return this.#delivery.inBrowser(work, timeoutMs);
  }

  /** Changes something that is not a window, such as the clipboard or a file. */
  async change<T>(ability: Ability, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    await this.commit(ability);
    return this.#delivery.change(work);
  }

  /** Runs `work` with a way to send raw input to `holder`. Every chunk is checked before it goes. */
  async input(
    holder: WindowInfo,
    route: InputRoute,
    work: (sender: Sender) => Promise<void>,
  ): Promise<Route> {
    const step = this.#step;
    await this.commit('input');
    const chosen = await rawInputRoute(step, holder, route, this.#plan.located);
    const guarded = (sender: Sender) => work(new PasteGuard(step, this.#plan).around(sender));
    if (chosen === 'foreground') await this.#inForeground(holder, guarded);
    else await this.#inBackground(holder, chosen === 'browser', guarded);
    return chosen;
  }

  async #inForeground(holder: WindowInfo, work: (sender: Sender) => Promise<void>): Promise<void> {
    const step = this.#step;
    const behind = this.#plan.onlyIfInFront && notInFront(step, keyboardWindow(step, holder));
    if (behind) throw behind;
    const reader = new WindowReader(step);
    const hasPage = (await reader.route(holder)) === 'browser';
    if (hasPage) requireWholeWindow(step, holder);
    // It fails once the window has come to show a page that is out of reach.
    const beforeChunk = async () => hasPage && reader.focused(holder);
    await Foreground.run({ step, holder, delivery: this.#delivery, beforeChunk }, work);
  }

  async #inBackground(
    holder: WindowInfo,
    inBrowser: boolean,
    work: (sender: Sender) => Promise<void>,
  ): Promise<void> {
    const step = this.#step;
    const sender: Sender = {
      send: async (events) => {
        await step.refresh();
        const post = (posted = events) => this.#delivery.post(holder, posted);
        const buttons = events.filter((event) => event.type === 'button');
        if (!inBrowser || !buttons.some(({ down }) => down) || !notInFront(step, holder)) return post();
        // A browser takes the keyboard at any real press. Only a drag, or a click on a point, needs one.
        if (buttons.at(-1)?.down || this.#plan.located?.point)
          return Foreground.whileFocusMayMove(step, post);
        return post(
          events.map((event) => (event.type === 'button' ? { ...event, staysBehind: true } : event)),
        );
      },
      reach: () => Promise.resolve(),
      dwell: () => Promise.resolve(false),
      hold: (ms) => step.progress.pause(ms),
    };
    await work(sender).catch((error: unknown) => {
      this.#delivery.releasePosted();
      throw error;
    });
  }

  /** The checks that come once, before the first thing that a step sends. */
  async commit(ability: Ability): Promise<void> {
    const step = this.#step;
    const { session, call, record } = step;
    if (ability === 'act' && step.pixels) throw pixelsOnlyError('accessibility actions');
    const grant = await step.need(ability);
    if (this.#committed) return;
    const { located } = this.#plan;
    const pastes = plansToPaste(this.#plan);
    if (pastes) await step.need('clipboard');
    if (this.#plan.tabs || ability === 'act' || ability === 'input') await holdPages(step, this.#plan.tabs);
    await requireOrdinaryAddress(step, this.#plan);
    await requireApproval(step, this.#plan);
    requireWithinCeiling(step);

    const { actionsPerMinute = Infinity, dryRun } = session.context.restrictions;
    const rates = [
      { rate: grant.rate, limit: grant.actionsPerMinute },
      { rate: session.rate, limit: actionsPerMinute },
    ].filter(({ rate }) => !call.counted.has(rate));
    for (const { rate, limit } of rates) rate.requireRoom(limit);
    for (const { rate } of rates) {
      rate.add();
      call.counted.add(rate);
    }
    if (dryRun) throw new DryRunReached();
    requireHearing(step);

    await call.beforeInput?.();
    for (const observer of session.context.observers) await observer.acting?.(step);
    if (record.window) session.observations.spend(step.family, call.counted);
    // A paste that is meant gets what is on the clipboard, and not a text that was lent for an earlier one.
    if (pastes)
      await step.desktop.native.clipboard.settle(
        (located?.holder ?? step.window).process.pid,
        step.progress.signal,
      );
    if (record.window) step.desktop.desk.stepActs(step, record.window, handBack);
    this.#committed = true;
  }

  /** For keys that would reach `control`. Throws if the operator has denied a step on it, or if it would paste. */
  requireNotDenied(holder: WindowInfo, control: Pick<Control, 'name'> & Partial<Control>): void {
    requireNotDenied(this.#step, holder, control);
    requireNoPasteBy(this.#step, control);
  }
}

/** A page's own menus take no keys from other windows. */
function opensMenu({ id, role, expanded, opensToChoose }: Control, { type }: ControlAction): boolean {
  if (type === 'choose') return !!opensToChoose;
  if (isPageControl(id) || (type !== 'invoke' && type !== 'select' && type !== 'expand')) return false;
  return (
    ['menu', 'combo box', 'split button'].includes(role) || (role === 'menu item' && expanded !== undefined)
  );
}
