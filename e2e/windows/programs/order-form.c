/* The order form of e2e/conformance/fixture.ts, on Win32's own controls. */
#include "order-form.h"
#include <commctrl.h>
#include <stdio.h>

enum {
  CUSTOMER = 100, QUANTITY, PASSWORD, GIFT_WRAP, STANDARD, EXPRESS, SIZE_BOX, DISCOUNT, SUBMIT, REFUND, RESET,
  COUPON, NOTES, PRODUCTS, STATUS, FIRST_COMMAND = 200
};
#define TEXT_UNITS 32768

static HWND form;
static HMENU bar, submenus[MENU_ITEMS];
static BOOL open_menus[MENU_ITEMS], dialog_open, ready;
static const WCHAR *state_file;
static char orders[1 << 18], commands[1 << 16];
/* Kept as the controls announce them, as an application does: a silent change must not show. */
static WCHAR size[16] = L"Small", product[32];
static int order_count, discount;

static HWND item(int id) { return GetDlgItem(form, id); }

static char *put_string(char *out, const WCHAR *text) {
  *out++ = '"';
  for (; *text; text++) {
    if (*text == '\r' && text[1] == '\n') continue;
    BOOL plain = *text >= ' ' && *text < 0x7f && *text != '"' && *text != '\\';
    out += sprintf(out, plain ? "%c" : "\\u%04x", *text);
  }
  return out + sprintf(out, "\"");
}

static char *put_field(char *out, const char *before, int id) {
  static WCHAR text[TEXT_UNITS];
  GetWindowTextW(item(id), text, TEXT_UNITS);
  return put_string(out + sprintf(out, "%s", before), text);
}

static const char *flag(BOOL value) { return value ? "true" : "false"; }

static void save(void) {
  static char json[1 << 20];
  if (!ready) return;
  char *out = put_field(json, "{\"customer\":", CUSTOMER);
  out = put_field(out, ",\"quantity\":", QUANTITY);
  out = put_field(out, ",\"notes\":", NOTES);
  out = put_field(out, ",\"status\":", STATUS);
  out += sprintf(out,
                 ",\"passwordLength\":%d,\"giftWrap\":%s,\"shipping\":\"%s\",\"size\":\"%ls\",\"discount\":%d,"
                 "\"product\":\"%ls\",\"orders\":[%s],\"coupon\":%s,\"dialogOpen\":%s,\"commands\":[%s]}",
                 GetWindowTextLengthW(item(PASSWORD)), flag(IsDlgButtonChecked(form, GIFT_WRAP)),
                 IsDlgButtonChecked(form, EXPRESS) ? "Express" : "Standard", size, discount, product, orders,
                 flag(item(COUPON) != NULL), flag(dialog_open), commands);
  WCHAR temporary[MAX_PATH + 4];
  wsprintfW(temporary, L"%s.tmp", state_file);
  FILE *file = _wfopen(temporary, L"wb");
  fwrite(json, 1, out - json, file);
  fclose(file);
  MoveFileExW(temporary, state_file, MOVEFILE_REPLACE_EXISTING);
}

static char *next_in(char *list) { return list + (*list ? strlen(strcat(list, ",")) : 0); }
static void record(const WCHAR *label) { put_string(next_in(commands), label); }

static HWND add(HWND parent, const WCHAR *class, const WCHAR *text, DWORD style, int id, int x, int y, int width, int height) {
  HWND control = CreateWindowW(class, text, WS_CHILD | WS_VISIBLE | style, x, y, width, height, parent, (HMENU)(INT_PTR)id, NULL, NULL);
  SendMessageW(control, WM_SETFONT, (WPARAM)GetStockObject(DEFAULT_GUI_FONT), 0);
  return control;
}

static INT_PTR CALLBACK confirm_procedure(HWND dialog, UINT message, WPARAM wparam, LPARAM lparam) {
  if (message == WM_INITDIALOG) {
    SetWindowTextW(dialog, L"Confirm");
    add(dialog, L"Static", L"Clear the form?", 0, -1, 20, 16, 200, 20);
    add(dialog, L"Button", L"Yes", WS_TABSTOP, IDYES, 20, 50, 80, 26);
    SetFocus(add(dialog, L"Button", L"No", WS_TABSTOP, IDNO, 120, 50, 80, 26));
    dialog_open = TRUE;
    save();
  }
  int id = LOWORD(wparam);
  if (message != WM_COMMAND || (id != IDYES && id != IDNO && id != IDCANCEL)) return FALSE;
  if (id != IDCANCEL) record(id == IDYES ? L"Yes" : L"No");
  return EndDialog(dialog, id);
}

static void confirm(void) {
  static _Alignas(4) struct { DLGTEMPLATE dialog; WORD menu, class, title; } empty = {
      {WS_POPUP | WS_CAPTION | WS_SYSMENU | DS_MODALFRAME, 0, 0, 60, 60, 120, 48}};
  if (DialogBoxIndirectW(NULL, &empty.dialog, form, confirm_procedure) == IDYES) {
    SetWindowTextW(item(CUSTOMER), L"");
    SetWindowTextW(item(NOTES), L"");
  }
  dialog_open = FALSE;
}

