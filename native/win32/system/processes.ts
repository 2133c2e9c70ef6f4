import type { ProcessIdentity } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { iphlpapi, kernel32, ntdll, shell32 } from '../api/ffi.ts';
import { cell, fieldsOf, pointerAt, sizeOf, struct, textAt, textBuffer, textIn } from '../api/memory.ts';
import { executableName, isInterpreter, scriptName } from '../app-name.ts';

const LONGEST_PATH = 32_768;
const REMEMBERED_PROCESSES = 500;

export function withProcess<T>(
  pid: number,
  use: (process: number) => T,
  rights = C.PROCESS_QUERY_LIMITED_INFORMATION,
): T | undefined {
  const process = kernel32.OpenProcess(rights, 0, pid);
  if (!process) return undefined;
  try {
    return use(process);
  } finally {
    kernel32.CloseHandle(process);
  }
}

function startOf(process: number): bigint {
  const created = cell();
  kernel32.GetProcessTimes(process, created, cell(), cell(), cell());
  return created.readBigUInt64LE();
}

function argumentsOf(process: number): string[] {
  const answer = textBuffer(LONGEST_PATH + sizeOf('UNICODE_STRING'));
  if (
    ntdll.NtQueryInformationProcess(process, C.ProcessCommandLineInformation, answer, answer.length, null) < 0
  )
    return [];
  const line = fieldsOf('UNICODE_STRING', answer);
  return argumentsIn(textAt(line.Buffer, line.Length / 2));
}

/** Those after the program's name. */
export function argumentsIn(commandLine: string): string[] {
  const count = cell('int');
  const list = shell32.CommandLineToArgvW(commandLine, count);
  const args = Array.from({ length: count.value }, (_, index) => textAt(pointerAt(list + index * 8)));
  kernel32.LocalFree(list);
  return args.slice(1);
}

function processTable(): Map<number, { parent: number; file: string }> {
  const table = new Map<number, { parent: number; file: string }>();
  const snapshot = kernel32.CreateToolhelp32Snapshot(C.TH32CS_SNAPPROCESS, 0);
  if (snapshot === C.INVALID_HANDLE_VALUE) return table;
  const entry = struct('PROCESSENTRY32W', { dwSize: sizeOf('PROCESSENTRY32W') });
  for (
    let more = kernel32.Process32FirstW(snapshot, entry);
    more;
    more = kernel32.Process32NextW(snapshot, entry)
  ) {
    const { th32ProcessID, th32ParentProcessID, szExeFile } = fieldsOf('PROCESSENTRY32W', entry);
    table.set(th32ProcessID, { parent: th32ParentProcessID, file: szExeFile });
  }
  kernel32.CloseHandle(snapshot);
  return table;
}

const listedFileOf = (pid: number) => processTable().get(pid)?.file ?? '';

const identities = new Map<number, ProcessIdentity>();

function identify(pid: number, process: number): ProcessIdentity {
  const started = String(startOf(process));
  const known = identities.get(pid);
  if (known?.started === started) return known;
  const path = textBuffer(LONGEST_PATH);
  kernel32.QueryFullProcessImageNameW(process, 0, path, cell('uint', LONGEST_PATH));
  const executable = textIn(path);
  const script = isInterpreter(executable) ? scriptName(argumentsOf(process)) : undefined;
  const app = script ?? executableName(executable || listedFileOf(pid));
  const identity = { pid, started, executable, app };
  if (identities.size >= REMEMBERED_PROCESSES) identities.clear();
  identities.set(pid, identity);
  return identity;
}

/** A process that is closed to us still has its name, by which the host protects it. */
export function identityOf(pid: number): ProcessIdentity {
  const identity = withProcess(pid, (process) => identify(pid, process));
  return identity ?? { pid, started: '', executable: '', app: executableName(listedFileOf(pid)) };
}

/** Windows keeps the id of a parent that has ended, so a "parent" younger than its child is a stranger. */
export function ancestorsOf(pid: number): number[] {
  const table = processTable();
  const line = [pid];
  for (const child of line) {
    const parent = table.get(child)?.parent;
    if (!parent || !table.has(parent) || line.includes(parent)) break;
    const [parentStart, childStart] = [parent, child].map((id) => withProcess(id, startOf));
    if (parentStart === undefined || childStart === undefined || parentStart > childStart) break;
    line.push(parent);
  }
  return line.slice(1);
}

function connections<Row extends 'MIB_TCPROW_OWNER_PID' | 'MIB_TCP6ROW_OWNER_PID'>(family: number, row: Row) {
  const size = cell('uint', 1 << 16);
  for (;;) {
    const table = Buffer.alloc(size.value);
    const status = iphlpapi.GetExtendedTcpTable(table, size, 0, family, C.TCP_TABLE_OWNER_PID_ALL, 0);
    if (status === C.ERROR_INSUFFICIENT_BUFFER) continue;
    const length = status ? 0 : table.readUInt32LE();
    return Array.from({ length }, (_, index) => fieldsOf(row, table.subarray(4 + index * sizeOf(row))));
  }
}

const inHostOrder = (port: number) => ((port & 0xff) << 8) | ((port >> 8) & 0xff);

export function connectedFrom(clientPort: number, serverPort: number): number[] {
  const pids = [
    ...connections(C.AF_INET, 'MIB_TCPROW_OWNER_PID'),
    ...connections(C.AF_INET6, 'MIB_TCP6ROW_OWNER_PID'),
  ]
    .filter(
      (row) => inHostOrder(row.dwLocalPort) === clientPort && inHostOrder(row.dwRemotePort) === serverPort,
    )
    .map((row) => row.dwOwningPid);
  return [...new Set(pids)].filter(Boolean);
}

/** 127.0.0.1, as a little-endian machine reads it from the table. */
const LOOPBACK = 0x0100007f;

export function listening(pid: number): { host: '127.0.0.1'; port: number }[] {
  return connections(C.AF_INET, 'MIB_TCPROW_OWNER_PID')
    .filter(
      (row) =>
        row.dwOwningPid === pid && row.dwState === C.MIB_TCP_STATE_LISTEN && row.dwLocalAddr === LOOPBACK,
    )
    .map((row) => ({ host: '127.0.0.1', port: inHostOrder(row.dwLocalPort) }));
}
