/* The tree and the properties of real windows, as UI Automation would give them. */
#include "uia-double.h"

DWORD timeout_ms = 20000;

Node native(HWND window) { return (Node){window ? NATIVE : NONE, window}; }

LRESULT ask(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
  DWORD_PTR answer = 0;
  SendMessageTimeoutW(window, message, wparam, lparam, 0, timeout_ms, &answer);
  return answer;
}

/* What never changes about a window is kept, as each question is a call to Wine's server. */
typedef struct { HWND window; WCHAR class[64]; LONG style; BOOL top, foreign, cells, raises, drop_down_value; } Facts;

static Facts *facts_of(HWND window) {
  static __thread Facts known[256];
  Facts *facts = &known[HandleToULong(window) / 2 % ARRAYSIZE(known)];
  if (facts->window == window) return facts;
  *facts = (Facts){window, L"", GetWindowLongW(window, GWL_STYLE), GetAncestor(window, GA_ROOT) == window};
  GetClassNameW(window, facts->class, ARRAYSIZE(facts->class));
  if (!wcscmp(facts->class, SLOW_EDITOR_CLASS)) wcscpy(facts->class, L"Edit");
  facts->foreign = has_quirk(window, L"foreign");
  facts->cells = has_quirk(window, L"cells");
  facts->raises = has_quirk(window, L"raises");
  facts->drop_down_value = has_quirk(window, L"drop-down-value");
  return facts;
}

static BOOL is(HWND window, const WCHAR *class) { return !_wcsicmp(facts_of(window)->class, class); }
static LONG style(HWND window) { return facts_of(window)->style; }
static BOOL is_top(HWND window) { return facts_of(window)->top; }
static BOOL is_open(HWND form, int index) { return index == MENU_BAR || ask(form, WM_ASK_MENU, index, ASK_OPEN); }
int row_count(HWND list) { return ask(list, is(list, L"ComboBox") ? CB_GETCOUNT : LB_GETCOUNT, 0, 0); }

static GUITHREADINFO thread_of(HWND window) {
  GUITHREADINFO info = {sizeof info};
  GetGUIThreadInfo(GetWindowThreadProcessId(window, NULL), &info);
  return info;
}

HRESULT reach(Node node) {
  DWORD_PTR answer;
  InterlockedIncrement(&counts.calls);
  if (!IsWindow(node.window)) return ELEMENT_NOT_AVAILABLE;
  /* A window with this title plays one whose application runs as administrator. */
  WCHAR title[16] = L"";
  InternalGetWindowText(GetAncestor(node.window, GA_ROOT), title, ARRAYSIZE(title));
  if (!wcscmp(title, L"Elevated")) return E_ACCESSDENIED;
  if (!SendMessageTimeoutW(node.window, WM_NULL, 0, 0, 0, timeout_ms, &answer)) return IsWindow(node.window) ? TIMED_OUT : ELEMENT_NOT_AVAILABLE;
  return node.kind == MENU_ITEM && !is_open(node.window, menu_items[node.index].parent) ? ELEMENT_NOT_AVAILABLE : S_OK;
}

BSTR text_of(HWND window) {
  int length = is(window, L"Edit") ? ask(window, WM_GETTEXTLENGTH, 0, 0) : 255;
  BSTR room = SysAllocStringLen(NULL, length + 1);
  BSTR text = SysAllocStringLen(room, ask(window, WM_GETTEXT, length + 1, (LPARAM)room));
  SysFreeString(room);
  return text;
}

static struct { HWND field; BSTR shown, own; } pretence;

void only_show(HWND field, BSTR text) {
  pretence.shown = SysAllocString(text);
  pretence.own = text_of(pretence.field = field);
}

static BSTR value_of(HWND window) {
  BSTR own = text_of(window);
  if (window != pretence.field) return own;
  if (wcscmp(own, pretence.own)) return pretence.field = NULL, own;
  return SysFreeString(own), SysAllocString(pretence.shown);
}

