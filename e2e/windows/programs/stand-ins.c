/* Plays the programs of a Windows machine that Wine lacks. It goes by the name that it is started under. */
#define COBJMACROS
#include <windows.h>
#include <shlobj.h>
#include <stdio.h>

/* There is no Electron for Wine, so a host without a window takes the console's place. */
static int electron(void) {
  PROCESS_INFORMATION child;
  if (!CreateProcessA(NULL, getenv("STAND_IN_CONSOLE"), NULL, NULL, FALSE, CREATE_NO_WINDOW, NULL, NULL, &(STARTUPINFOA){sizeof(STARTUPINFOA)}, &child)) return 127;
  return WaitForSingleObject(child.hProcess, INFINITE);
}

/* "Compiles" the self-test's WinForms programs by copying the Win32 ones, and fails at the others. */
static int powershell(void) {
  const char *output = getenv("FIXTURE_OUTPUT");
  if (strstr(output, "wpf-")) return fputs("There is no WPF here.", stderr), 1;
  return !CopyFileA(getenv(strstr(output, "-twin") ? "STAND_IN_TWIN" : "STAND_IN_ORDER"), output, FALSE);
}

/* Holds each file of the folders in `root` for a moment, as a virus scanner does (npm/write-file-atomic#227). */
static int scanner(const char *root, const char *name) {
  for (char path[2 * MAX_PATH];; Sleep(1)) {
    WIN32_FIND_DATAA found;
    sprintf(path, "%s\\deskhand-*", root);
    HANDLE search = FindFirstFileA(path, &found);
    if (search == INVALID_HANDLE_VALUE) continue;
    do {
      sprintf(path, "%s\\%s\\%s", root, found.cFileName, name);
      HANDLE file = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
      if (file != INVALID_HANDLE_VALUE) Sleep(300), CloseHandle(file);
    } while (FindNextFileA(search, &found));
    FindClose(search);
  }
  return 0;
}

/* Gives a program a shortcut in the Start menu of all users. */
static int installer(const char *program) {
  IShellLinkA *link;
  IPersistFile *file;
  WCHAR path[2 * MAX_PATH];
  CoInitialize(NULL);
  SHGetFolderPathW(NULL, CSIDL_COMMON_PROGRAMS | CSIDL_FLAG_CREATE, NULL, 0, path);
  CoCreateInstance(&CLSID_ShellLink, NULL, CLSCTX_INPROC_SERVER, &IID_IShellLinkA, (void **)&link);
  IShellLinkA_SetPath(link, program);
  IShellLinkA_QueryInterface(link, &IID_IPersistFile, (void **)&file);
  return FAILED(IPersistFile_Save(file, wcscat(path, L"\\Installed.lnk"), TRUE));
}

int main(int count, char **arguments) {
  if (strstr(arguments[0], "electron")) return electron();
  if (strstr(arguments[0], "powershell")) return powershell();
  return count == 3 ? scanner(arguments[1], arguments[2]) : installer(arguments[1]);
}
