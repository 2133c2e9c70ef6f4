/* Runs the rest of its command line with Win32 pipes for its standard streams: node.exe cannot use Wine's Unix ones. */
#include <windows.h>
#include <stdio.h>

typedef struct { HANDLE from, to; } Pump;

static DWORD WINAPI pump(void *argument) {
  Pump *ends = argument;
  char data[65536];
  DWORD count;
  while (ReadFile(ends->from, data, sizeof data, &count, NULL) && count && WriteFile(ends->to, data, count, &count, NULL)) {}
  CloseHandle(ends->to);
  return 0;
}

/* What Claude Desktop passes on, and then what the tests' own node.exe needs. */
static char *client_environment(void) {
  static const char *const names[] = {
      "APPDATA", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "LOGONSERVER", "PATH", "PROCESSOR_ARCHITECTURE", "PROGRAMFILES", "PROMPT",
      "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERDOMAIN", "USERNAME", "USERPROFILE", "WINDIR", "NODE_OPTIONS", "NODE_PATH"};
  static char block[1 << 15];
  for (int index = 0, used = 0; index < ARRAYSIZE(names); index++) {
    if (getenv(names[index])) used += sprintf(block + used, "%s=%s", names[index], getenv(names[index])) + 1;
  }
  return block;
}

int main(void) {
  BOOL is_client = getenv("AS_REAL_CLIENT") != NULL;
  static Pump pumps[3];
  HANDLE theirs[3], threads[3];
  for (int stream = 0; stream < 3; stream++) {
    HANDLE reading, writing, standard = GetStdHandle(STD_INPUT_HANDLE - stream);
    CreatePipe(&reading, &writing, NULL, 1 << 16);
    SetHandleInformation(standard, HANDLE_FLAG_INHERIT, 0);
    theirs[stream] = stream ? writing : reading;
    SetHandleInformation(theirs[stream], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    pumps[stream] = stream ? (Pump){reading, standard} : (Pump){standard, writing};
    threads[stream] = CreateThread(NULL, 0, pump, &pumps[stream], 0, NULL);
  }
  WCHAR *line = GetCommandLineW();
  line = *line == '"' ? wcschr(line + 1, '"') + 1 : wcschr(line, ' ');
  while (*line == ' ') line++;

  /* Ending this program ends that one. A real client also ends all that that has started. */
  HANDLE job = CreateJobObjectW(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
      .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (is_client ? 0 : JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK)};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
  STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = theirs[0], .hStdOutput = theirs[1], .hStdError = theirs[2]};
  PROCESS_INFORMATION child;
  if (!CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, is_client ? client_environment() : NULL, NULL, &startup, &child)) return 127;
  AssignProcessToJobObject(job, child.hProcess);
  ResumeThread(child.hThread);
  for (int stream = 0; stream < 3; stream++) CloseHandle(theirs[stream]);

  DWORD code;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  /* What it started may still hold the pipes. */
  WaitForMultipleObjects(2, threads + 1, TRUE, 1000);
  ExitProcess(code);
}
