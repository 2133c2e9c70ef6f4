import { DeskhandError, pickOption, type Control, type ControlAction, type Role } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { cannot, requireWorkable } from '../controls/accessibility.ts';
import { announceChoice, editOf, editTraits, replaceSelection } from '../controls/native-controls.ts';
import { waitFor } from '../wait-for.ts';
import { elementsOf, type Element } from './client.ts';
import { findNamed } from './contents.ts';
import { describe, handleOf, properties } from './control.ts';
import { stepper } from './rows.ts';
import { patternOf, unlessFaulty, type PatternName, type Visit } from './visit.ts';

/** Invoking one of these opens it, as a double click would. */
const SELECTED_BY_CLICK = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);
const LINES_PER_NOTCH = 3;
const OPTIONS_APPEAR_MS = 2000;
const scrollAxes = [
  ['dx', C.UIA_ScrollHorizontallyScrollablePropertyId, 'sideways'],
  ['dy', C.UIA_ScrollVerticallyScrollablePropertyId, 'up or down'],
] as const;

function meaningOfClick({ role, can, expanded }: Control): ControlAction {
  if (can.includes('select') && SELECTED_BY_CLICK.has(role)) return { type: 'select' };
  const opens = can.includes('expand') && (role === 'menu item' || !can.includes('invoke'));
  if (opens) return { type: 'expand', expanded: !expanded };
  if (can.includes('invoke')) return { type: 'invoke' };
  return { type: can.includes('toggle') ? 'toggle' : can.includes('select') ? 'select' : 'invoke' };
}

async function optionsOf(visit: Visit, box: Element) {
  const condition = visit.automation.call(
    'CreatePropertyCondition',
    properties.type,
    C.UIA_ListItemControlTypeId,
  );
  const items = await box.ask(
    'FindAllBuildCache',
    C.TreeScope_Descendants,
    condition,
    visit.client.request('element'),
  );
  return elementsOf(items).map((element) => ({ element, name: describe(element).name }));
}

async function selectOption(visit: Visit, box: Element, control: Control, option: string): Promise<void> {
  const found = await waitFor(OPTIONS_APPEAR_MS, visit.signal, async () => {
    const exact = await findNamed(visit, box, option);
    if (exact && describe(exact).can.includes('select')) return [{ element: exact, name: option }];
    const options = await optionsOf(visit, box);
    return options.length ? options : undefined;
  });
  const { element } = pickOption(found ?? [], option, JSON.stringify(control.name));
  const item = await patternOf(element, 'SelectionItem');
  if (!item) throw cannot(control, 'have an option chosen');
  await item.ask('Select');
  announceChoice(handleOf(box));
}

/** Many combo boxes make their options only when they open. */
async function choose(visit: Visit, box: Element, control: Control, option: string): Promise<void> {
  const opener = control.expanded === false ? await patternOf(box, 'ExpandCollapse') : undefined;
  await opener?.ask('Expand');
  try {
    await selectOption(visit, box, control, option);
  } finally {
    if (opener) await unlessFaulty(opener.ask('Collapse'));
  }
}

export async function prepareAction(
  visit: Visit,
  element: Element,
  asked: ControlAction,
): Promise<() => Promise<unknown>> {
  const control = describe(element);
  requireWorkable(control, asked);
  const action = asked.type === 'invoke' ? meaningOfClick(control) : asked;
  const need = async <Name extends PatternName>(name: Name, what: string) => {
    const pattern = await patternOf(element, name);
    if (!pattern) throw cannot(control, what);
    return pattern;
  };
  const handle = handleOf(element);

  switch (action.type) {
    case 'invoke': {
      const pattern = await need('Invoke', 'be invoked');
      return () => pattern.ask('Invoke');
    }
    case 'toggle': {
      const pattern = await need('Toggle', 'be toggled');
      return () => pattern.ask('Toggle');
    }
    case 'select': {
      const pattern = await need('SelectionItem', 'be selected');
      const list =
        control.role === 'list item' ? await stepper(visit, 'control')('parent', element) : undefined;
      return () => pattern.ask('Select').then(() => list && announceChoice(handleOf(list)));
    }
    case 'expand': {
      const pattern = await need('ExpandCollapse', 'be opened or closed');
      return () => pattern.ask(action.expanded ? 'Expand' : 'Collapse');
    }
    case 'focus':
      if (!control.can.includes('focus')) throw cannot(control, 'take the focus');
      return () => element.ask('SetFocus');
    case 'leave':
      throw cannot(control, 'be left');
    case 'scrollTo':
      throw cannot(control, 'be scrolled to a place');
    case 'selectText':
    case 'selectCells':
      throw cannot(control, 'have a part selected');
    case 'scrollIntoView': {
      const pattern = await need('ScrollItem', 'be scrolled to');
      return () => pattern.ask('ScrollIntoView');
    }
    case 'insertText':
      if (!editTraits(handle)) throw cannot(control, 'take text at its caret');
      return () => replaceSelection(handle, action.text, { all: false });
    case 'setText': {
      const edit = editOf(handle);
      if (edit) return () => replaceSelection(edit, action.text, { all: true });
      if (control.role === 'combo box' && !control.can.includes('text'))
        return () => choose(visit, element, control, action.text);
      const pattern = await need('Value', 'take text');
      return () => pattern.ask('SetValue', action.text);
    }
    case 'setRange': {
      if (!control.can.includes('range')) throw cannot(control, 'take a number');
      const pattern = await need('RangeValue', 'take a number');
      const { min, max } = control.range ?? { min: -Infinity, max: Infinity };
      if (action.value < min || action.value > max) {
        throw new DeskhandError('invalid_request', `${action.value} is not between ${min} and ${max}.`);
      }
      return () => pattern.ask('SetValue', action.value);
    }
    case 'choose':
      if (control.role !== 'combo box' && control.role !== 'list')
        throw cannot(control, 'have an option chosen');
      return () => choose(visit, element, control, action.option);
    case 'scroll': {
      const pattern = await need('Scroll', 'be scrolled');
      // A control has the pattern also while all its contents fit, and then fails the call.
      for (const [axis, property, way] of scrollAxes) {
        if (action[axis] && (await element.ask('GetCurrentPropertyValueEx', property, 0)) === false)
          throw cannot(control, `be scrolled ${way}`);
      }
      const amount = (notches: number, line: number) => {
        if (line >= Math.abs(notches) * LINES_PER_NOTCH) return C.ScrollAmount_NoAmount;
        return notches > 0 ? C.ScrollAmount_SmallIncrement : C.ScrollAmount_SmallDecrement;
      };
      return async () => {
        for (
          let line = 0;
          line < Math.max(Math.abs(action.dx), Math.abs(action.dy)) * LINES_PER_NOTCH;
          line++
        ) {
          visit.signal.throwIfAborted();
          await pattern.ask('Scroll', amount(action.dx, line), amount(action.dy, line));
        }
      };
    }
  }
}
