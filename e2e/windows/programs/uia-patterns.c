#include "uia-double.h"

#define ACT(self) do { REACH(self->node); if (!property_of(self->node, UIA_IsEnabledPropertyId).boolVal) return ELEMENT_NOT_ENABLED; raise_if_it_does(self->node.window); } while (0)

static void raise_if_it_does(HWND control) {
  if (has_quirk(control, L"raises")) SetForegroundWindow(GetAncestor(control, GA_ROOT));
}

static HRESULT press_menu_key(Node item) {
  BOOL on_bar = menu_items[item.index].parent == MENU_BAR;
  WCHAR key = menu_items[item.index].key;
  PostMessageW(item.window, on_bar ? WM_SYSCOMMAND : WM_CHAR, on_bar ? SC_KEYMENU : key, on_bar ? key : 0);
  return S_OK;
}

/* As in WinForms, this returns only when the button's handler has. */
static HRESULT click(HWND button) {
  ask(GetParent(button), WM_COMMAND, MAKEWPARAM(GetDlgCtrlID(button), BN_CLICKED), (LPARAM)button);
  return S_OK;
}

static HRESULT WINAPI invoke(Object *self) {
  ACT(self);
  if (has_quirk(self->node.window, L"out-of-memory")) return E_OUTOFMEMORY;
  return self->node.kind == MENU_ITEM ? press_menu_key(self->node) : click(self->node.window);
}
VTABLE(IUIAutomationInvokePattern, SLOT(Invoke, invoke))

static HRESULT WINAPI toggle(Object *self) {
  ACT(self);
  ask(self->node.window, BM_SETCHECK, !ask(self->node.window, BM_GETCHECK, 0, 0), 0);
  return click(self->node.window);
}
VTABLE(IUIAutomationTogglePattern, SLOT(Toggle, toggle))

static HRESULT WINAPI set_text(Object *self, BSTR text) {
  ACT(self);
  if (SysStringLen(text) != wcslen(text)) return E_INVALIDARG;
  if (has_quirk(self->node.window, L"ignores-value") || has_pattern(self->node, UIA_SelectionPatternId)) return S_OK;
  if (has_quirk(self->node.window, L"shows-only")) only_show(self->node.window, text);
  else ask(self->node.window, WM_SETTEXT, 0, (LPARAM)text);
  return S_OK;
}
VTABLE(IUIAutomationValuePattern, SLOT(SetValue, set_text))

static HRESULT WINAPI set_number(Object *self, double value) {
  ACT(self);
  ask(self->node.window, TBM_SETPOS, TRUE, value);
  ask(GetParent(self->node.window), WM_HSCROLL, TB_ENDTRACK, (LPARAM)self->node.window);
  return S_OK;
}
VTABLE(IUIAutomationRangeValuePattern, SLOT(SetValue, set_number))

/* As with Windows' proxies, the parent of a list or combo box is not told. */
static HRESULT WINAPI select_item(Object *self) {
  Node node = self->node;
  ACT(self);
  if (node.kind != NATIVE) return ask(node.window, node.kind == ROW ? LB_SETCURSEL : CB_SETCURSEL, node.index, 0) < 0 ? E_FAIL : S_OK;
  for (Node other = move_from(move_from(node, PARENT), FIRST_CHILD); other.kind; other = move_from(other, NEXT)) {
    if (has_pattern(other, UIA_SelectionItemPatternId)) ask(other.window, BM_SETCHECK, other.window == node.window, 0);
  }
  return click(node.window);
}
VTABLE(IUIAutomationSelectionItemPattern, SLOT(Select, select_item))

static HRESULT only(Node node, Object **array) {
  REACH(node);
  append(*array = new_array(), new_element(node));
  return S_OK;
}

static HRESULT WINAPI selection(Object *self, Object **array) {
  return only((Node){OPTION, self->node.window, ask(self->node.window, CB_GETCURSEL, 0, 0)}, array);
}
VTABLE(IUIAutomationSelectionPattern, SLOT(GetCurrentSelection, selection))

static HRESULT WINAPI headers(Object *self, Object **array) { return only((Node){HEADER, self->node.window}, array); }
VTABLE(IUIAutomationTablePattern, SLOT(GetCurrentColumnHeaders, headers))

static HRESULT WINAPI expand(Object *self) {
  ACT(self);
  if (self->node.kind == MENU_ITEM) return press_menu_key(self->node);
  ask(self->node.window, CB_SHOWDROPDOWN, TRUE, 0);
  return S_OK;
}

static HRESULT WINAPI collapse(Object *self) {
  ACT(self);
  HWND window = self->node.window;
  if (self->node.kind == MENU_ITEM) {
    PostMessageW(window, WM_KEYDOWN, VK_MENU, 0);
    for (int tries = 0; tries < 500 && ask(window, WM_ASK_MENU, self->node.index, ASK_OPEN); tries++) Sleep(10);
  } else ask(window, CB_SHOWDROPDOWN, FALSE, 0);
  return S_OK;
}
VTABLE(IUIAutomationExpandCollapsePattern, SLOT(Expand, expand), SLOT(Collapse, collapse))

