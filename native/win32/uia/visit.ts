import { VALUE_PREVIEW_LENGTH, type Control } from '../../port/index.ts';
import { ComError, failedWith, type Com, type Scope } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { preview } from '../text.ts';
import { elementsOf, type Client, type Element } from './client.ts';
import { cached, describe } from './control.ts';

const patterns = {
  ExpandCollapse: C.UIA_ExpandCollapsePatternId,
  Grid: C.UIA_GridPatternId,
  Invoke: C.UIA_InvokePatternId,
  ItemContainer: C.UIA_ItemContainerPatternId,
  RangeValue: C.UIA_RangeValuePatternId,
  Scroll: C.UIA_ScrollPatternId,
  ScrollItem: C.UIA_ScrollItemPatternId,
  Selection: C.UIA_SelectionPatternId,
  SelectionItem: C.UIA_SelectionItemPatternId,
  Table: C.UIA_TablePatternId,
  Text: C.UIA_TextPatternId,
  Toggle: C.UIA_TogglePatternId,
  Value: C.UIA_ValuePatternId,
  VirtualizedItem: C.UIA_VirtualizedItemPatternId,
  Window: C.UIA_WindowPatternId,
};

export type PatternName = keyof typeof patterns;

export async function patternOf<Name extends PatternName>(
  element: Element,
  name: Name,
): Promise<Com<`IUIAutomation${Name}Pattern`> | undefined> {
  try {
    return (await element.ask('GetCurrentPattern', patterns[name]))?.as(`IUIAutomation${name}Pattern`);
  } catch (error) {
    if (failedWith(error, C.UIA_E_NOTSUPPORTED)) return undefined;
    throw error;
  }
}

/** One control that went away or misbehaves is passed over. An application that hangs or refuses us is not. */
export async function unlessFaulty<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ComError && !failedWith(error, C.UIA_E_TIMEOUT, C.E_ACCESSDENIED)) return undefined;
    throw error;
  }
}

/** What one call has to work with. All that it gets is released with `scope`. */
export class Visit {
  readonly client: Client;
  readonly scope: Scope;
  readonly signal: AbortSignal;
  readonly automation: Com<'IUIAutomation'>;

  constructor(client: Client, scope: Scope, signal: AbortSignal) {
    this.client = client;
    this.scope = scope;
    this.signal = signal;
    this.automation = scope.share(client.automation);
  }

  /** The element with its properties as they are now. */
  refresh(element: Element): Promise<Element> {
    this.signal.throwIfAborted();
    return element.ask('BuildUpdatedCache', this.client.request('element'));
  }

  /** Describes an element that has its properties, and keeps it for later calls. */
  async control(element: Element): Promise<Control> {
    const control = describe(element);
    this.client.remember(control.id, element);
    if (control.password) return control;
    if (control.role === 'window' && (await unlessFaulty(isModal(element))))
      return { ...control, role: 'dialog' };
    const value =
      control.value === undefined ? await unlessFaulty(this.#otherValue(element, control)) : undefined;
    return value === undefined ? control : { ...control, ...preview(value) };
  }

  /** Not every field has a Value pattern. */
  async #otherValue(element: Element, { role }: Control): Promise<string | undefined> {
    if (role === 'combo box') {
      const [chosen] = elementsOf(await (await patternOf(element, 'Selection'))?.ask('GetCurrentSelection'));
      return chosen && String(cached(await this.refresh(chosen), 'name'));
    }
    if ((role !== 'edit' && role !== 'document') || !cached(element, 'hasText')) return undefined;
    const range = await (await patternOf(element, 'Text'))?.ask('get_DocumentRange');
    return range?.ask('GetText', 2 * VALUE_PREVIEW_LENGTH + 2);
  }
}

/** Asked for the sake of dialogs that are drawn inside their window. */
async function isModal(element: Element): Promise<boolean> {
  return Boolean(await (await patternOf(element, 'Window'))?.ask('get_CurrentIsModal'));
}
