import { DeskhandError, sameProcess, type WindowInfo } from '../../contract/index.ts';
import { word } from '../../base/text.ts';
import type { Call, StepSession } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { HeldPages } from './held-pages.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import { askDriver } from '../reading/window-reader.ts';

/** Which session holds each page. A hold lasts from its first action there until its task or access ends. */
class PageHolds {
  readonly #byTab = new Map<string, HeldPages>();
  #all: HeldPages[] = [];

  take(tab: string, step: Step): HeldPages {
    for (const [id, pages] of this.#byTab) if (!pages.lasts) this.#byTab.delete(id);
    const holder = this.#byTab.get(tab)?.session ?? step.session;
    if (holder !== step.session) {
      throw new DeskhandError(
        'target_unavailable',
        `${word(holder.options.client)} is working in that page.`,
        {
          hint: 'Wait until it has finished, or launch a window of your own.',
        },
      );
    }
    const pages = this.rulesFor(step, step.window);
    this.#byTab.set(tab, pages);
    return pages;
  }

  /** The step's rules for a browser, without keeping other sessions out of any tab. */
  rulesFor(step: Step, window: WindowInfo): HeldPages {
    this.#all = this.#all.filter(({ state }) => state !== 'ended');
    const known = this.of(step.session, window);
    const pages = known ?? new HeldPages(step, window);
    if (known) known.noteAction(step, window);
    else this.#all.push(pages);
    return pages;
  }

  /**
   * For the end of a run, which would take with it a download that is not saved yet. Gives the files that its clicks
   * have brought, and fails if one is refused.
   */
  async awaitDownloads({ session, progress }: Call): Promise<string[]> {
    const held = this.#all.filter((pages) => pages.session === session);
    for (const pages of held) await pages.tabs?.untilAnswered(pages, progress.signal);
    progress.signal.throwIfAborted();
    const waiting = held.flatMap(({ untold }) => [...untold]);
    for (const { untold } of held) untold.clear();
    if (waiting.length) progress.log('waiting for a download to be approved and saved');
    return progress.race(Promise.all(waiting.map(({ saved }) => saved)));
  }

  of(session: StepSession, { process }: WindowInfo): HeldPages | undefined {
    return this.#all.find(
      (one) => one.session === session && one.lasts && sameProcess(one.window.process, process),
    );
  }
}

const holdsByDesktop = new WeakMap<SharedDesktop, PageHolds>();

export function pageHoldsOn(desktop: SharedDesktop): PageHolds {
  const holds = holdsByDesktop.get(desktop) ?? new PageHolds();
  holdsByDesktop.set(desktop, holds);
  return holds;
}

/** Takes the tabs that a step is about to change, by default the one showing, and has its rules hold there. */
export async function holdPages(step: Step, wanted?: readonly string[]): Promise<void> {
  if (step.spec.window === undefined) return;
  const pageHolds = pageHoldsOn(step.desktop);
  await askDriver(step, step.window, async ({ tabs }, signal) => {
    if (!tabs) return;
    const ids = wanted ?? (await tabs.list(signal)).flatMap(({ id, showing }) => (showing ? id : []));
    for (const id of ids) {
      const pages = pageHolds.take(id, step);
      pages.tabs = tabs;
      await tabs.guard(id, pages, signal);
    }
  });
}
