/* Elements, caches, conditions, walkers and events, and the library's entry points. */
#define INITGUID
#include "uia-double.h"
#include <stdio.h>

Counts counts;

static HRESULT WINAPI trap(void) { return InterlockedIncrement(&counts.unexpected), E_UNEXPECTED; }

void trap_empty_slots(void *vtable, size_t size) {
  for (void **slot = vtable; size; slot++, size -= sizeof *slot) {
    if (!*slot) *slot = trap;
  }
}

Object *new_object(const void *vtable, const IID *iid) {
  Object *object = calloc(1, sizeof *object);
  object->vtable = vtable;
  object->iid = iid;
  object->references = 1;
  InterlockedIncrement(&counts.live);
  return object;
}

void append(Object *to, Object *item) {
  to->items = realloc(to->items, ++to->item_count * sizeof item);
  to->items[to->item_count - 1] = item;
}

HRESULT WINAPI query(Object *self, REFIID iid, void **result) {
  BOOL is_base = self->iid == &IID_IUIAutomation2 && IsEqualIID(iid, &IID_IUIAutomation);
  *result = is_base || IsEqualIID(iid, self->iid) || IsEqualIID(iid, &IID_IUnknown) ? self : NULL;
  return *result ? (add_ref(self), S_OK) : E_NOINTERFACE;
}

ULONG WINAPI add_ref(Object *self) { return InterlockedIncrement(&self->references); }

ULONG WINAPI release(Object *self) {
  LONG left = InterlockedDecrement(&self->references);
  if (left) return left;
  for (int index = 0; index < self->property_count; index++) VariantClear(&self->values[index]);
  for (int index = 0; index < self->item_count; index++) release(self->items[index]);
  if (self->element) release(self->element);
  free(self->items);
  /* A use after release must crash, not work by luck. */
  SecureZeroMemory(self, sizeof *self);
  free(self);
  InterlockedDecrement(&counts.live);
  return 0;
}

static Object *shared(Object *object) { return add_ref(object), object; }

VTABLE(IUIAutomationCondition)

static BOOL fits(Node node, Object *condition) {
  if (condition->item_count) return fits(node, condition->items[0]) || fits(node, condition->items[1]);
  if (!condition->property_count) return TRUE;
  VARIANT value = property_of(node, condition->properties[0]);
  BOOL equal = value.vt == condition->values[0].vt && VarCmp(&value, condition->values, LOCALE_INVARIANT, 0) == VARCMP_EQ;
  VariantClear(&value);
  return equal;
}

/* What a view leaves out here never has children, so it is simply passed over. */
static Node move_in(Object *view, Node node, Move move) {
  node = move_from(node, move);
  while (node.kind && !fits(node, view)) node = move_from(node, move == FIRST_CHILD ? NEXT : move);
  return node;
}

static Object *with_cache(Node node, Object *request, int scope) {
  if (!node.kind) return NULL;
  Object *element = new_element(node), *view = request->items[0];
  for (int index = 0; scope & TreeScope_Element && index < request->property_count; index++) {
    element->properties[element->property_count++] = request->properties[index];
    element->values[index] = property_of(node, request->properties[index]);
  }
  element->has_children = scope & (TreeScope_Children | TreeScope_Descendants);
  if (!element->has_children) return element;
  for (Node child = move_in(view, node, FIRST_CHILD); child.kind; child = move_in(view, child, NEXT)) {
    append(element, with_cache(child, request, scope & TreeScope_Descendants ? TreeScope_Subtree : TreeScope_Element));
  }
  return element;
}

static HRESULT WINAPI length(Object *self, int *count) { return *count = self->item_count, S_OK; }

static HRESULT WINAPI item_at(Object *self, int index, Object **item) {
  return index < 0 || index >= self->item_count ? E_INVALIDARG : (*item = shared(self->items[index]), S_OK);
}
VTABLE(IUIAutomationElementArray, SLOT(get_Length, length), SLOT(GetElement, item_at))
Object *new_array(void) { return NEW(IUIAutomationElementArray); }

static HRESULT WINAPI build_cache(Object *self, Object *request, Object **element) {
  REACH(self->node);
  if (self->is_virtual) return ELEMENT_NOT_AVAILABLE;
  *element = with_cache(self->node, request, request->scope);
  return S_OK;
}

/* A provider may refuse a property or a pattern outright. Here title bars do the one, and combo boxes the other. */
static const HRESULT NOT_SUPPORTED = 0x80040204;

