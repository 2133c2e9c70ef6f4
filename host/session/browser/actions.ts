import type { Ability, Navigation, TabActions, TabInfo } from '../../contract/index.ts';
import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { runAction, type Acted, type ActionRequest, type Outcome } from '../actions/run-action.ts';
import { readBack } from '../actions/read-back.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { Foreground } from '../input/foreground.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { tabOf, whenLoaded, type TabRequest } from './pages.ts';
import { reachOf } from '../reading/reach.ts';

export type TabActionRequest = TabRequest & Pick<ActionRequest, 'intent' | 'image' | 'unwatched'>;

/** `tab` is as it is afterwards: absent in a dry run, and once it has closed. */
export type TabOutcome = Outcome & { tab?: TabInfo };

export const LOAD_TIMEOUT_MS = 30_000;

type Act = <T>(work: (actions: TabActions, signal: AbortSignal) => Promise<T>) => Promise<T>;

interface TabAction {
  verb: string;
  ability?: Ability;
  /** What the operator is shown, if the step needs approval. */
  text?: string;
  /** It may end on another tab, which it then names. */
  perform(step: Step, tab: TabInfo, act: Act): Promise<Omit<Acted, 'route'> & { tab?: string }>;
}

const LEAVES_PAGE = /^(navigate|back|forward|reload|open|select|close)$/;

/** The page is not watched by default: all of it changes, and a snapshot shows that better. */
async function runTabAction(call: Call, request: TabActionRequest, action: TabAction): Promise<TabOutcome> {
  const { verb, ability = 'act', text } = action;
  let after: TabInfo | undefined;
  const outcome = await runAction(
    call,
    { unwatched: true, ...request },
    {
      verb: `browser ${verb}`,
      anyOf: [ability],
      async perform(step) {
        const tab = await tabOf(step, request.tab);
        step.record.target = text === undefined ? `tab ${tab.id}` : quote(text);
        // Showing one tab hides another, in which some other session may be working.
        const tabs = verb === 'select' ? [(await tabOf(step, undefined)).id, tab.id] : [tab.id];
        const actor = new Actor(step, { action: `Browser: ${verb}`, text, tabs });
        const act: Act = (work) => actor.inBrowser(ability, work, LOAD_TIMEOUT_MS);
        const { tab: id = tab.id, ...acted } = await action.perform(step, tab, act);
        // Another page is no late news of the one that was shown.
        if (LEAVES_PAGE.test(verb)) step.session.observations.lastTrees.delete(step.window.handle);
        if (step.may('see') && (await step.stillOpen())) {
          after = (await new WindowReader(step).tabs().catch(() => [])).find((one) => one.id === id);
        }
        return { route: 'browser', ...acted };
      },
    },
  );
  return { ...outcome, tab: after };
}

async function checkedAddress(step: Step, text: string): Promise<string> {
  if (!URL.canParse(text)) {
    throw new DeskhandError('invalid_request', `${quote(text)} is not an address.`, {
      hint: 'Begin it with https://.',
    });
  }
  const { href, protocol } = new URL(text);
  if (!/^https?:$/.test(protocol) && href !== 'about:blank') await step.need('exec');
  const refusal = reachOf(step.session, { window: step.window, all: step.all }, step.reliedOn).refusal(href);
  if (refusal) throw refusal;
  return href;
}

async function load(step: Step, tab: string, to: Navigation, act: Act): Promise<Omit<Acted, 'route'>> {
  const began = performance.now();
  await act((actions, signal) => actions.navigate(tab, to, signal));
  const slow = await whenLoaded(step, tab, LOAD_TIMEOUT_MS - (performance.now() - began));
  if (slow) return { evidence: 'not read back', note: slow.message };
  if ((await tabOf(step, tab)).withheld)
    return { evidence: 'not read back', note: 'The tab is now at an address outside the grant.' };
  const { asking } = await new WindowReader(step).inBrowser((tabs, signal) => tabs.activity(tab, signal));
  return asking
    ? { evidence: 'not read back', note: 'The page shows a dialog. Take a snapshot.' }
    : { evidence: 'read back' };
}

export function navigate(call: Call, request: TabActionRequest & { to: Navigation }): Promise<TabOutcome> {
  const { to } = request;
  return runTabAction(call, request, {
    ...(typeof to === 'string' ? { verb: to } : { verb: 'navigate', text: to.url }),
    perform: async (step, { id }, act) =>
      load(step, id, typeof to === 'string' ? to : { url: await checkedAddress(step, to.url) }, act),
  });
}

export function openTab(call: Call, request: TabActionRequest & { url?: string }): Promise<TabOutcome> {
  return runTabAction(call, request, {
    verb: 'open',
    text: request.url,
    async perform(step, _showing, act) {
      const url = request.url && (await checkedAddress(step, request.url));
      // It raises the window, which would take the keyboard from an agent that is typing.
      const tab = await Foreground.whileFocusMayMove(step, () =>
        act((actions, signal) => actions.open(signal)),
      );
      return { tab, ...(url ? await load(step, tab, { url }, act) : { evidence: 'read back' }) };
    },
  });
}

export function selectTab(call: Call, request: TabActionRequest): Promise<TabOutcome> {
  return runTabAction(call, request, {
    verb: 'select',
    async perform(step, { id }, act) {
      await Foreground.whileFocusMayMove(step, () => act((actions, signal) => actions.select(id, signal)));
      return readBack(step, async () => ((await tabOf(step, id)).showing ? undefined : 'Another tab shows.'));
    },
  });
}

export function closeTab(call: Call, request: TabActionRequest): Promise<TabOutcome> {
  return runTabAction(call, request, {
    verb: 'close',
    async perform(step, { id }, act) {
      const reader = new WindowReader(step);
      // Its last tab takes the window with it.
      if ((await reader.tabs()).length === 1) await step.need('window');
      await act((actions, signal) => actions.close(id, signal));
      return readBack(step, async () =>
        (await reader.tabs()).some((tab) => tab.id === id) ? 'It is still open.' : undefined,
      );
    },
  });
}

export function answerDialog(
  call: Call,
  request: TabActionRequest & { accept: boolean; text?: string },
): Promise<TabOutcome> {
  const { accept, text } = request;
  return runTabAction(call, request, {
    verb: accept ? 'accept' : 'dismiss',
    text,
    async perform(step, { id }, act) {
      if (accept)
        new Actor(step, { action: 'Accept' }).requireNotDenied(step.window, { role: 'button', name: 'OK' });
      await act((actions, signal) => actions.answerDialog(id, accept, text, signal));
      return { evidence: 'read back' };
    },
  });
}

/** Needs `exec`. `result` is text: a string as it is, anything else as JSON. */
export async function runPageScript(
  call: Call,
  request: TabActionRequest & { script: string },
): Promise<TabOutcome & { result?: string }> {
  let result: string | undefined;
  const outcome = await runTabAction(call, request, {
    verb: 'script',
    ability: 'exec',
    text: request.script,
    async perform(_step, { id }, act) {
      result = await act((actions, signal) => actions.evaluate(id, request.script, signal));
      return { evidence: 'not read back' };
    },
  });
  return { ...outcome, result };
}
