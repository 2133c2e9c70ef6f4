import type { Capability, Control, ControlId, Rect, Role } from '../../port/index.ts';
import { ComError, failedWith, type Com } from '../api/com.ts';
import { C } from '../api/constants.ts';
import type { VariantValue } from '../api/variant.ts';
import { withEditTraits } from '../controls/accessibility.ts';
import { editTraits, isClosedDropDown, isHiddenWindow } from '../controls/native-controls.ts';
import { listMonitors } from '../system/window-facts.ts';
import { preview } from '../text.ts';

type Element = Com<'IUIAutomationElement'>;

export const properties = {
  runtimeId: C.UIA_RuntimeIdPropertyId,
  type: C.UIA_ControlTypePropertyId,
  localizedType: C.UIA_LocalizedControlTypePropertyId,
  name: C.UIA_NamePropertyId,
  automationId: C.UIA_AutomationIdPropertyId,
  className: C.UIA_ClassNamePropertyId,
  framework: C.UIA_FrameworkIdPropertyId,
  aria: C.UIA_AriaPropertiesPropertyId,
  help: C.UIA_HelpTextPropertyId,
  bounds: C.UIA_BoundingRectanglePropertyId,
  handle: C.UIA_NativeWindowHandlePropertyId,
  enabled: C.UIA_IsEnabledPropertyId,
  focusable: C.UIA_IsKeyboardFocusablePropertyId,
  focused: C.UIA_HasKeyboardFocusPropertyId,
  offscreen: C.UIA_IsOffscreenPropertyId,
  password: C.UIA_IsPasswordPropertyId,
  dialog: C.UIA_IsDialogPropertyId,
  hasInvoke: C.UIA_IsInvokePatternAvailablePropertyId,
  hasText: C.UIA_IsTextPatternAvailablePropertyId,
  hasScroll: C.UIA_IsScrollPatternAvailablePropertyId,
  hasValue: C.UIA_IsValuePatternAvailablePropertyId,
  value: C.UIA_ValueValuePropertyId,
  readOnly: C.UIA_ValueIsReadOnlyPropertyId,
  hasRange: C.UIA_IsRangeValuePatternAvailablePropertyId,
  rangeValue: C.UIA_RangeValueValuePropertyId,
  rangeReadOnly: C.UIA_RangeValueIsReadOnlyPropertyId,
  rangeMin: C.UIA_RangeValueMinimumPropertyId,
  rangeMax: C.UIA_RangeValueMaximumPropertyId,
  hasToggle: C.UIA_IsTogglePatternAvailablePropertyId,
  toggleState: C.UIA_ToggleToggleStatePropertyId,
  hasSelect: C.UIA_IsSelectionItemPatternAvailablePropertyId,
  selected: C.UIA_SelectionItemIsSelectedPropertyId,
  hasExpand: C.UIA_IsExpandCollapsePatternAvailablePropertyId,
  expandState: C.UIA_ExpandCollapseExpandCollapseStatePropertyId,
  hasGrid: C.UIA_IsGridPatternAvailablePropertyId,
  rows: C.UIA_GridRowCountPropertyId,
  columns: C.UIA_GridColumnCountPropertyId,
  hasCell: C.UIA_IsGridItemPatternAvailablePropertyId,
  row: C.UIA_GridItemRowPropertyId,
  column: C.UIA_GridItemColumnPropertyId,
};

/** Unknown to Windows before 10 1809. */
export const optionalProperties = new Set<number>([properties.dialog]);

/** The tallest that a field of one line is drawn, at a scale of 1. */
const ONE_LINE_PIXELS = 56;
/** These bring their window to the front at any pattern call. */
const SELF_RAISING = /^(XAML|WinUI|WPF|Chrome)$/;
// prettier-ignore
const keptWithoutPlace = new Set<Role>([
  'window', 'dialog', 'pane', 'group', 'custom', 'menu', 'menu item', 'list item', 'data item', 'tree item',
]);

export const collectionTypes = [
  C.UIA_ListControlTypeId,
  C.UIA_TreeControlTypeId,
  C.UIA_TableControlTypeId,
  C.UIA_DataGridControlTypeId,
  C.UIA_DocumentControlTypeId,
];

