import {
  DeskhandError,
  PAGE_CONTROL_PREFIX,
  type ControlAction,
  type ControlNode,
} from '../../port/index.ts';
import { madeUp } from './page-tree.ts';
import type { Site } from './page-view.ts';
import type { Tab } from '../tabs/tab.ts';

const titles = { alert: 'Alert', confirm: 'Confirm', prompt: 'Prompt', beforeunload: 'Leave the page?' };

/** A page's open alert, confirm or prompt, as controls. A frame out of reach keeps its words to itself. */
export function dialogTree({ reach }: Site, tab: Tab): ControlNode | undefined {
  if (!tab.dialog) return undefined;
  const { type, message, answer, serial, address } = tab.dialog;
  const withheld = !!reach.refusal(address);
  const id = (part: string) => `${PAGE_CONTROL_PREFIX}${tab.id}:dialog${serial}:${part}`;
  const button = (name: string) => madeUp(id(name), 'button', name, { can: ['invoke'], faithful: ['click'] });
  const children = withheld
    ? [madeUp(id('message'), 'text', 'It is from a frame that is withheld.'), button('Cancel')]
    : [
        madeUp(id('message'), 'text', message),
        ...(type === 'prompt'
          ? [
              madeUp(id('answer'), 'edit', 'Answer', {
                value: answer,
                can: ['text'],
                faithful: ['type', 'set_value'],
              }),
            ]
          : []),
        { ...button('OK'), focused: true },
        ...(type === 'alert' ? [] : [button('Cancel')]),
      ];
  return madeUp(id('box'), 'dialog', titles[type], { children });
}

export async function answerDialog({ reach }: Site, tab: Tab, accept: boolean, text?: string): Promise<void> {
  const { dialog } = tab;
  if (!dialog) throw new DeskhandError('not_found', 'The page has no dialog open.');
  const refusal = accept && reach.refusal(dialog.address);
  if (refusal) throw refusal;
  await tab.send('Page.handleJavaScriptDialog', { accept, promptText: text ?? dialog.answer });
  if (tab.dialog === dialog) tab.dialog = undefined;
}

export async function workDialog(
  site: Site,
  tab: Tab,
  part: ControlNode,
  action: ControlAction,
): Promise<void> {
  if (action.type === 'invoke' && part.role === 'button') return answerDialog(site, tab, part.name === 'OK');
  if ('text' in action && part.role === 'edit' && tab.dialog) {
    tab.dialog.answer = (action.type === 'insertText' ? tab.dialog.answer : '') + action.text;
  } else if (action.type !== 'focus') {
    throw new DeskhandError('unsupported_action', `A dialog's ${part.role} cannot do that.`);
  }
}
