import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import {
  ensureBrowser,
  listTabs,
  navigate,
  pageHtml,
  runPageScript,
  type TabRequest,
} from '../../session/browser/index.ts';
import { seeableWindows } from '../../session/queries/screen.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { acted, actionTool, changed, given, hex, hwnd, json } from './define.ts';

const MAX_DOM_LENGTH = 200_000;

/** The named window, else the topmost granted one that has tabs. No browser is started for it. */
async function tabOf(call: Call, args: { hwnd?: number; tab_id?: string }): Promise<TabRequest> {
  if (args.hwnd !== undefined) return { window: args.hwnd, tab: args.tab_id };
  let obstacle = new DeskhandError('missing_window', 'No browser is open.', { hint: 'Call browser ensure.' });
  for (const { handle: window } of await seeableWindows(call)) {
    const tabs = await listTabs(call, window).catch(DeskhandError.from);
    if (!(tabs instanceof DeskhandError)) return { window, tab: args.tab_id };
    obstacle = tabs;
  }
  throw obstacle;
}

export const browserTool = actionTool({
  name: 'browser',
  description:
    "ensure finds or starts a browser. The rest list its tabs, navigate, give a page's HTML, or run a script, which needs the exec ability.",
  fields: {
    hwnd,
    tab_id: z.string().optional(),
    url: z.string().optional(),
    expression: z.string().optional(),
  },
  actions: {
    async ensure(call) {
      const window = await ensureBrowser(call);
      return changed(window, { hwnd: window && hex(window.handle), pid: window?.process.pid });
    },
    async tabs(call, args) {
      const tabs = await listTabs(call, (await tabOf(call, args)).window);
      return json(tabs.map(({ id, url, title, showing }) => ({ tab_id: id, url, title, active: showing })));
    },
    async navigate(call, args) {
      const to = { url: await given(call, args, 'url') };
      const outcome = await navigate(call, { ...(await tabOf(call, args)), to, unwatched: true });
      return acted(outcome, { tab_id: outcome.tab?.id, url: outcome.tab?.url, title: outcome.tab?.title });
    },
    async dom(call, args) {
      const html = await pageHtml(call, await tabOf(call, args));
      return json({ html: html.slice(0, MAX_DOM_LENGTH), truncated: html.length > MAX_DOM_LENGTH });
    },
    async eval(call, args) {
      const script = await given(call, args, 'expression');
      const outcome = await runPageScript(call, { ...(await tabOf(call, args)), script, unwatched: true });
      return acted(outcome, { result: outcome.result });
    },
  },
});