const roles = new Map<unknown, Role>([
  [C.UIA_AppBarControlTypeId, 'app bar'],
  [C.UIA_ButtonControlTypeId, 'button'],
  [C.UIA_CalendarControlTypeId, 'calendar'],
  [C.UIA_CheckBoxControlTypeId, 'check box'],
  [C.UIA_ComboBoxControlTypeId, 'combo box'],
  [C.UIA_DataGridControlTypeId, 'data grid'],
  [C.UIA_DataItemControlTypeId, 'data item'],
  [C.UIA_DocumentControlTypeId, 'document'],
  [C.UIA_EditControlTypeId, 'edit'],
  [C.UIA_GroupControlTypeId, 'group'],
  [C.UIA_HeaderControlTypeId, 'header'],
  [C.UIA_HeaderItemControlTypeId, 'header item'],
  [C.UIA_HyperlinkControlTypeId, 'hyperlink'],
  [C.UIA_ImageControlTypeId, 'image'],
  [C.UIA_ListControlTypeId, 'list'],
  [C.UIA_ListItemControlTypeId, 'list item'],
  [C.UIA_MenuBarControlTypeId, 'menu bar'],
  [C.UIA_MenuControlTypeId, 'menu'],
  [C.UIA_MenuItemControlTypeId, 'menu item'],
  [C.UIA_PaneControlTypeId, 'pane'],
  [C.UIA_ProgressBarControlTypeId, 'progress bar'],
  [C.UIA_RadioButtonControlTypeId, 'radio button'],
  [C.UIA_ScrollBarControlTypeId, 'scroll bar'],
  [C.UIA_SemanticZoomControlTypeId, 'semantic zoom'],
  [C.UIA_SeparatorControlTypeId, 'separator'],
  [C.UIA_SliderControlTypeId, 'slider'],
  [C.UIA_SpinnerControlTypeId, 'spinner'],
  [C.UIA_SplitButtonControlTypeId, 'split button'],
  [C.UIA_StatusBarControlTypeId, 'status bar'],
  [C.UIA_TabControlTypeId, 'tab'],
  [C.UIA_TabItemControlTypeId, 'tab item'],
  [C.UIA_TableControlTypeId, 'table'],
  [C.UIA_TextControlTypeId, 'text'],
  [C.UIA_ThumbControlTypeId, 'thumb'],
  [C.UIA_TitleBarControlTypeId, 'title bar'],
  [C.UIA_ToolBarControlTypeId, 'tool bar'],
  [C.UIA_ToolTipControlTypeId, 'tool tip'],
  [C.UIA_TreeControlTypeId, 'tree'],
  [C.UIA_TreeItemControlTypeId, 'tree item'],
  [C.UIA_WindowControlTypeId, 'window'],
]);

/** A property from the element's cache. That of a missing pattern reads as its default; a withheld one has none. */
export function cached(element: Element, property: keyof typeof properties): VariantValue {
  try {
    return element.call('GetCachedPropertyValueEx', properties[property], 0);
  } catch (error) {
    if (failedWith(error, C.UIA_E_NOTSUPPORTED)) return undefined;
    if (error instanceof ComError && optionalProperties.has(properties[property])) return undefined;
    throw error;
  }
}

export const handleOf = (element: Element): number => Number(cached(element, 'handle') ?? 0);

