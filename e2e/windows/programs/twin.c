/* The twin fixture on Win32's own controls. e2e/fixtures/twins/twin.py has the questions that it answers. */
#include <windows.h>
#include <commctrl.h>
#include <stdio.h>

enum { OTHER = 100, FIELD, FIRST, SAID, SAVE };
#define WM_QUESTION (WM_APP + 9)

static HWND form;
static char scene[64];
static struct { const char *way; char json[256]; } model[16];
static int ways, clicks;
static WNDPROC edit_procedure;

static HWND item(int id) { return GetDlgItem(form, id); }
static LRESULT tell(UINT message, WPARAM wparam, LPARAM lparam) { return SendMessageA(item(FIELD), message, wparam, lparam); }
static BOOL in(const char *name) { return !strcmp(scene, name); }

static char *slot(const char *way) {
  int index = 0;
  while (index < ways && strcmp(model[index].way, way)) index++;
  if (index == ways) model[ways++].way = way;
  return model[index].json;
}

static void hear_text(const char *way, const char *text) {
  char *out = slot(way);
  for (*out++ = '"'; *text; text++) {
    if (*text == '\n') out += sprintf(out, "\\n");
    else if (*text != '\r') *out++ = *text;
  }
  strcpy(out, "\"");
}

static void hear_field(const char *way) {
  char text[120];
  GetWindowTextA(item(FIELD), text, sizeof text);
  hear_text(way, text);
}

static void hear_row(const char *way, UINT get_current, UINT get_text) {
  char text[120] = "";
  tell(get_text, tell(get_current, 0, 0), (LPARAM)text);
  hear_text(way, text);
}

static LRESULT CALLBACK listen_to_keys(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
  if (message == WM_KEYUP) hear_field("WM_KEYUP");
  return CallWindowProcA(edit_procedure, window, message, wparam, lparam);
}

static HWND add(const char *class, const char *text, DWORD style, int id, int y, int height) {
  HWND control = CreateWindowA(class, text, WS_CHILD | WS_VISIBLE | style, 90, y, 300, height, form, (HMENU)(INT_PTR)id, NULL, NULL);
  SendMessageA(control, WM_SETFONT, (WPARAM)GetStockObject(DEFAULT_GUI_FONT), 0);
  return control;
}

static HWND add_labelled(const char *label, const char *class, const char *text, DWORD style, int id, int y, int height) {
  MoveWindow(add("Static", label, 0, -1, y, 20), 10, y, 70, 20, TRUE);
  return add(class, text, WS_TABSTOP | style, id, y, height);
}

static void fill(UINT add_string, UINT choose, const char *const *names) {
  char port[16];
  for (int row = 0; row < (names ? 4 : 60); row++) {
    sprintf(port, "Port %d", row + 1);
    tell(add_string, 0, (LPARAM)(names ? names[row] : port));
  }
  tell(choose, 0, 0);
}

static void show(void) {
  static const char *const crew[] = {"Cook", "Mate", "Pilot", "Purser"};
  static const char *const sizes[] = {"Small", "Medium", "Large", "STL Mesh (*.stl *.ast)"};
  while (GetWindow(form, GW_CHILD)) DestroyWindow(GetWindow(form, GW_CHILD));
  add_labelled("Other", "Edit", "", WS_BORDER, OTHER, 10, 24);
  if (in("text") || in("notes")) {
    DWORD style = in("text") ? ES_AUTOHSCROLL : ES_MULTILINE | ES_WANTRETURN | ES_AUTOVSCROLL;
    HWND edit = add_labelled("Field", "Edit", "old", WS_BORDER | style, FIELD, 50, in("text") ? 24 : 100);
    edit_procedure = (WNDPROC)SetWindowLongPtrA(edit, GWLP_WNDPROC, (LONG_PTR)listen_to_keys);
  }
  if (in("button")) add("Button", "Field", WS_TABSTOP, FIELD, 50, 26);
  if (in("check")) add("Button", "Field", WS_TABSTOP | BS_AUTOCHECKBOX, FIELD, 50, 26);
  if (in("radio")) {
    SendMessageA(add("Button", "First", WS_TABSTOP | WS_GROUP | BS_AUTORADIOBUTTON, FIRST, 80, 26), BM_SETCHECK, BST_CHECKED, 0);
    add("Button", "Field", BS_AUTORADIOBUTTON, FIELD, 50, 26);
  }
  if (strstr(scene, "dropdown")) {
    add_labelled("Field", "ComboBox", "", CBS_DROPDOWNLIST | WS_VSCROLL, FIELD, 50, 200);
    fill(CB_ADDSTRING, CB_SETCURSEL, in("dropdown") ? sizes : NULL);
  }
  if (strstr(scene, "list")) {
    add_labelled("Rows", "ListBox", "Field", WS_BORDER | WS_VSCROLL | LBS_NOTIFY, FIELD, 50, 150);
    fill(LB_ADDSTRING, LB_SETCURSEL, in("list") ? crew : NULL);
  }
  if (in("slider")) {
    add_labelled("Field", TRACKBAR_CLASSA, "", 0, FIELD, 50, 26);
    tell(TBM_SETRANGE, TRUE, MAKELPARAM(0, 10));
    tell(TBM_SETPOS, TRUE, 2);
  }
  add("Static", "", WS_GROUP, SAID, 210, 20);
  add("Button", "Save", WS_TABSTOP, SAVE, 240, 26);
  SetForegroundWindow(form);
  SetFocus(item(OTHER));
  ways = clicks = 0;
}

