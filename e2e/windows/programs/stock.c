/* A list view with a hidden column, and columns that have been dragged. It writes the selected row to the file that it is given. */
#include <windows.h>
#include <commctrl.h>
#include <stdio.h>

static const char *file;

static LRESULT CALLBACK handle(HWND window, UINT message, WPARAM w, LPARAM l) {
  NMLISTVIEW *change = (NMLISTVIEW *)l;
  if (message == WM_NOTIFY && change->hdr.code == LVN_ITEMCHANGED && change->uNewState & LVIS_SELECTED) {
    FILE *out = fopen(file, "w");
    fprintf(out, "SKU-%d", change->iItem + 1);
    fclose(out);
  }
  return DefWindowProcW(window, message, w, l);
}

static void put(HWND list, int row, int column, WCHAR *text) {
  SendMessageW(list, LVM_SETITEMTEXTW, row, (LPARAM)&(LVITEMW){.iSubItem = column, .pszText = text});
}

int main(int count, char **arguments) {
  file = arguments[1];
  InitCommonControls();
  RegisterClassW(&(WNDCLASSW){.lpfnWndProc = handle, .lpszClassName = L"Stock"});
  HWND window = CreateWindowW(L"Stock", L"Stock", WS_OVERLAPPEDWINDOW, 40, 40, 460, 300, NULL, NULL, NULL, NULL);
  HWND list = CreateWindowW(WC_LISTVIEWW, L"Stock", WS_CHILD | WS_VISIBLE | LVS_REPORT | LVS_SHOWSELALWAYS, 0, 0, 440, 240, window, NULL, NULL, NULL);
  WCHAR *headers[] = {L"SKU", L"Cost", L"Bin", L"Name"}, text[40];
  for (int at = 0; at < 4; at++)
    SendMessageW(list, LVM_INSERTCOLUMNW, at, (LPARAM)&(LVCOLUMNW){.mask = LVCF_TEXT | LVCF_WIDTH, .cx = at == 1 ? 0 : 120, .pszText = headers[at]});
  SendMessageW(list, LVM_SETCOLUMNORDERARRAY, 4, (LPARAM)(int[]){0, 3, 1, 2});
  for (int row = 0; row < 210; row++) {
    wsprintfW(text, L"SKU-%d", row + 1);
    SendMessageW(list, LVM_INSERTITEMW, 0, (LPARAM)&(LVITEMW){.mask = LVIF_TEXT, .iItem = row, .pszText = text});
    put(list, row, 1, L"secret");
    wsprintfW(text, L"%04d", row);
    put(list, row, 2, text);
    put(list, row, 3, row % 2 ? L"" : L"Zo\u00eb");
  }
  ShowWindow(window, SW_SHOW);
  for (MSG message; GetMessageW(&message, NULL, 0, 0) > 0;) DispatchMessageW(&message);
  return 0;
}