static int type_of(Node node) {
  static const int parts[] = {
      [TITLE_BAR] = UIA_TitleBarControlTypeId, [BAR] = UIA_MenuBarControlTypeId, [MENU_ITEM] = UIA_MenuItemControlTypeId,
      [HEADER] = UIA_HeaderItemControlTypeId, [ROW] = UIA_ListItemControlTypeId, [OPTION] = UIA_ListItemControlTypeId};
  HWND window = node.window;
  int button = style(window) & BS_TYPEMASK;
  if (node.kind != NATIVE) return parts[node.kind];
  if (is(window, L"#32768")) return UIA_MenuControlTypeId;
  if (is(window, L"Edit")) return UIA_EditControlTypeId;
  if (is(window, L"Static")) return UIA_TextControlTypeId;
  if (is(window, L"ComboBox")) return UIA_ComboBoxControlTypeId;
  if (is(window, L"ListBox")) return UIA_ListControlTypeId;
  if (is(window, TRACKBAR_CLASSW)) return UIA_SliderControlTypeId;
  if (!is(window, L"Button")) return is_top(window) ? UIA_WindowControlTypeId : UIA_PaneControlTypeId;
  return button == BS_AUTOCHECKBOX ? UIA_CheckBoxControlTypeId : button == BS_AUTORADIOBUTTON ? UIA_RadioButtonControlTypeId : UIA_ButtonControlTypeId;
}

static RECT rect_of(Node node) {
  RECT rect = {0}, client;
  if (node.kind == NATIVE) GetWindowRect(node.window, &rect);
  if (node.kind == HEADER) GetWindowRect(GetWindow(node.window, GW_HWNDPREV), &rect);
  for (int side = ASK_LEFT; node.kind == MENU_ITEM && side <= ASK_BOTTOM; side++) {
    ((LONG *)&rect)[side] = ask(node.window, WM_ASK_MENU, node.index, side);
  }
  if (node.kind == ROW) {
    ask(node.window, LB_GETITEMRECT, node.index, (LPARAM)&rect);
    GetClientRect(node.window, &client);
    if (IntersectRect(&rect, &rect, &client)) MapWindowPoints(node.window, NULL, (POINT *)&rect, 2);
  }
  return rect;
}

static Node menu_item_from(HWND form, int parent, int index, int step) {
  for (; index >= 0 && index < MENU_ITEMS; index += step) {
    if (menu_items[index].parent == parent) return (Node){MENU_ITEM, form, index};
  }
  return native(NULL);
}