static HRESULT WINAPI scroll(Object *self, enum ScrollAmount across, enum ScrollAmount down) {
  ACT(self);
  if (across != ScrollAmount_NoAmount || (down != ScrollAmount_SmallIncrement && down != ScrollAmount_SmallDecrement)) return E_INVALIDARG;
  ask(self->node.window, WM_VSCROLL, down == ScrollAmount_SmallIncrement ? SB_LINEDOWN : SB_LINEUP, 0);
  return S_OK;
}
VTABLE(IUIAutomationScrollPattern, SLOT(Scroll, scroll))

static HRESULT WINAPI scroll_into_view(Object *self) {
  REACH(self->node);
  ask(self->node.window, LB_SETTOPINDEX, self->node.index, 0);
  return S_OK;
}
VTABLE(IUIAutomationScrollItemPattern, SLOT(ScrollIntoView, scroll_into_view))

static Object *row(HWND list, int index) {
  Object *element = new_element((Node){ROW, list, index});
  element->is_virtual = property_of(element->node, UIA_IsOffscreenPropertyId).boolVal;
  return element;
}

static HRESULT WINAPI get_item(Object *self, int index, int column, Object **cell) {
  REACH(self->node);
  if (column || index < 0 || index >= row_count(self->node.window)) return E_INVALIDARG;
  *cell = row(self->node.window, index);
  return S_OK;
}
VTABLE(IUIAutomationGridPattern, SLOT(GetItem, get_item))

static HRESULT WINAPI find_item(Object *self, Object *after, PROPERTYID property, VARIANT value, Object **item) {
  REACH(self->node);
  if (after || property != UIA_NamePropertyId || value.vt != VT_BSTR) return E_INVALIDARG;
  int index = ask(self->node.window, LB_FINDSTRINGEXACT, -1, (LPARAM)value.bstrVal);
  *item = index < 0 ? NULL : row(self->node.window, index);
  return S_OK;
}
VTABLE(IUIAutomationItemContainerPattern, SLOT(FindItemByProperty, find_item))

static HRESULT WINAPI realize(Object *self) {
  self->element->is_virtual = FALSE;
  return reach(self->node);
}
VTABLE(IUIAutomationVirtualizedItemPattern, SLOT(Realize, realize))

static HRESULT WINAPI is_modal(Object *self, BOOL *modal) {
  HWND owner = GetWindow(self->node.window, GW_OWNER);
  *modal = owner && !IsWindowEnabled(owner);
  return reach(self->node);
}
VTABLE(IUIAutomationWindowPattern, SLOT(get_CurrentIsModal, is_modal))

static HRESULT WINAPI range_text(Object *self, int most, BSTR *result) {
  REACH(self->node);
  BSTR text = text_of(self->node.window);
  int end = min(self->end, (int)SysStringLen(text)), length = max(end - self->start, 0);
  *result = SysAllocStringLen(text + min(self->start, end), most < 0 ? length : min(most, length));
  SysFreeString(text);
  return S_OK;
}

static HRESULT WINAPI move_endpoint(Object *self, enum TextPatternRangeEndpoint own, Object *other, enum TextPatternRangeEndpoint its) {
  *(own == TextPatternRangeEndpoint_Start ? &self->start : &self->end) = its == TextPatternRangeEndpoint_Start ? other->start : other->end;
  return reach(self->node);
}
VTABLE(IUIAutomationTextRange, SLOT(GetText, range_text), SLOT(MoveEndpointByRange, move_endpoint))

static HRESULT WINAPI range_count(Object *self, int *count) { return *count = self->item_count, S_OK; }
static HRESULT WINAPI range_at(Object *self, int index, Object **range) { return add_ref(*range = self->items[index]), S_OK; }
VTABLE(IUIAutomationTextRangeArray, SLOT(get_Length, range_count), SLOT(GetElement, range_at))

static Object *new_range(Node node, int start, int end) {
  Object *range = NEW(IUIAutomationTextRange);
  range->node = node;
  range->start = start;
  range->end = end;
  return range;
}

static HRESULT WINAPI document_range(Object *self, Object **range) {
  REACH(self->node);
  *range = new_range(self->node, 0, INT_MAX);
  return S_OK;
}

static HRESULT WINAPI selected_ranges(Object *self, Object **ranges) {
  REACH(self->node);
  DWORD ends = ask(self->node.window, EM_GETSEL, 0, 0);
  append(*ranges = NEW(IUIAutomationTextRangeArray), new_range(self->node, LOWORD(ends), HIWORD(ends)));
  return S_OK;
}
VTABLE(IUIAutomationTextPattern, SLOT(get_DocumentRange, document_range), SLOT(GetSelection, selected_ranges))

Object *new_pattern(Object *element, PATTERNID id) {
  if (element->is_virtual ? id != UIA_VirtualizedItemPatternId : !has_pattern(element->node, id)) return NULL;
  Object *pattern = NULL;
#define PATTERN(name) if (id == UIA_##name##PatternId) pattern = NEW(IUIAutomation##name##Pattern);
  PATTERN(Invoke) PATTERN(Toggle) PATTERN(Value) PATTERN(RangeValue) PATTERN(SelectionItem) PATTERN(Selection)
  PATTERN(Table) PATTERN(ExpandCollapse) PATTERN(Scroll) PATTERN(ScrollItem) PATTERN(Grid) PATTERN(ItemContainer)
  PATTERN(VirtualizedItem) PATTERN(Window) PATTERN(Text)
  if (!pattern) return NULL;
  pattern->node = element->node;
  add_ref(pattern->element = element);
  return pattern;
}
