import {
  DeskhandError,
  untilAborted,
  type InputSent,
  type Navigation,
  type TabActions,
  type Tabs,
} from '../port/index.ts';
import { CdpError, ignore, refusedAs } from './connection/connection.ts';
import { SECRET_FIELDS } from './page/describe.ts';
import { fileNames, markupWithout, takesManyFiles } from './scripts/in-page.ts';
import { click } from './page/page-actions.ts';
import { answerDialog } from './page/page-dialog.ts';
import { releaseInput } from './page/page-input.ts';
import { scriptFailure, type Handle, type PageView } from './page/page-view.ts';
import { addressOf, DialogOpen, type Tab } from './tabs/tab.ts';
import { asClosedTab, shortId, type WindowPages } from './window-pages.ts';

const PICKER_TIMEOUT_MS = 3000;

export function tabsOf(pages: WindowPages): Tabs {
  return {
    actions: actionsOf(pages),
    async list(signal) {
      const showing = await untilAborted(pages.showing(), signal);
      return pages.pages.map(({ targetId, url, title }) => {
        const withheld = !!pages.refusal(targetId);
        const shown = withheld ? { url: '', title: '' } : { url, title };
        return { id: shortId(targetId), ...shown, withheld, showing: targetId === showing.id };
      });
    },
    guard: async (id, rules, signal) =>
      untilAborted(pages.site.browser.guards.add((await pages.tab(id)).id, rules), signal),
    untilAnswered: (rules, signal) => pages.site.browser.guards.untilAnswered(rules, signal),
    html: async (id, signal) =>
      pages.read(await pages.tab(id), signal, async (pageView) =>
        pageView.call(await pageView.document(pageView.frames[0]), markupWithout, SECRET_FIELDS),
      ),
    async activity(id, signal) {
      const tab = await untilAborted(pages.tab(id), signal);
      tab.requireAlive();
      const { loading, dialog, quietMs, answer } = tab;
      return { loading: loading && !dialog, asking: !!dialog, quietMs, answer };
    },
  };
}

function actionsOf(pages: WindowPages): TabActions {
  const { browser, window, reach } = pages.site;
  const { send } = browser.connection;
  const activate = async (targetId: string) => {
    await send('Target.activateTarget', { targetId }).catch(asClosedTab);
    browser.noteShowing(window, await browser.attach(targetId).catch(asClosedTab));
  };
  return {
    release: () => pages.showing().then(releaseInput).catch(ignore),
    async open() {
      // A new tab goes to the window that was last in front.
      const showing = await pages.showing();
      await activate(showing.id);
      const browserContextId = await browser.otherProfileOf(showing);
      const { targetId } = await send('Target.createTarget', { url: 'about:blank', browserContextId }).catch(
        refusedAs(() => noNewTab(browserContextId)),
      );
      await activate(targetId);
      return shortId(targetId);
    },
    async select(id) {
      pages.requireInReach(id);
      await activate(pages.target(id).targetId);
    },
    async close(id) {
      pages.requireInReach(id);
      await send('Target.closeTarget', { targetId: pages.target(id).targetId }).catch(asClosedTab);
    },
    async navigate(id, to, signal) {
      if (to === 'reload') pages.requireInReach(id);
      const tab = await pages.tab(id);
      if (tab.dialog) throw new DialogOpen();
      // The page may ask whether to leave it.
      await untilAborted(
        tab.unlessDialog(() => navigate(pages, tab, to)),
        signal,
      ).catch((error: unknown) => {
        if (error instanceof CdpError) throw notLoaded(error.message, 'unknown');
        if (!(error instanceof DialogOpen)) throw error;
      });
    },
    async evaluate(id, expression, signal) {
      const tab = await pages.tab(id);
      let text = '';
      const run = async () => {
        const request = { expression, awaitPromise: true, returnByValue: true };
        const { result, exceptionDetails } = await tab
          .send('Runtime.evaluate', request)
          .catch(refusedAs(scriptFailed));
        if (exceptionDetails) throw scriptFailed(scriptFailure(exceptionDetails));
        text =
          typeof result.value === 'string'
            ? result.value
            : (result.unserializableValue ?? JSON.stringify(result.value) ?? '');
      };
      await pages.act(tab, signal, () => Promise.resolve(), run);
      return text;
    },
    async answerDialog(id, accept, text) {
      pages.requireInReach(id);
      const tab = await pages.tab(id);
      await answerDialog(pages.site, tab, accept, text);
    },
    async upload(id, files, signal) {
      let names: string[] = [];
      const fill = async (pageView: PageView, handle: Handle) => {
        const field = await fileField(pageView, handle, signal);
        if (files.length > 1 && !(await pageView.call(field, takesManyFiles)))
          throw new DeskhandError('invalid_request', 'That field takes one file.');
        await field.frame.send('DOM.setFileInputFiles', { objectId: field.objectId, files: [...files] });
        names = await pageView.call(field, fileNames);
      };
      await pages.act(await pages.showing(), signal, (pageView) => pageView.resolve(id), fill);
      return names;
    },
    async download(id, signal) {
      const tab = await pages.showing();
      tab.blocked = undefined;
      const start = () => pages.act(tab, signal, (pageView) => pageView.resolve(id), click);
      const file = await browser.downloads.fetch(tab, start, signal);
      const refusal = file.url.startsWith('data:') ? undefined : reach.refusal(file.url);
      if (!refusal) return file;
      await file.discard();
      throw refusal;
    },
  };
}

