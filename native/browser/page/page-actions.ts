import { DeskhandError, pickByLabel, type ControlAction } from '../../port/index.ts';
import { isSecret, takesNoTyping } from './describe.ts';
import * as inPage from '../scripts/in-page.ts';
import { NOTCH_PIXELS, PageInput } from './page-input.ts';
import type { Handle, PageView } from './page-view.ts';

export async function perform(pageView: PageView, handle: Handle, action: ControlAction): Promise<void> {
  switch (action.type) {
    case 'invoke':
    case 'toggle':
    case 'select':
      return click(pageView, handle);
    case 'expand':
      return (await pageView.control(handle)).expanded === action.expanded
        ? undefined
        : click(pageView, handle);
    case 'focus':
      if ((await pageView.facts(handle)).tag === '#document') return;
      if (!(await pageView.control(handle)).can.includes('focus')) throw unsupported('It takes no focus.');
      return handle.frame.send('DOM.focus', { objectId: handle.objectId });
    case 'scrollIntoView':
      return reveal(pageView, handle);
    case 'scroll':
      return pageView.call(handle, inPage.scrollBy, action.dx * NOTCH_PIXELS, action.dy * NOTCH_PIXELS);
    case 'setText':
    case 'insertText':
      return enterText(pageView, handle, action.text, action.type === 'setText');
    case 'setRange':
      return assign(pageView, handle, String(action.value));
    case 'choose': {
      const options = await pageView.call(handle, inPage.optionsOf);
      if (!options) throw unsupported('The page draws this list itself. Click it, and then the option.');
      return pageView.call(
        handle,
        inPage.chooseOption,
        pickByLabel(options, action.option, 'the list').index,
      );
    }
  }
}

/** A click, where a person could make one. What lies over the control is never clicked in its place. */
export async function click(pageView: PageView, handle: Handle): Promise<void> {
  const { frame } = handle;
  const { tag, attributes } = await pageView.facts(handle);
  if (tag === 'OPTION') return pageView.call(handle, inPage.chooseOption, null);
  const aim = async () => {
    const shown = await pageView.shown(frame, await pageView.facts(handle));
    if (!shown || shown.width <= 1 || shown.height <= 1) return 'unseen';
    const point = { x: shown.x + shown.width / 2, y: shown.y + shown.height / 2 };
    const hit = await pageView.deepest(point);
    const reached =
      hit.frame === frame &&
      (await pageView.invoke(handle, inPage.reaches, [{ objectId: hit.objectId }], true)).value;
    return reached ? point : 'covered';
  };
  let point = await aim();
  if (typeof point === 'string') {
    await reveal(pageView, handle);
    point = await aim();
  }
  // A press through the protocol makes the browser take the keyboard from the window that has it.
  if (typeof point !== 'string' && pageView.site.window.active)
    return new PageInput(pageView).click(frame, point);
  // Pages hide check boxes behind pictures of their own.
  if (point !== 'covered' || (tag === 'INPUT' && /^(checkbox|radio)$/i.test(attributes.type ?? '')))
    return pageView.call(handle, inPage.playClick);
  throw new DeskhandError('target_covered', 'Something else in the page lies over that control.', {
    hint: 'Close the banner or dialog that covers it.',
  });
}

async function reveal(pageView: PageView, handle: Handle): Promise<void> {
  await pageView.call(handle, inPage.reveal);
  await pageView.call(handle, inPage.nextPaint);
  pageView.forgetPlaces();
}

/** As an edit by the person, so that the page's own state follows; setting `value` would go round it. */
async function enterText(pageView: PageView, handle: Handle, text: string, replace: boolean): Promise<void> {
  const facts = await pageView.facts(handle);
  requireNoSecret(facts);
  if (takesNoTyping(facts)) return assign(pageView, handle, text);
  if (!(await pageView.control(handle)).can.includes('text')) throw unsupported('It takes no text.');
  await pageView.call(handle, inPage.prepareField, replace);
  if (!(await pageView.facts(handle)).focused) throw unsupported('It did not keep the focus.');
  if (text) return handle.frame.send('Input.insertText', { text });
  const input = new PageInput(pageView);
  for (const down of [true, false]) await input.key('backspace', down);
}

async function assign(pageView: PageView, handle: Handle, value: string): Promise<void> {
  if (await pageView.call(handle, inPage.assignValue, value)) return;
  throw new DeskhandError('invalid_request', 'The field does not take that value.', {
    hint: 'Write a date as 2030-01-31, a time as 13:45 and a colour as #ff8800.',
  });
}

export function requireNoSecret(facts: inPage.LiveFacts): void {
  if (isSecret(facts))
    throw new DeskhandError('hard_denied', 'A password field is never read or typed into.');
}

function unsupported(message: string): DeskhandError {
  return new DeskhandError('unsupported_action', message);
}