static HRESULT WINAPI cached_property(Object *self, PROPERTYID property, BOOL without_default, VARIANT *value) {
  if (self->node.kind == TITLE_BAR && property == UIA_HelpTextPropertyId) return NOT_SUPPORTED;
  for (int index = 0; index < self->property_count; index++) {
    if (self->properties[index] == property) return VariantCopy(value, &self->values[index]);
  }
  return E_INVALIDARG;
}

static HRESULT WINAPI current_property(Object *self, PROPERTYID property, BOOL without_default, VARIANT *value) {
  REACH(self->node);
  *value = property_of(self->node, property);
  return S_OK;
}

static HRESULT WINAPI cached_children(Object *self, Object **array) {
  if (!self->has_children) return E_INVALIDARG;
  *array = self->item_count ? new_array() : NULL;
  for (int index = 0; index < self->item_count; index++) append(*array, shared(self->items[index]));
  return S_OK;
}

static HRESULT WINAPI current_pattern(Object *self, PATTERNID id, Object **pattern) {
  REACH(self->node);
  *pattern = new_pattern(self, id);
  return !*pattern && has_pattern(self->node, UIA_SelectionPatternId) ? NOT_SUPPORTED : S_OK;
}

static void search(Node node, Object *condition, Object *request, Object *found, int most) {
  for (Node child = move_from(node, FIRST_CHILD); child.kind && found->item_count < most; child = move_from(child, NEXT)) {
    if (fits(child, condition)) append(found, request ? with_cache(child, request, request->scope) : new_element(child));
    /* Rows can be found only through their container, as in a virtual list. */
    if (!has_pattern(child, UIA_ItemContainerPatternId)) search(child, condition, request, found, most);
  }
}

static HRESULT find(Object *self, int scope, Object *condition, Object *request, int most, Object **found) {
  REACH(self->node);
  if (scope != TreeScope_Descendants) return trap();
  *found = new_array();
  if (!has_pattern(self->node, UIA_ItemContainerPatternId)) search(self->node, condition, request, *found, most);
  return S_OK;
}

static HRESULT WINAPI find_all(Object *self, int scope, Object *condition, Object *request, Object **array) {
  return find(self, scope, condition, request, INT_MAX, array);
}

static HRESULT WINAPI find_first(Object *self, int scope, Object *condition, Object **element) {
  Object *found;
  HRESULT result = find(self, scope, condition, NULL, 1, &found);
  if (FAILED(result)) return result;
  *element = found->item_count ? shared(found->items[0]) : NULL;
  release(found);
  return S_OK;
}

static HRESULT WINAPI set_focus(Object *self) {
  REACH(self->node);
  DWORD theirs = GetWindowThreadProcessId(self->node.window, NULL);
  MSG message;
  PeekMessageW(&message, NULL, 0, 0, PM_NOREMOVE);
  AttachThreadInput(GetCurrentThreadId(), theirs, TRUE);
  SetFocus(self->node.window);
  AttachThreadInput(GetCurrentThreadId(), theirs, FALSE);
  return S_OK;
}

VTABLE(IUIAutomationElement, SLOT(SetFocus, set_focus), SLOT(FindFirst, find_first), SLOT(FindAllBuildCache, find_all),
       SLOT(BuildUpdatedCache, build_cache), SLOT(GetCurrentPropertyValueEx, current_property),
       SLOT(GetCachedPropertyValueEx, cached_property), SLOT(GetCurrentPattern, current_pattern),
       SLOT(GetCachedChildren, cached_children))

Object *new_element(Node node) {
  Object *element = NEW(IUIAutomationElement);
  element->node = node;
  return element;
}

#define WALK(name, move)                                                                    \
  static HRESULT WINAPI name(Object *self, Object *from, Object *request, Object **to) {    \
    REACH(from->node);                                                                      \
    *to = with_cache(move_in(self->items[0], from->node, move), request, request->scope);   \
    return S_OK;                                                                            \
  }
WALK(to_parent, PARENT) WALK(to_first, FIRST_CHILD) WALK(to_next, NEXT) WALK(to_previous, PREVIOUS)
VTABLE(IUIAutomationTreeWalker, SLOT(GetParentElementBuildCache, to_parent), SLOT(GetFirstChildElementBuildCache, to_first),
       SLOT(GetNextSiblingElementBuildCache, to_next), SLOT(GetPreviousSiblingElementBuildCache, to_previous))