function boundsOf(element: Element): Rect | undefined {
  const rect = cached(element, 'bounds');
  if (!Array.isArray(rect) || !rect.every(Number.isFinite)) return undefined;
  const [x = 0, y = 0, width = 0, height = 0] = rect.map(Math.round);
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** A few providers give no runtime id; such a control is known by what and where it is. */
export function idOf(element: Element): ControlId {
  const runtimeId = cached(element, 'runtimeId');
  if (Array.isArray(runtimeId) && runtimeId.length) return runtimeId.join('.');
  return JSON.stringify([cached(element, 'type'), cached(element, 'name'), cached(element, 'bounds')]);
}

const descriptions = new WeakMap<Element, Control>();

/** An element's cache never changes, so it is read once. */
export function describe(element: Element): Control {
  const control = descriptions.get(element) ?? controlOf(element);
  descriptions.set(element, control);
  return control;
}

/** UI Automation has no word for this. A page tells; otherwise the field's text or shape does. */
function holdsLines({ value = '', bounds }: Control, aria: string): boolean {
  const told = /\bmultiline=(\w+)/.exec(aria)?.[1];
  if (told) return told === 'true';
  return (
    value.includes('\n') ||
    (bounds?.height ?? 0) > ONE_LINE_PIXELS * Math.max(1, ...listMonitors().map(({ scale }) => scale))
  );
}

/** WPF lists what is collapsed, with no place. What it has only scrolled away keeps its place. */
function isCollapsed({ offscreen, bounds, role }: Control, framework: string): boolean {
  return framework === 'WPF' && offscreen && !bounds && !keptWithoutPlace.has(role);
}

/**
 * A closed drop-down, and a grid's cell as Excel's are, offer a Value pattern that accepts a text and ignores it. Their
 * values are chosen, or typed into the field that they have or open.
 */
function takesText(element: Element, role: Role): boolean {
  if (role !== 'combo box') return role !== 'data item';
  return cached(element, 'hasText') === true && !isClosedDropDown(handleOf(element));
}

function controlOf(element: Element): Control {
  const is = (property: keyof typeof properties) => cached(element, property) === true;
  const text = (property: keyof typeof properties) => String(cached(element, property) ?? '');
  const number = (property: keyof typeof properties) => Number(cached(element, property) ?? 0);
  const role = is('dialog') ? 'dialog' : (roles.get(cached(element, 'type')) ?? 'custom');
  const can: Capability[] = [];
  const control: Control = {
    id: idOf(element),
    role,
    nativeRole: text('localizedType') || role,
    name: text('name'),
    automationId: text('automationId') || undefined,
    className: text('className') || undefined,
    help: text('help') || undefined,
    bounds: boundsOf(element),
    enabled: is('enabled'),
    focused: is('focused'),
    offscreen: is('offscreen'),
    password: is('password') || undefined,
    can,
  };
  if (is('hasInvoke')) can.push('invoke');
  if (is('hasValue')) {
    Object.assign(control, control.password ? {} : preview(text('value')), { readOnly: is('readOnly') });
    if (!control.readOnly && takesText(element, role)) can.push('text');
  }
  if (is('hasRange')) {
    control.value = String(number('rangeValue'));
    control.range = { min: number('rangeMin'), max: number('rangeMax') };
    if (!is('rangeReadOnly')) can.push('range');
  }
  if (is('hasToggle')) {
    const state = number('toggleState');
    control.checked = state === C.ToggleState_Indeterminate ? 'mixed' : state === C.ToggleState_On;
    can.push('toggle');
  }
  if (is('hasSelect')) {
    control[role === 'radio button' ? 'checked' : 'selected'] = is('selected');
    can.push('select');
  }
  if (is('hasExpand') && number('expandState') !== C.ExpandCollapseState_LeafNode) {
    control.expanded = number('expandState') !== C.ExpandCollapseState_Collapsed;
    can.push('expand');
  }
  if (is('hasScroll')) can.push('scroll');
  if (is('focusable')) can.push('focus');
  if (is('hasGrid')) control.grid = { rows: number('rows'), columns: number('columns') };
  if (is('hasCell')) control.cell = { row: number('row'), column: number('column') };
  if (role === 'document' && !control.readOnly) control.multiline = true;
  if (role === 'edit' && holdsLines(control, text('aria'))) control.multiline = true;
  if (SELF_RAISING.test(text('framework'))) control.takesKeyboard = true;
  if (can.includes('text') && !editTraits(handleOf(element))) control.insertsByKeys = true;
  if (isHiddenWindow(handleOf(element)) || isCollapsed(control, text('framework'))) control.hidden = true;
  const described = withEditTraits(control, handleOf(element));
  // Windows calls a native edit of several lines a document, and may give it no Value pattern.
  if (described.readOnly === false && editTraits(handleOf(element)) && !can.includes('text'))
    can.push('text');
  return described;
}