static void command(int id, int code) {
  WCHAR text[32];
  if (id >= FIRST_COMMAND && id < FIRST_COMMAND + MENU_ITEMS) record(menu_items[id - FIRST_COMMAND].name);
  if (id == SIZE_BOX && code == CBN_SELCHANGE) GetWindowTextW(item(id), size, ARRAYSIZE(size));
  if (id == PRODUCTS && code == LBN_SELCHANGE) {
    SendMessageW(item(id), LB_GETTEXT, SendMessageW(item(id), LB_GETCURSEL, 0, 0), (LPARAM)product);
  }
  if (id < SUBMIT || id > COUPON || code != BN_CLICKED) return;
  GetWindowTextW(item(id), text, ARRAYSIZE(text));
  record(text);
  if (id == RESET) confirm();
  if (id == COUPON) DestroyWindow(item(id));
  if (id == SUBMIT) {
    strcat(put_field(put_field(next_in(orders), "{\"customer\":", CUSTOMER), ",\"quantity\":", QUANTITY), "}");
    wsprintfW(text, L"Submitted %d", ++order_count);
    SetWindowTextW(item(STATUS), text);
  }
}

static HMENU menu_holding(int index) { return menu_items[index].parent == MENU_BAR ? bar : submenus[menu_items[index].parent]; }

static LRESULT answer_about_menu(int index, int question) {
  if (question == ASK_OPEN) return open_menus[index];
  int position = 0;
  for (int other = 0; other < index; other++) position += menu_items[other].parent == menu_items[index].parent;
  RECT rect = {0};
  GetMenuItemRect(menu_holding(index) == bar ? form : NULL, menu_holding(index), position, &rect);
  return ((LONG *)&rect)[question];
}

static LRESULT CALLBACK form_procedure(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
  static HWND last_focus;
  switch (message) {
  case WM_COMMAND:
    command(LOWORD(wparam), HIWORD(wparam));
    save();
    return 0;
  case WM_HSCROLL:
    discount = SendMessageW(item(DISCOUNT), TBM_GETPOS, 0, 0);
    save();
    return 0;
  case WM_INITMENUPOPUP:
  case WM_UNINITMENUPOPUP:
    for (int index = 0; index < MENU_ITEMS; index++) {
      if (submenus[index] == (HMENU)wparam) open_menus[index] = message == WM_INITMENUPOPUP;
    }
    return 0;
  case WM_ASK_MENU:
    return answer_about_menu(wparam, lparam);
  case WM_ACTIVATE:
    if (LOWORD(wparam) == WA_INACTIVE && IsChild(window, GetFocus())) last_focus = GetFocus();
    break;
  case WM_SETFOCUS:
    SetFocus(IsWindow(last_focus) ? last_focus : item(CUSTOMER));
    return 0;
  case WM_DESTROY:
    ExitProcess(0);
  }
  return DefWindowProcW(window, message, wparam, lparam);
}

/* It answers every message at once, takes its keys later, and then sees only the last of them. */
static WNDPROC edit_procedure;
static LRESULT CALLBACK slow_editor_procedure(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
  enum { LATER = 77 };
  static int waiting, last;
  if (message == WM_CHAR) return last = wparam, waiting++ || SetTimer(window, LATER, 120, NULL);
  if (message != WM_TIMER || wparam != LATER) return CallWindowProcW(edit_procedure, window, message, wparam, lparam);
  for (KillTimer(window, LATER); waiting; waiting--) CallWindowProcW(edit_procedure, window, WM_CHAR, last, 1);
  return 0;
}

static const WCHAR *editor_class(void) {
  WNDCLASSW class;
  if (!has_quirk(form, L"slow-editor") || !GetClassInfoW(NULL, L"Edit", &class)) return L"Edit";
  edit_procedure = class.lpfnWndProc;
  class.lpfnWndProc = slow_editor_procedure;
  class.lpszClassName = SLOW_EDITOR_CLASS;
  return RegisterClassW(&class), SLOW_EDITOR_CLASS;
}

static HWND labelled(const WCHAR *label, const WCHAR *class, const WCHAR *text, DWORD style, int id, int y, int height) {
  add(form, L"Static", label, 0, -1, 12, y + 3, 80, 18);
  return add(form, class, text, WS_TABSTOP | WS_GROUP | style, id, 100, y, 250, height);
}

