import { z } from 'zod';
import { DeskhandError, type TabInfo } from '../../contract/index.ts';
import * as browser from '../../session/browser/index.ts';
import { quote } from '../../base/text.ts';
import { defineTool, type Reply, type ToolCall } from '../tool.ts';
import { intent, requiredTarget, selector, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';
import { fitted, TEXT_BUDGET } from './replies.ts';

const input = z.strictObject({
  window,
  // prettier-ignore
  action: z.enum([
    'tabs', 'open', 'select', 'close', 'navigate', 'back', 'forward', 'reload', 'idle', 'accept', 'dismiss',
    'upload', 'download', 'script',
  ]),
  url: z.string().optional(),
  tab: z.string().optional(),
  text: z.string().optional(),
  ref: z.string().optional(),
  selector: selector.optional(),
  files: z.array(z.string()).min(1).optional(),
  intent,
});

type Args = z.output<typeof input>;

const required: Partial<Record<Args['action'], keyof Args>> = {
  navigate: 'url',
  select: 'tab',
  upload: 'files',
  script: 'text',
};

export const browserTool = defineTool({
  name: 'browser',
  description:
    'For a browser that launch started; work its page with the other tools. tab defaults to the one showing. idle waits for the network. ' +
    'accept (text) and dismiss answer a dialog. upload (files) and download (files: where to) take ref or selector and need approval. script runs text and needs exec.',
  input,
  check(args) {
    const name = required[args.action];
    if (name && args[name] === undefined)
      throw new DeskhandError('invalid_request', `${args.action} needs ${name}.`);
    if (args.action === 'upload' || args.action === 'download') requiredTarget(args);
    if (args.action === 'download' && (args.files?.length ?? 0) > 1)
      throw new DeskhandError('invalid_request', 'download takes one file or folder in files.');
  },
  async run(call, args) {
    const { window, action, tab, intent, url = '', text, files = [] } = args;
    const request = { window, tab, intent };
    const reply = (outcome: browser.TabOutcome, ...more: string[]) => tabReply(call, action, outcome, more);
    switch (action) {
      case 'tabs': {
        const lines = (await browser.listTabs(call, window)).map((one) => `- ${tabLine(one)}`);
        return { text: fitted(lines, () => 'close some tabs').join('\n') };
      }
      case 'idle':
        await browser.waitForNetworkIdle(call, { window, tab, timeoutMs: browser.LOAD_TIMEOUT_MS });
        return { text: 'The page has loaded, and its requests have ended.' };
      case 'open':
        return reply(await browser.openTab(call, { window, intent, url: args.url }));
      case 'select':
        return reply(await browser.selectTab(call, request));
      case 'close':
        return reply(await browser.closeTab(call, request));
      case 'navigate':
        return reply(await browser.navigate(call, { ...request, to: { url } }));
      case 'back':
      case 'forward':
      case 'reload':
        return reply(await browser.navigate(call, { ...request, to: action }));
      case 'accept':
      case 'dismiss':
        return reply(await browser.answerDialog(call, { ...request, accept: action === 'accept', text }));
      case 'upload':
        return reply(await browser.upload(call, { window, intent, target: requiredTarget(args), files }));
      case 'download': {
        const outcome = await browser.download(call, {
          window,
          intent,
          target: requiredTarget(args),
          to: files[0],
        });
        return reply(outcome, ...(outcome.file ? [`path: ${outcome.file}`] : []));
      }
      case 'script': {
        const { result, ...outcome } = await browser.runPageScript(call, { ...request, script: text ?? '' });
        return reply(outcome, ...(result === undefined ? [] : [`result: ${quote(result, TEXT_BUDGET / 4)}`]));
      }
    }
  },
});

function tabLine({ id, title, url, withheld, showing }: TabInfo): string {
  return `${id} ${withheld ? '[outside the grant]' : `${quote(title, 80)} ${quote(url)}`}${showing ? ' [showing]' : ''}`;
}

function tabReply(call: ToolCall, action: string, outcome: browser.TabOutcome, more: string[]): Reply {
  const { text } = actionReply(call, `browser ${action}`, outcome);
  return { text: [text, ...(outcome.tab ? [`tab: ${tabLine(outcome.tab)}`] : []), ...more].join('\n') };
}
