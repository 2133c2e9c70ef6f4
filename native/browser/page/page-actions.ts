import { DeskhandError, hasCode, pickOption, type ControlAction, type Point } from '../../port/index.ts';
import { isSecret, takesNoTyping, VALUE_EXAMPLES } from './describe.ts';
import * as fields from '../scripts/fields.ts';
import * as inPage from '../scripts/in-page.ts';
import { scrollBy } from '../scripts/pointer.ts';
import { NOTCH_PIXELS, PageInput } from './page-input.ts';
import { PageTable } from './page-tables.ts';
import type { Handle, PageView } from './page-view.ts';

/** A text of up to this many characters goes key by key. Of a longer one, only the first does. */
const MAX_KEYS = 64;
/** For a page that keeps its state when a key comes up. */
const HARMLESS_KEY = 'shift';

export async function perform(
  pageView: PageView,
  handle: Handle,
  action: ControlAction,
  signal: AbortSignal,
): Promise<void> {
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
      if (action.keepCaret && (await pageView.control(handle)).can.includes('text'))
        return pageView.call(handle, fields.prepareField, false);
      return handle.frame.send('DOM.focus', { objectId: handle.objectId });
    case 'leave':
      return pageView.call(handle, fields.leaveField);
    case 'scrollIntoView':
      return reveal(pageView, handle);
    case 'scroll':
      return pageView.call(handle, scrollBy, action.dx * NOTCH_PIXELS, action.dy * NOTCH_PIXELS);
    case 'scrollTo':
      return (await PageTable.at(pageView, handle)).scrollTo(action);
    case 'insertText':
      return enterText(pageView, handle, action.text, false, signal);
    case 'setText':
      await enterText(pageView, handle, action.text, true, signal);
      return action.endsEdit ? leaveAndReturn(pageView, handle).catch(ifGone) : undefined;
    case 'setRange':
      if (!(await pageView.control(handle)).can.includes('range'))
        throw unsupported('The page draws this slider itself.');
      return assign(pageView, handle, String(action.value));
    case 'selectText':
      requireNoSecret(await pageView.facts(handle));
      if (!(await pageView.control(handle)).can.includes('text'))
        throw unsupported('It has no text to select.');
      return void (await pageView.call(handle, fields.textOf, { start: 0, count: 0 }, [
        action.start,
        action.end,
      ]));
    case 'selectCells':
      throw unsupported("A page's cells are selected by clicks.");
    case 'choose': {
      const options = await pageView.call(handle, fields.optionsOf);
      if (!options) throw unsupported('The page draws this list itself. Click it, and then the option.');
      const kept = options.filter(({ selected }) => selected && action.adds).map(({ index }) => index);
      return choose(pageView, handle, [...kept, pickOption(options, action.option, 'the list').index]);
    }
  }
}

/** A click, where a person could make one. What lies over the control is never clicked in its place. */
export async function click(pageView: PageView, handle: Handle): Promise<void> {
  const { frame } = handle;
  const { tag, attributes } = await pageView.facts(handle);
  if (tag === 'OPTION') return choose(pageView, handle, null);
  const aim = async (): Promise<Point | 'unseen' | 'covered'> => {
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
  const input = new PageInput(pageView);
  if (typeof point !== 'string') return input.click(frame, point);
  // Pages hide check boxes behind pictures of their own.
  if (point !== 'covered' || (tag === 'INPUT' && /^(checkbox|radio)$/i.test(attributes.type ?? '')))
    return input.clickUnseen(handle);
  throw new DeskhandError('target_covered', 'Something else in the page lies over that control.', {
    hint: 'Close the banner or dialog that covers it.',
  });
}

async function reveal(pageView: PageView, handle: Handle): Promise<void> {
  await pageView.call(handle, inPage.reveal);
  await pageView.call(handle, inPage.nextPaint);
  pageView.forgetPlaces();
}

async function choose(pageView: PageView, handle: Handle, indexes: number[] | null): Promise<void> {
  const isOpen = await pageView.call(handle, fields.chooseOptions, indexes);
  if (isOpen) await new PageInput(pageView).tap('escape');
}

/** By keys, as the person would, since pages keep their state at any of a key's events. */
async function enterText(
  pageView: PageView,
  handle: Handle,
  text: string,
  replace: boolean,
  signal: AbortSignal,
): Promise<void> {
  const facts = await pageView.facts(handle);
  requireNoSecret(facts);
  if (takesNoTyping(facts)) return assign(pageView, handle, text);
  if (!(await pageView.control(handle)).can.includes('text')) throw unsupported('It takes no text.');
  await pageView.call(handle, fields.prepareField, replace);
  if (!(await pageView.facts(handle)).focused) throw unsupported('It did not keep the focus.');
  const input = new PageInput(pageView);
  const characters = [...text];
  // As keys, a line break could send the text and a tab leave it.
  const keys = characters.length > MAX_KEYS || /[\t\n\r]/.test(text) ? (/^\S/u.exec(text)?.[0] ?? '') : text;
  if (!text) await input.tap('backspace');
  await input.post([{ type: 'text', text: keys }], signal);
  if (keys === text) return;
  await input.insert(text.slice(keys.length));
  await input.tap(HARMLESS_KEY);
}

/** Pages take a field's text as the focus leaves it. */
async function leaveAndReturn(pageView: PageView, handle: Handle): Promise<void> {
  const { focused } = await pageView.facts(handle);
  if (!focused || (await pageView.control(handle)).dropsTextWhenLeft) return;
  await pageView.call(handle, fields.leaveField);
  await pageView.call(handle, inPage.nextPaint, 1);
  await pageView.call(handle, fields.returnToField);
}

async function assign(pageView: PageView, handle: Handle, value: string): Promise<void> {
  const type = (await pageView.facts(handle)).attributes.type?.toLowerCase() ?? '';
  if (!(await pageView.call(handle, fields.assignValue, value))) {
    throw new DeskhandError(
      'invalid_request',
      `The field takes a ${type}, written as ${VALUE_EXAMPLES[type]}.`,
    );
  }
  if (type !== 'range' && type !== 'color') await new PageInput(pageView).tap(HARMLESS_KEY);
}

export function requireNoSecret(facts: inPage.LiveFacts): void {
  if (isSecret(facts))
    throw new DeskhandError('hard_denied', 'A password field is never read or typed into.');
}

/** A field may be there only while it is edited. */
function ifGone(error: unknown): void {
  if (!hasCode(error, 'stale_observation')) throw error;
}

function unsupported(message: string): DeskhandError {
  return new DeskhandError('unsupported_action', message);
}