/* A menu's window holds the items that lie on it. */
static Node first_in_popup(HWND popup) {
  HWND form = thread_of(popup).hwndMenuOwner;
  RECT frame = rect_of(native(popup));
  for (int index = MENU_ITEMS - 1; is(form, FORM_CLASS) && index >= 0; index--) {
    if (!menu_items[index].opens || !is_open(form, index)) continue;
    Node first = menu_item_from(form, index, 0, 1);
    RECT rect = rect_of(first);
    if (PtInRect(&frame, (POINT){(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2})) return first;
  }
  return native(NULL);
}

static Node visible_from(HWND window, UINT direction) {
  while (window && !(GetWindowLongW(window, GWL_STYLE) & WS_VISIBLE)) window = GetWindow(window, direction);
  return native(window);
}

static Node part(Kind kind, HWND list, int index) {
  if (kind == ROW && index < 0) return (Node){HEADER, list};
  if (index < 0 || index >= row_count(list)) return native(NULL);
  if (kind == ROW) InterlockedIncrement(&counts.rows);
  return (Node){kind, list, index};
}

static Node first_child(Node node) {
  HWND window = node.window;
  if (node.kind == BAR) return menu_item_from(window, MENU_BAR, 0, 1);
  if (node.kind != NATIVE) return native(NULL);
  switch (type_of(node)) {
  case UIA_MenuControlTypeId: return first_in_popup(window);
  case UIA_WindowControlTypeId: return (Node){TITLE_BAR, window};
  case UIA_ListControlTypeId: return (Node){HEADER, window};
  /* As in WPF, the options exist only while the box is open. */
  case UIA_ComboBoxControlTypeId: return ask(window, CB_GETDROPPEDSTATE, 0, 0) ? part(OPTION, window, 0) : native(NULL);
  default: return visible_from(GetWindow(window, GW_CHILD), GW_HWNDNEXT);
  }
}

Node move_from(Node node, Move move) {
  HWND window = node.window;
  int step = move == NEXT ? 1 : -1;
  UINT direction = move == NEXT ? GW_HWNDNEXT : GW_HWNDPREV;
  if (move == FIRST_CHILD) return first_child(node);
  if (move == PARENT) return native(node.kind != NATIVE ? window : is_top(window) ? NULL : GetParent(window));
  switch (node.kind) {
  case ROW:
  case OPTION: return part(node.kind, window, node.index + step);
  case HEADER: return move == NEXT ? part(ROW, window, 0) : native(NULL);
  case MENU_ITEM: return menu_item_from(window, menu_items[node.index].parent, node.index + step, step);
  case NATIVE: return is_top(window) ? native(NULL) : visible_from(GetWindow(window, direction), direction);
  default:
    if (move != NEXT) return native(NULL);
    if (node.kind == TITLE_BAR && is(window, FORM_CLASS)) return (Node){BAR, window};
    return visible_from(GetWindow(window, GW_CHILD), GW_HWNDNEXT);
  }
}

static Node descend(Node node, POINT point) {
  if (node.kind == NATIVE && type_of(node) == UIA_ListControlTypeId) {
    ScreenToClient(node.window, &point);
    return part(ROW, node.window, ask(node.window, LB_GETTOPINDEX, 0, 0) + point.y / ask(node.window, LB_GETITEMHEIGHT, 0, 0));
  }
  for (Node child = first_child(node); child.kind; child = move_from(child, NEXT)) {
    RECT rect = rect_of(child);
    Node inner = child.kind == BAR || PtInRect(&rect, point) ? descend(child, point) : native(NULL);
    if (inner.kind && inner.kind != BAR) return inner;
  }
  return node;
}

Node node_at(POINT point) { return descend(native(GetAncestor(WindowFromPoint(point), GA_ROOT)), point); }

BOOL has_pattern(Node node, PATTERNID pattern) {
  int type = type_of(node);
  BOOL opens = node.kind == MENU_ITEM && menu_items[node.index].opens;
  switch (pattern) {
  case UIA_InvokePatternId: return type == UIA_ButtonControlTypeId || (node.kind == MENU_ITEM && !opens);
  case UIA_ValuePatternId: return type == UIA_EditControlTypeId || (type == UIA_ComboBoxControlTypeId && facts_of(node.window)->drop_down_value);
  case UIA_TextPatternId: return type == UIA_EditControlTypeId && !facts_of(node.window)->foreign;
  case UIA_RangeValuePatternId: return type == UIA_SliderControlTypeId;
  case UIA_TogglePatternId: return type == UIA_CheckBoxControlTypeId;
  case UIA_SelectionPatternId: return type == UIA_ComboBoxControlTypeId;
  case UIA_SelectionItemPatternId: return type == UIA_RadioButtonControlTypeId || type == UIA_ListItemControlTypeId;
  case UIA_ExpandCollapsePatternId: return type == UIA_ComboBoxControlTypeId || opens;
  case UIA_GridPatternId:
  case UIA_TablePatternId:
  case UIA_ScrollPatternId:
  case UIA_ItemContainerPatternId: return type == UIA_ListControlTypeId;
  case UIA_GridItemPatternId:
  case UIA_ScrollItemPatternId: return node.kind == ROW;
  case UIA_WindowPatternId: return type == UIA_WindowControlTypeId;
  default: return FALSE;
  }
}

static VARIANT of_int(LONG value) { return (VARIANT){.vt = VT_I4, .lVal = value}; }
static VARIANT of_bool(BOOL value) { return (VARIANT){.vt = VT_BOOL, .boolVal = value ? VARIANT_TRUE : VARIANT_FALSE}; }
static VARIANT of_double(double value) { return (VARIANT){.vt = VT_R8, .dblVal = value}; }
static VARIANT of_string(BSTR value) { return (VARIANT){.vt = VT_BSTR, .bstrVal = value}; }

static VARIANT of_array(VARTYPE type, const void *items, int count) {
  SAFEARRAY *array = SafeArrayCreateVector(type, 0, count);
  memcpy(array->pvData, items, count * array->cbElements);
  return (VARIANT){.vt = VT_ARRAY | type, .parray = array};
}

static BSTR name_of(Node node) {
  WCHAR text[256] = L"";
  int type = type_of(node);
  BOOL labelled = node.kind == HEADER || type == UIA_EditControlTypeId || type == UIA_ComboBoxControlTypeId || type == UIA_SliderControlTypeId;
  HWND label = labelled ? GetWindow(node.window, GW_HWNDPREV) : NULL;
  if (labelled) return is(label, L"Static") ? text_of(label) : NULL;
  if (node.kind == MENU_ITEM) return SysAllocString(menu_items[node.index].name);
  if (node.kind == ROW || node.kind == OPTION) ask(node.window, node.kind == ROW ? LB_GETTEXT : CB_GETLBTEXT, node.index, (LPARAM)text);
  return node.kind == NATIVE ? text_of(node.window) : SysAllocString(text);
}

static BOOL is_selected(Node node) {
  if (node.kind == NATIVE) return type_of(node) == UIA_RadioButtonControlTypeId && ask(node.window, BM_GETCHECK, 0, 0);
  return has_pattern(node, UIA_SelectionItemPatternId) && ask(node.window, node.kind == ROW ? LB_GETCURSEL : CB_GETCURSEL, 0, 0) == node.index;
}

static int expand_state(Node node) {
  if (!has_pattern(node, UIA_ExpandCollapsePatternId)) return ExpandCollapseState_LeafNode;
  BOOL open = node.kind == MENU_ITEM ? is_open(node.window, node.index) : ask(node.window, CB_GETDROPPEDSTATE, 0, 0);
  return open ? ExpandCollapseState_Expanded : ExpandCollapseState_Collapsed;
}

static double rows_in_view(HWND list) {
  RECT client;
  GetClientRect(list, &client);
  return client.bottom / ask(list, LB_GETITEMHEIGHT, 0, 0);
}

VARIANT property_of(Node node, PROPERTYID property) {
  HWND window = node.window;
  BOOL own = node.kind == NATIVE;
  DWORD pid;
  RECT rect;
#define AVAILABLE(name) case UIA_Is##name##PatternAvailablePropertyId: return of_bool(has_pattern(node, UIA_##name##PatternId));
#define WITH(name, value) (has_pattern(node, UIA_##name##PatternId) ? (value) : 0)
  switch (property) {
  AVAILABLE(Invoke) AVAILABLE(Value) AVAILABLE(Text) AVAILABLE(RangeValue) AVAILABLE(Toggle) AVAILABLE(Scroll)
  AVAILABLE(SelectionItem) AVAILABLE(ExpandCollapse) AVAILABLE(Grid) AVAILABLE(GridItem)
  case UIA_RuntimeIdPropertyId: return of_array(VT_I4, (int[]){42, HandleToLong(window), node.kind, node.index}, own ? 2 : 4);
  case UIA_ControlTypePropertyId: return of_int(facts_of(window)->cells && is(window, L"Edit") ? UIA_DataItemControlTypeId : type_of(node));
  case UIA_FrameworkIdPropertyId: return of_string(SysAllocString(facts_of(window)->raises ? L"XAML" : L"Win32"));
  case UIA_NamePropertyId: return of_string(name_of(node));
  /* A foreign field is drawn by its toolkit, and has no window of its own. */
  case UIA_NativeWindowHandlePropertyId: return of_int(own && !(facts_of(window)->foreign && is(window, L"Edit")) ? HandleToLong(window) : 0);
  case UIA_ProcessIdPropertyId: GetWindowThreadProcessId(window, &pid); return of_int(pid);
  case UIA_ClassNamePropertyId: return of_string(SysAllocString(own ? facts_of(window)->class : L""));
  case UIA_BoundingRectanglePropertyId:
    rect = rect_of(node);
    return of_array(VT_R8, (double[]){rect.left, rect.top, rect.right - rect.left, rect.bottom - rect.top}, 4);
  case UIA_IsOffscreenPropertyId: return of_bool(node.kind == ROW && (rect = rect_of(node), IsRectEmpty(&rect)));
  case UIA_IsEnabledPropertyId: return of_bool(node.kind == MENU_ITEM ? menu_items[node.index].enabled : IsWindowEnabled(window));
  case UIA_IsKeyboardFocusablePropertyId: return of_bool(own && !is(window, L"Static"));
  case UIA_HasKeyboardFocusPropertyId: return of_bool(own && thread_of(window).hwndFocus == window);
  case UIA_IsPasswordPropertyId: return of_bool(is(window, L"Edit") && style(window) & ES_PASSWORD);
  case UIA_IsControlElementPropertyId: return of_bool(!is(window, L"Static") || (style(window) & SS_TYPEMASK) != SS_ETCHEDHORZ);
  case UIA_IsContentElementPropertyId: return of_bool(node.kind != TITLE_BAR && node.kind != HEADER && property_of(node, UIA_IsControlElementPropertyId).boolVal);
  /* A password too, as a careless provider would. */
  case UIA_ValueValuePropertyId: return of_string(WITH(Value, value_of(window)));
  case UIA_ValueIsReadOnlyPropertyId: return of_bool(!WITH(Value, !(style(window) & ES_READONLY)));
  case UIA_RangeValueValuePropertyId: return of_double(WITH(RangeValue, ask(window, TBM_GETPOS, 0, 0)));
  case UIA_RangeValueIsReadOnlyPropertyId: return of_bool(!WITH(RangeValue, TRUE));
  case UIA_RangeValueMinimumPropertyId: return of_double(WITH(RangeValue, ask(window, TBM_GETRANGEMIN, 0, 0)));
  case UIA_RangeValueMaximumPropertyId: return of_double(WITH(RangeValue, ask(window, TBM_GETRANGEMAX, 0, 0)));
  case UIA_ToggleToggleStatePropertyId: return of_int(has_pattern(node, UIA_TogglePatternId) ? ask(window, BM_GETCHECK, 0, 0) : ToggleState_Indeterminate);
  case UIA_SelectionItemIsSelectedPropertyId: return of_bool(is_selected(node));
  case UIA_ExpandCollapseExpandCollapseStatePropertyId: return of_int(expand_state(node));
  case UIA_GridRowCountPropertyId: return of_int(WITH(Grid, row_count(window)));
  case UIA_GridColumnCountPropertyId: return of_int(WITH(Grid, 1));
  case UIA_GridItemRowPropertyId: return of_int(WITH(GridItem, node.index));
  case UIA_GridItemColumnPropertyId: return of_int(0);
  case UIA_ScrollHorizontallyScrollablePropertyId: return of_bool(FALSE);
  case UIA_ScrollVerticallyScrollablePropertyId: return of_bool(WITH(Scroll, row_count(window) > rows_in_view(window)));
  case UIA_ScrollVerticalViewSizePropertyId: return of_double(WITH(Scroll, 100 * rows_in_view(window) / row_count(window)));
  case UIA_ScrollVerticalScrollPercentPropertyId:
    return of_double(WITH(Scroll, 100 * ask(window, LB_GETTOPINDEX, 0, 0) / (row_count(window) - rows_in_view(window))));
  default: return (VARIANT){.vt = VT_EMPTY};
  }
}