static BOOL place(const char *part, POINT *at) {
  HWND window = item(!strcmp(part, "Save") ? SAVE : !strcmp(part, "Other") ? OTHER : FIELD);
  RECT rect = {0, 0, 20, 20}, client;
  GetClientRect(window, &client);
  if (!strcmp(part, "Options") && !tell(CB_GETDROPPEDSTATE, 0, 0)) return FALSE;
  if (window == item(FIELD) && strstr(scene, "list")) tell(LB_GETITEMRECT, tell(LB_FINDSTRINGEXACT, -1, (LPARAM)part), (LPARAM)&rect);
  *at = (POINT){(rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2};
  if (window == item(FIELD) && in("slider")) {
    tell(TBM_GETCHANNELRECT, 0, (LPARAM)&rect);
    at->x = rect.left + 5 + (rect.right - rect.left - 10) * atoi(part) / 10;
  }
  return PtInRect(&client, *at) && ClientToScreen(window, at);
}

static void answer(const char *question) {
  char part[64];
  POINT at;
  if (sscanf(question, "{\"show\":\"%63[^\"]", scene) == 1) show(), printf("true\n");
  else if (sscanf(question, "{\"place\":\"%63[^\"]", part) == 1) {
    if (place(part, &at)) printf("{\"x\":%ld,\"y\":%ld}\n", at.x, at.y);
    else printf("null\n");
  } else {
    printf("{");
    for (int index = 0; index < ways; index++) printf("%s\"%s\":%s", index ? "," : "", model[index].way, model[index].json);
    printf("}\n");
  }
  fflush(stdout);
}

static void notified(int code) {
  if (in("text") || in("notes")) {
    if (code == EN_CHANGE) hear_field("EN_CHANGE");
    if (code == EN_KILLFOCUS) hear_field("kept");
  } else if (strstr(scene, "dropdown")) {
    if (code == CBN_SELCHANGE) hear_row("CBN_SELCHANGE", CB_GETCURSEL, CB_GETLBTEXT);
    if (code == CBN_SELENDOK) hear_row("CBN_SELENDOK", CB_GETCURSEL, CB_GETLBTEXT);
    if (code == CBN_CLOSEUP) hear_row("kept", CB_GETCURSEL, CB_GETLBTEXT);
  } else if (strstr(scene, "list")) {
    if (code == LBN_SELCHANGE) hear_row("kept", LB_GETCURSEL, LB_GETTEXT);
  } else if (code == BN_CLICKED && in("button")) {
    sprintf(slot("clicked"), "%d", ++clicks);
    SetWindowTextA(item(SAID), "Pressed");
  } else if (code == BN_CLICKED) strcpy(slot("kept"), tell(BM_GETCHECK, 0, 0) ? "true" : "false");
}

static LRESULT CALLBACK procedure(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
  if (message == WM_QUESTION) answer((const char *)lparam);
  if (message == WM_COMMAND && LOWORD(wparam) == FIELD) notified(HIWORD(wparam));
  if (message == WM_COMMAND && wparam == SAVE) strcpy(slot("saved"), "true");
  if (message == WM_HSCROLL && LOWORD(wparam) == TB_THUMBPOSITION) sprintf(slot("TB_THUMBPOSITION"), "%d", (int)tell(TBM_GETPOS, 0, 0));
  if (message == WM_HSCROLL && LOWORD(wparam) == TB_ENDTRACK) sprintf(slot("kept"), "%d", (int)tell(TBM_GETPOS, 0, 0));
  return DefWindowProcA(window, message, wparam, lparam);
}

static DWORD WINAPI read_questions(void *unused) {
  char line[256];
  while (fgets(line, sizeof line, stdin)) SendMessageA(form, WM_QUESTION, 0, (LPARAM)line);
  ExitProcess(0);
}

int main(void) {
  InitCommonControls();
  RegisterClassA(&(WNDCLASSA){.lpfnWndProc = procedure, .lpszClassName = "Twin", .hbrBackground = (HBRUSH)(COLOR_BTNFACE + 1)});
  form = CreateWindowA("Twin", "Twin", WS_OVERLAPPEDWINDOW | WS_VISIBLE, 100, 100, 440, 330, NULL, NULL, NULL, NULL);
  CreateThread(NULL, 0, read_questions, NULL, 0, NULL);
  for (MSG message; GetMessageA(&message, NULL, 0, 0) > 0;) {
    if (IsDialogMessageA(form, &message)) continue;
    TranslateMessage(&message);
    DispatchMessageA(&message);
  }
  return 0;
}