function noNewTab(otherProfile: string | undefined): DeskhandError {
  if (!otherProfile) return new DeskhandError('unsupported_action', 'This window has no tabs.');
  const message = "The browser opens no tab this way in an incognito window, or in another profile's.";
  return new DeskhandError('unsupported_action', message, { hint: 'Press ctrl+t with route "foreground".' });
}

function scriptFailed(cause: string): DeskhandError {
  return new DeskhandError('invalid_action', `The script failed: ${cause}`, { inputSent: 'yes' });
}

function notLoaded(cause: string, inputSent: InputSent): DeskhandError {
  const message = `The page did not load: ${cause.replace(/\.$/, '')}.`;
  return new DeskhandError('target_unavailable', message, { inputSent });
}

async function navigate({ site }: WindowPages, tab: Tab, to: Navigation): Promise<void> {
  if (to === 'reload') return tab.send('Page.reload', {});
  const requireInReach = (url: string) => {
    const refusal = site.reach.refusal(addressOf(url, undefined));
    if (refusal) throw refusal;
  };
  if (typeof to === 'string') {
    const { currentIndex, entries } = await tab.send('Page.getNavigationHistory');
    const entry = entries[currentIndex + (to === 'back' ? -1 : 1)];
    if (!entry) throw new DeskhandError('not_found', `There is no page to go ${to} to.`);
    requireInReach(entry.url);
    return tab.send('Page.navigateToHistoryEntry', { entryId: entry.id });
  }
  requireInReach(to.url);
  let refusal: Error | undefined;
  const stop = tab.guard.refusals.subscribe((one) => (refusal = one));
  const noted = tab.blocked;
  const { errorText, isDownload } = await tab.send('Page.navigate', to).finally(stop);
  if (errorText && refusal) throw Object.assign(DeskhandError.from(refusal), { inputSent: 'yes' });
  // An error page of the site's own is still the page that was asked for.
  if (!errorText || errorText === 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') return;
  // Older browsers do not say `isDownload`.
  if (isDownload ?? tab.blocked !== noted) return;
  throw notLoaded(errorText, 'yes');
}

/** `handle` itself, or the field whose picker a click on it opens. The picker is never shown. */
async function fileField(pageView: PageView, handle: Handle, signal: AbortSignal): Promise<Handle> {
  const { tag, attributes } = await pageView.facts(handle);
  if (tag === 'INPUT' && attributes.type?.toLowerCase() === 'file') return handle;
  const { frame } = handle;
  // The tab is guarded, so its pickers are already held back.
  pageView.tab.guard.expectsPicker = true;
  try {
    const opened = pageView.site.browser.connection.next(
      ({ method, params }) =>
        method === 'Page.fileChooserOpened' && params.frameId === frame.id ? params : undefined,
      AbortSignal.any([signal, AbortSignal.timeout(PICKER_TIMEOUT_MS)]),
    );
    await click(pageView, handle);
    const backendNodeId = (await opened.catch(ignore))?.backendNodeId;
    if (backendNodeId) return await pageView.node(frame, backendNodeId);
    throw new DeskhandError('invalid_target', 'That control opened no file picker.', { inputSent: 'yes' });
  } finally {
    pageView.tab.guard.expectsPicker = false;
  }
}