static HRESULT WINAPI add_property(Object *self, PROPERTYID property) { return self->properties[self->property_count++] = property, S_OK; }
static HRESULT WINAPI set_scope(Object *self, int scope) { return self->scope = scope, S_OK; }
static HRESULT WINAPI set_filter(Object *self, Object *filter) { return release(self->items[0]), self->items[0] = shared(filter), S_OK; }
VTABLE(IUIAutomationCacheRequest, SLOT(AddProperty, add_property), SLOT(put_TreeScope, set_scope), SLOT(put_TreeFilter, set_filter))

static HRESULT WINAPI property_condition(Object *self, PROPERTYID property, VARIANT value, Object **condition) {
  VARTYPE type = property == UIA_NamePropertyId ? VT_BSTR : property == UIA_ControlTypePropertyId ? VT_I4 : VT_BOOL;
  if (value.vt != type) return E_INVALIDARG;
  add_property(*condition = NEW(IUIAutomationCondition), property);
  return VariantCopy((*condition)->values, &value);
}

static HRESULT WINAPI or_condition(Object *self, Object *one, Object *other, Object **condition) {
  append(*condition = NEW(IUIAutomationCondition), shared(one));
  append(*condition, shared(other));
  return S_OK;
}

static const VARIANT yes = {.vt = VT_BOOL, .boolVal = VARIANT_TRUE};
static HRESULT WINAPI raw_view(Object *self, Object **condition) { return *condition = NEW(IUIAutomationCondition), S_OK; }
static HRESULT WINAPI control_view(Object *self, Object **condition) { return property_condition(self, UIA_IsControlElementPropertyId, yes, condition); }
static HRESULT WINAPI content_view(Object *self, Object **condition) { return property_condition(self, UIA_IsContentElementPropertyId, yes, condition); }
static HRESULT WINAPI create_walker(Object *self, Object *view, Object **walker) { return append(*walker = NEW(IUIAutomationTreeWalker), shared(view)), S_OK; }

static HRESULT WINAPI create_request(Object *self, Object **request) {
  Object *view;
  control_view(self, &view);
  append(*request = NEW(IUIAutomationCacheRequest), view);
  return set_scope(*request, TreeScope_Element);
}

static HRESULT WINAPI from_handle(Object *self, HWND window, Object **element) {
  REACH(native(window));
  *element = new_element(native(window));
  return S_OK;
}

static HRESULT WINAPI from_point(Object *self, POINT point, Object *request, Object **element) {
  REACH(native(WindowFromPoint(point)));
  *element = with_cache(node_at(point), request, request->scope);
  return S_OK;
}

static HRESULT WINAPI focused(Object *self, Object *request, Object **element) {
  GUITHREADINFO info = {sizeof info};
  GetGUIThreadInfo(0, &info);
  Node node = native(info.hwndFocus ? info.hwndFocus : GetForegroundWindow());
  REACH(node);
  *element = with_cache(node, request, request->scope);
  return S_OK;
}

/* Events come from threads of their own, as Windows' do. Each polls one window. */
typedef struct { HWND window; IUnknown *handler; BOOL structure; long seen; } Watch;
static Watch watches[64];
static HANDLE watchers[64], stop_watching;
static int watch_count;

static long digest(Watch *watch) {
  long sum = 0;
  for (HWND child = GetWindow(watch->window, GW_CHILD); child; child = GetWindow(child, GW_HWNDNEXT)) {
    if (watch->structure) sum++;
    else sum += property_of(native(child), UIA_RangeValueValuePropertyId).dblVal + 1000 * (property_of(native(child), UIA_ToggleToggleStatePropertyId).lVal == ToggleState_On);
  }
  return sum;
}

static DWORD WINAPI poll_window(void *argument) {
  Watch *watch = argument;
  while (WaitForSingleObject(stop_watching, 250) == WAIT_TIMEOUT && IsWindow(watch->window)) {
    long now = digest(watch);
    if (now == watch->seen) continue;
    watch->seen = now;
    void *handler, *sender = new_element(native(watch->window));
    const IID *iid = watch->structure ? &IID_IUIAutomationStructureChangedEventHandler : &IID_IUIAutomationPropertyChangedEventHandler;
    HRESULT result = IUnknown_QueryInterface(watch->handler, iid, &handler);
    if (SUCCEEDED(result)) {
      result = watch->structure
          ? IUIAutomationStructureChangedEventHandler_HandleStructureChangedEvent((IUIAutomationStructureChangedEventHandler *)handler, sender, StructureChangeType_ChildrenInvalidated, NULL)
          : IUIAutomationPropertyChangedEventHandler_HandlePropertyChangedEvent((IUIAutomationPropertyChangedEventHandler *)handler, sender, UIA_RangeValueValuePropertyId, yes);
      IUnknown_Release((IUnknown *)handler);
    }
    InterlockedIncrement(result == S_OK ? &counts.events : &counts.unexpected);
    release(sender);
  }
  return 0;
}

