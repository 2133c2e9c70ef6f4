import type { Scalar } from './function-table.ts';

export interface Layout {
  size: number;
  /** Only the fields that the driver uses. A `text` field is an array of UTF-16 units. */
  fields: Record<string, readonly [offset: number, type: Scalar | 'text']>;
}

/** Layouts on 64-bit Windows. e2e/windows/headers.test.ts checks each size and offset. */
// prettier-ignore
export const structTable = {
  BITMAPINFOHEADER: { size: 40, fields: {
    biSize: [0, 'uint'], biWidth: [4, 'int'], biHeight: [8, 'int'], biPlanes: [12, 'ushort'], biBitCount: [14, 'ushort'],
  } },
  D3D11_MAPPED_SUBRESOURCE: { size: 16, fields: { pData: [0, 'ptr'], RowPitch: [8, 'uint'] } },
  D3D11_TEXTURE2D_DESC: { size: 44, fields: {
    Width: [0, 'uint'], Height: [4, 'uint'], Usage: [28, 'int'], BindFlags: [32, 'uint'],
    CPUAccessFlags: [36, 'uint'], MiscFlags: [40, 'uint'],
  } },
  GUITHREADINFO: { size: 72, fields: {
    cbSize: [0, 'uint'], hwndActive: [8, 'ptr'], hwndFocus: [16, 'ptr'], hwndCapture: [24, 'ptr'], hwndMenuOwner: [32, 'ptr'],
  } },
  INPUT: { size: 40, fields: {
    type: [0, 'uint'],
    'mi.dx': [8, 'int'], 'mi.dy': [12, 'int'], 'mi.mouseData': [16, 'uint'], 'mi.dwFlags': [20, 'uint'], 'mi.dwExtraInfo': [32, 'ptr'],
    'ki.wVk': [8, 'ushort'], 'ki.wScan': [10, 'ushort'], 'ki.dwFlags': [12, 'uint'], 'ki.dwExtraInfo': [24, 'ptr'],
  } },
  KBDLLHOOKSTRUCT: { size: 24, fields: { vkCode: [0, 'uint'], flags: [8, 'uint'], dwExtraInfo: [16, 'ptr'] } },
  LVCOLUMNW: { size: 56, fields: { mask: [0, 'uint'], pszText: [16, 'ptr'], cchTextMax: [24, 'int'] } },
  LVITEMW: { size: 88, fields: { iSubItem: [8, 'int'], pszText: [24, 'ptr'], cchTextMax: [32, 'int'] } },
  MENUINFO: { size: 40, fields: { cbSize: [0, 'uint'], fMask: [4, 'uint'], dwStyle: [8, 'uint'] } },
  MENUITEMINFOW: { size: 80, fields: {
    cbSize: [0, 'uint'], fMask: [4, 'uint'], fType: [8, 'uint'], fState: [12, 'uint'], wID: [16, 'uint'],
    hSubMenu: [24, 'ptr'], dwTypeData: [56, 'ptr'], cch: [64, 'uint'],
  } },
  MIB_TCPROW_OWNER_PID: { size: 24, fields: { dwState: [0, 'uint'], dwLocalAddr: [4, 'uint'], dwLocalPort: [8, 'uint'], dwRemotePort: [16, 'uint'], dwOwningPid: [20, 'uint'] } },
  MIB_TCP6ROW_OWNER_PID: { size: 56, fields: { dwLocalPort: [20, 'uint'], dwRemotePort: [44, 'uint'], dwOwningPid: [52, 'uint'] } },
  MSG: { size: 48, fields: { message: [8, 'uint'] } },
  MSLLHOOKSTRUCT: { size: 32, fields: { 'pt.x': [0, 'int'], 'pt.y': [4, 'int'], flags: [12, 'uint'], dwExtraInfo: [24, 'ptr'] } },
  POINT: { size: 8, fields: { x: [0, 'int'], y: [4, 'int'] } },
  PROCESSENTRY32W: { size: 568, fields: {
    dwSize: [0, 'uint'], th32ProcessID: [8, 'uint'], th32ParentProcessID: [32, 'uint'], szExeFile: [44, 'text'],
  } },
  PROCESS_INFORMATION: { size: 24, fields: { hProcess: [0, 'ptr'], hThread: [8, 'ptr'], dwProcessId: [16, 'uint'] } },
  RECT: { size: 16, fields: { left: [0, 'int'], top: [4, 'int'], right: [8, 'int'], bottom: [12, 'int'] } },
  SAFEARRAY: { size: 32, fields: { pvData: [16, 'ptr'], 'rgsabound[0].cElements': [24, 'uint'] } },
  SHELLEXECUTEINFOW: { size: 112, fields: {
    cbSize: [0, 'uint'], fMask: [4, 'uint'], lpFile: [24, 'ptr'], lpParameters: [32, 'ptr'], lpDirectory: [40, 'ptr'],
    nShow: [48, 'int'], hProcess: [104, 'ptr'],
  } },
  SID_AND_ATTRIBUTES: { size: 16, fields: { Sid: [0, 'ptr'] } },
  STARTUPINFOEXW: { size: 112, fields: { 'StartupInfo.cb': [0, 'uint'], lpAttributeList: [104, 'ptr'] } },
  UNICODE_STRING: { size: 16, fields: { Length: [0, 'ushort'], Buffer: [8, 'ptr'] } },
  VARIANT: { size: 24, fields: {
    vt: [0, 'ushort'], lVal: [8, 'int'], boolVal: [8, 'short'], dblVal: [8, 'double'], byref: [8, 'ptr'],
  } },
  WTSINFOEXW: { size: 232, fields: {
    'Data.WTSInfoExLevel1.SessionState': [12, 'int'], 'Data.WTSInfoExLevel1.SessionFlags': [16, 'int'],
  } },
} as const satisfies Record<string, Layout>;
