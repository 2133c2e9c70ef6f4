/* Wine cannot read another process's menus, so the order form tells the UI Automation double about its own. */
#pragma once
#include <windows.h>

#define FORM_CLASS L"OrderForm"
#define MENU_BAR (-1)

static const struct {
  int parent;
  const WCHAR *label, *name;
  WCHAR key;
  BOOL opens, enabled;
} menu_items[] = {
    {MENU_BAR, L"&File", L"File", 'f', TRUE, TRUE},
    {0, L"&New\tCtrl+N", L"New", 'n', FALSE, TRUE},
    {0, L"&Export", L"Export", 'e', TRUE, TRUE},
    {2, L"As &CSV", L"As CSV", 'c', FALSE, TRUE},
    {2, L"As &PDF", L"As PDF", 'p', FALSE, FALSE},
    {MENU_BAR, L"&Help", L"Help", 'h', TRUE, TRUE},
    {5, L"&About", L"About", 'a', FALSE, TRUE},
};
#define MENU_ITEMS ((int)ARRAYSIZE(menu_items))

/* wParam is an index into menu_items, and lParam one of the questions. */
#define WM_ASK_MENU (WM_APP + 1)
enum { ASK_LEFT, ASK_TOP, ASK_RIGHT, ASK_BOTTOM, ASK_OPEN };

/* A window has the quirks that its title names, and every window those that the variable QUIRKS does. */
static inline BOOL has_quirk(HWND window, const WCHAR *quirk) {
  WCHAR names[256] = L"";
  int length = InternalGetWindowText(GetAncestor(window, GA_ROOT), names, ARRAYSIZE(names) / 2);
  GetEnvironmentVariableW(L"QUIRKS", names + length, ARRAYSIZE(names) / 2);
  return wcsstr(names, quirk) != NULL;
}

/* The class of the text area in Windows 11's Notepad. */
#define SLOW_EDITOR_CLASS L"RichEditD2DPT"