static HRESULT start_watch(Object *element, int scope, IUnknown *handler, BOOL structure) {
  void *marshal;
  REACH(element->node);
  if (scope != TreeScope_Subtree || IUnknown_QueryInterface(handler, &IID_IMarshal, &marshal) != E_NOINTERFACE) return trap();
  IUnknown_AddRef(handler);
  InterlockedIncrement(&counts.live);
  Watch *watch = &watches[watch_count];
  *watch = (Watch){element->node.window, handler, structure, -1};
  watchers[watch_count++] = CreateThread(NULL, 0, poll_window, watch, 0, NULL);
  return S_OK;
}

static HRESULT WINAPI on_property(Object *self, Object *element, int scope, Object *request, IUnknown *handler, PROPERTYID *ids, int count) {
  while (count && ids[count - 1] != UIA_RangeValueValuePropertyId) count--;
  return count ? start_watch(element, scope, handler, FALSE) : trap();
}

static HRESULT WINAPI on_structure(Object *self, Object *element, int scope, Object *request, IUnknown *handler) {
  return start_watch(element, scope, handler, TRUE);
}

static HRESULT WINAPI remove_handlers(Object *self) {
  SetEvent(stop_watching);
  while (watch_count) {
    WaitForSingleObject(watchers[--watch_count], INFINITE);
    IUnknown_Release(watches[watch_count].handler);
    InterlockedDecrement(&counts.live);
  }
  return S_OK;
}

static HRESULT WINAPI accept_setting(Object *self, DWORD value) { return S_OK; }
static HRESULT WINAPI set_timeout(Object *self, DWORD value) { return timeout_ms = value, S_OK; }

VTABLE(IUIAutomation2, SLOT(ElementFromHandle, from_handle), SLOT(ElementFromPointBuildCache, from_point),
       SLOT(GetFocusedElementBuildCache, focused), SLOT(CreateTreeWalker, create_walker), SLOT(get_RawViewCondition, raw_view),
       SLOT(get_ControlViewCondition, control_view), SLOT(get_ContentViewCondition, content_view),
       SLOT(CreateCacheRequest, create_request), SLOT(CreatePropertyCondition, property_condition),
       SLOT(CreateOrCondition, or_condition), SLOT(AddPropertyChangedEventHandlerNativeArray, on_property),
       SLOT(AddStructureChangedEventHandler, on_structure), SLOT(RemoveAllEventHandlers, remove_handlers),
       SLOT(put_AutoSetFocus, accept_setting), SLOT(put_ConnectionTimeout, accept_setting), SLOT(put_TransactionTimeout, set_timeout))

static HRESULT give(Object *object, REFIID iid, void **result) {
  HRESULT found = query(object, iid, result);
  release(object);
  return found;
}

static HRESULT WINAPI create_instance(Object *self, IUnknown *outer, REFIID iid, void **result) { return give(NEW(IUIAutomation2), iid, result); }
VTABLE(IClassFactory, SLOT(CreateInstance, create_instance))

__declspec(dllexport) HRESULT WINAPI DllGetClassObject(REFCLSID class, REFIID iid, void **result) {
  return IsEqualCLSID(class, &CLSID_CUIAutomation8) ? give(NEW(IClassFactory), iid, result) : CLASS_E_CLASSNOTAVAILABLE;
}

/* A process that ends in good order leaves its counts in the folder that DOUBLE_REPORTS names. */
BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
  if (reason == DLL_PROCESS_ATTACH) stop_watching = CreateEventW(NULL, TRUE, FALSE, NULL);
  if (reason != DLL_PROCESS_DETACH) return TRUE;
  char path[MAX_PATH];
  snprintf(path, sizeof path, "%s\\%lu-%lu.json", getenv("DOUBLE_REPORTS"), GetTickCount(), GetCurrentProcessId());
  FILE *report = fopen(path, "w");
  if (!report) return TRUE;
  fprintf(report, "{\"live\":%ld,\"calls\":%ld,\"rows\":%ld,\"events\":%ld,\"unexpected\":%ld}", counts.live, counts.calls,
          counts.rows, counts.events, counts.unexpected);
  return fclose(report), TRUE;
}
