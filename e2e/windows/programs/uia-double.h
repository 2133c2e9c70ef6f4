/*
 * A stand-in for UI Automation's client library, most of which Wine lacks. It mirrors real windows by asking them,
 * as Windows' own proxies do. Its vtables are filled by name from the headers, so a wrong slot in the driver fails.
 */
#pragma once
#define COBJMACROS
#include "order-form.h"
#include <commctrl.h>
#include <uiautomation.h>

typedef enum { NONE, NATIVE, TITLE_BAR, BAR, MENU_ITEM, HEADER, ROW, OPTION } Kind;

/* A control. `window` is the native window that it is, or is a part of. */
typedef struct { Kind kind; HWND window; int index; } Node;

typedef enum { PARENT, FIRST_CHILD, NEXT, PREVIOUS } Move;

/* What the tests read once the process has ended. */
typedef struct { LONG live, calls, rows, events, unexpected; } Counts;
extern Counts counts;
extern DWORD timeout_ms;

Node native(HWND window);
/* Stands for one call to the application. */
HRESULT reach(Node node);
LRESULT ask(HWND window, UINT message, WPARAM wparam, LPARAM lparam);
Node move_from(Node node, Move move);
Node node_at(POINT point);
BOOL has_pattern(Node node, PATTERNID pattern);
VARIANT property_of(Node node, PROPERTYID property);
BSTR text_of(HWND window);
/* Has a field show this text until its own changes, and leaves the application with the old one. */
void only_show(HWND field, BSTR text);
int row_count(HWND list);

/* Every COM object of the double has this one shape. */
typedef struct Object {
  const void *vtable;
  const IID *iid;
  LONG references;
  Node node;
  BOOL is_virtual, has_children;
  /* An element's cache, a request's properties, or a condition's one property. */
  int property_count;
  PROPERTYID properties[64];
  VARIANT values[64];
  /* An element's cached children, an array's items, a request's or walker's filter, or the sides of an "or". */
  int item_count;
  struct Object **items;
  int scope, start, end;
  struct Object *element;
} Object;

Object *new_object(const void *vtable, const IID *iid);
Object *new_element(Node node);
Object *new_array(void);
Object *new_pattern(Object *element, PATTERNID pattern);
void append(Object *to, Object *item);
HRESULT WINAPI query(Object *self, REFIID iid, void **result);
ULONG WINAPI add_ref(Object *self);
ULONG WINAPI release(Object *self);

/* Declares a vtable. The slots that it leaves out count as unexpected calls. */
void trap_empty_slots(void *vtable, size_t size);
#define VTABLE(interface, ...)                                                                                    \
  static interface##Vtbl interface##_vtable = {(void *)query, (void *)add_ref, (void *)release, __VA_ARGS__};     \
  __attribute__((constructor)) static void interface##_traps(void) { trap_empty_slots(&interface##_vtable, sizeof(interface##Vtbl)); }
#define NEW(interface) new_object(&interface##_vtable, &IID_##interface)
#define SLOT(name, function) .name = (void *)function
#define REACH(node) do { HRESULT reached = reach(node); if (FAILED(reached)) return reached; } while (0)

/* In uiautomationcoreapi.h, which only C++ can include. */
#define ELEMENT_NOT_ENABLED ((HRESULT)0x80040200)
#define ELEMENT_NOT_AVAILABLE ((HRESULT)0x80040201)
#define TIMED_OUT ((HRESULT)0x80131505)