static void add_controls(int rows) {
  DWORD line = WS_BORDER | ES_AUTOHSCROLL;
  labelled(L"Customer", L"Edit", L"", line, CUSTOMER, 12, 24);
  labelled(L"Quantity", L"Edit", L"1", line, QUANTITY, 44, 24);
  labelled(L"Password", L"Edit", L"canary-7f3a-secret", line | ES_PASSWORD, PASSWORD, 76, 24);
  add(form, L"Button", L"Gift wrap", WS_TABSTOP | WS_GROUP | BS_AUTOCHECKBOX, GIFT_WRAP, 100, 108, 120, 22);
  add(form, L"Button", L"Standard", WS_TABSTOP | WS_GROUP | BS_AUTORADIOBUTTON, STANDARD, 100, 134, 100, 22);
  add(form, L"Button", L"Express", BS_AUTORADIOBUTTON, EXPRESS, 210, 134, 100, 22);
  CheckDlgButton(form, STANDARD, BST_CHECKED);
  HWND box = labelled(L"Size", L"ComboBox", L"", CBS_DROPDOWNLIST, SIZE_BOX, 164, 120);
  const WCHAR *sizes[] = {L"Small", L"Medium", L"Large"}, *buttons[] = {L"Submit", L"Refund", L"Reset", L"Coupon"};
  for (int index = 0; index < 3; index++) SendMessageW(box, CB_ADDSTRING, 0, (LPARAM)sizes[index]);
  SendMessageW(box, CB_SETCURSEL, 0, 0);
  labelled(L"Discount", TRACKBAR_CLASSW, L"", 0, DISCOUNT, 196, 28);
  for (int index = 0; index < 4; index++) {
    add(form, L"Button", buttons[index], WS_TABSTOP | WS_GROUP, SUBMIT + index, 12 + index * 86, 236, 80, 26);
  }
  EnableWindow(item(REFUND), FALSE);
  labelled(L"Notes", editor_class(), L"", WS_BORDER | WS_VSCROLL | ES_MULTILINE | ES_WANTRETURN, NOTES, 274, 140);
  add(form, L"Static", L"Product", 0, -1, 372, 12, 240, 18);
  HWND list = add(form, L"ListBox", L"Products", WS_TABSTOP | WS_BORDER | WS_VSCROLL | LBS_NOTIFY, PRODUCTS, 372, 32, 240, 240);
  SendMessageW(list, WM_SETREDRAW, FALSE, 0);
  SendMessageW(list, LB_INITSTORAGE, rows, 0);
  for (int row = 1; row <= rows; row++) {
    WCHAR name[32];
    wsprintfW(name, L"Item %d", row);
    SendMessageW(list, LB_ADDSTRING, 0, (LPARAM)name);
  }
  SendMessageW(list, WM_SETREDRAW, TRUE, 0);
  add(form, L"Static", L"", SS_ETCHEDHORZ, -1, 12, 426, 600, 2);
  add(form, L"Static", L"Ready", 0, STATUS, 12, 436, 300, 18);
}

static void build_menus(void) {
  bar = CreateMenu();
  for (int index = 0; index < MENU_ITEMS; index++) {
    if (menu_items[index].opens) submenus[index] = CreatePopupMenu();
    UINT flags = (submenus[index] ? MF_POPUP : 0) | (menu_items[index].enabled ? 0 : MF_GRAYED);
    AppendMenuW(menu_holding(index), flags, submenus[index] ? (UINT_PTR)submenus[index] : FIRST_COMMAND + index, menu_items[index].label);
  }
}

int WINAPI wWinMain(HINSTANCE instance, HINSTANCE previous, WCHAR *line, int show) {
  const WCHAR *title = L"Order Form";
  int rows = 200;
  for (int index = 1; index + 1 < __argc; index += 2) {
    const WCHAR *option = __wargv[index], *value = __wargv[index + 1];
    if (!wcscmp(option, L"--state")) state_file = value;
    if (!wcscmp(option, L"--title")) title = value;
    if (!wcscmp(option, L"--rows")) rows = _wtoi(value);
  }
  if (!state_file) return 2;
  const WCHAR *class = wcscmp(title, L"chromium") ? FORM_CLASS : L"Chrome_WidgetWin_1";
  InitCommonControls();
  RegisterClassW(&(WNDCLASSW){.lpfnWndProc = form_procedure, .hCursor = LoadCursor(NULL, IDC_ARROW),
                              .hbrBackground = (HBRUSH)(COLOR_BTNFACE + 1), .lpszClassName = class});
  build_menus();
  form = CreateWindowW(class, title, WS_OVERLAPPEDWINDOW, 100, 100, 640, 520, NULL, bar, NULL, NULL);
  add_controls(rows);
  ShowWindow(form, SW_SHOW);
  UpdateWindow(form);
  ready = TRUE;
  save();
  for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;) {
    if (message.message == WM_KEYDOWN && message.wParam == 'A' && GetKeyState(VK_CONTROL) < 0) {
      SendMessageW(message.hwnd, EM_SETSEL, 0, -1);
    } else if (message.wParam == VK_ESCAPE || !IsDialogMessageW(form, &message)) {
      TranslateMessage(&message);
      DispatchMessageW(&message);
    }
  }
  return 0;
}
