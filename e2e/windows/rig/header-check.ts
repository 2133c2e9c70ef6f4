import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { root } from '../../../build/setup/paths.mjs';
import { wine } from '../../../build/setup/wine.mjs';
import type { Signature } from '../../../native/win32/api/function-table.ts';
import type { Interface } from '../../../native/win32/api/interface-table.ts';
import type { Layout } from '../../../native/win32/api/struct-table.ts';

export interface Tables {
  constants: Record<string, number>;
  functions: Record<string, Record<string, Signature>>;
  callbacks: Record<string, Signature>;
  structs: Record<string, Layout>;
  interfaces: Record<string, Interface>;
  guids: Record<string, string>;
}

// prettier-ignore
const mingwHeaders = [
  'winsock2', 'ws2tcpip', 'windows', 'winternl', 'tlhelp32', 'dwmapi', 'shellscalingapi', 'wtsapi32', 'iphlpapi',
  'oleacc', 'uiautomation', 'shobjidl', 'shlguid', 'appmodel', 'sddl', 'aclapi', 'd3d11', 'roapi', 'winstring',
  'userenv', 'shlobj', 'commctrl',
];
/** Wine's headers have more of the Windows Runtime than MinGW-w64's. */
const wineHeaders = [
  'windows',
  'winternl',
  'windows.graphics.capture',
  'windows.graphics.capture.interop',
  'windows.graphics.imaging',
  'windows.security.cryptography',
  'windows.globalization',
];

/** One hexadecimal digit for each way in which a value is passed. The templates below give the same. */
const digits = {
  void: 1,
  byte: 2,
  short: 3,
  ushort: 3,
  int: 4,
  uint: 4,
  ptr: 5,
  bstr: 5,
  hstring: 5,
  float: 6,
  double: 7,
  variant: 8,
};
const digitOf = (type: string): number => digits[type] ?? digits.ptr;
const shapeOf = (types: readonly string[]) => `0x${types.map(digitOf).join('')}ull`;

const TEMPLATES = `
template <class T> constexpr int digit = sizeof(T) == 1 ? 2 : sizeof(T) == 2 ? 3 : sizeof(T) == 4 ? 4 : sizeof(T) == 8 ? 5 : sizeof(T) == 24 ? 8 : 15;
template <class T> constexpr int digit<T &> = 5;
template <> constexpr int digit<void> = 1;
template <> constexpr int digit<float> = 6;
template <> constexpr int digit<double> = 7;
template <class R, class... A> constexpr auto shape(R (*)(A...)) { unsigned long long all = digit<R>; ((all = all * 16 + digit<A>), ...); return all; }
template <class T> constexpr int pointee = 0;
template <class T> constexpr int pointee<T *> = digit<T>;
template <class R, class... A> constexpr int written(R (*)(A...)) { int last = 0; ((last = pointee<A>), ...); return last; }
template <class R, class... A> constexpr bool is_signed(R (*)(A...)) { return (long long)(R)-1 < 0; }
template <class T> constexpr int digit_of(T &) { return digit<T>; }
`;

const cName = (name: string, { namespace, generic }: Interface) =>
  generic
    ? `__F${name}_1_IInspectable`
    : namespace
      ? ['__x_ABI_CWindows', ...namespace.split('.'), name].join('_C')
      : name;

/** Each claim of the tables as a C++ condition, under the name by which a fault is reported. */
function* claimsOf(tables: Tables): Generator<[name: string, condition: string]> {
  for (const [name, value] of Object.entries(tables.constants)) {
    // An HRESULT is written unsigned, and is signed in C.
    const type = value > 0x7fffffff ? 'unsigned' : 'long long';
    yield [name, `(${type})(${name}) == ${value}ll`];
  }
  for (const [name, signature] of Object.values(tables.functions).flatMap(Object.entries<Signature>)) {
    const none = `(decltype(&${name}))nullptr`;
    const sign = { int: '', short: '', uint: '!', ushort: '!' }[signature[0]];
    yield [
      name,
      `shape(${none}) == ${shapeOf(signature)}${sign === undefined ? '' : ` && ${sign}is_signed(${none})`}`,
    ];
  }
  for (const [name, signature] of Object.entries(tables.callbacks)) {
    yield [name, `shape((${name})nullptr) == ${shapeOf(signature)}`];
  }
  for (const [name, { size, fields }] of Object.entries(tables.structs)) {
    yield [name, `sizeof(${name}) == ${size}`];
    for (const [field, [offset, type]] of Object.entries(fields)) {
      const typed =
        type === 'text'
          ? `sizeof(a_${name}.${field}[0]) == 2`
          : `digit_of(a_${name}.${field}) == ${digitOf(type)}`;
      yield [`${name}.${field}`, `__builtin_offsetof(${name}, ${field}) == ${offset} && ${typed}`];
    }
  }
  for (const [name, described] of Object.entries(tables.interfaces)) {
    const vtable = `${cName(name, described)}Vtbl`;
    for (const [method, [slot, parameters, result]] of Object.entries(described.methods)) {
      const none = `decltype(${vtable}::${method}){}`;
      const writes = result && result !== 'void';
      const shape = shapeOf([
        result === 'void' ? 'void' : 'int',
        'ptr',
        ...parameters,
        ...(writes ? ['ptr'] : []),
      ]);
      const conditions = [
        `__builtin_offsetof(${vtable}, ${method}) == ${slot} * 8`,
        `shape(${none}) == ${shape}`,
      ];
      if (writes) conditions.push(`written(${none}) == ${digitOf(result)}`);
      yield [`${name}::${method}`, conditions.join(' && ')];
    }
  }
}

const run = (program: string, args: string[]) => promisify(execFile)(program, args, { maxBuffer: 1 << 28 });

function guidsIn(preprocessed: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const [, name, numbers] of preprocessed.matchAll(
    /\b((?:IID|CLSID|BHID|FOLDERID)_\w+)[^;=]{0,80}= \{([^;]*)\}/g,
  )) {
    const parts = (numbers.match(/\w+/g) ?? []).map((part, index) =>
      parseInt(part)
        .toString(16)
        .padStart([8, 4, 4][index] ?? 2, '0'),
    );
    found.set(name, [...parts.slice(0, 3), parts.slice(3, 5).join(''), parts.slice(5).join('')].join('-'));
  }
  return found;
}

const including = (headers: string[]) =>
  [
    '#define INITGUID',
    '#define _WIN32_WINNT 0x0A00',
    ...headers.map((header) => `#define CINTERFACE\n#include <${header}.h>`),
  ].join('\n');

/** The Windows Runtime's headers give plain vtables only to C, so those in use are cut out for C++, with their types. */
function cutOut(preprocessed: string, tables: Tables): string {
  const cut = (pattern: string) => new RegExp(pattern).exec(preprocessed)?.[0];
  const vtables = Object.entries(tables.interfaces)
    .filter(
      ([name, described]) =>
        described.namespace || described.generic || name === 'IGraphicsCaptureItemInterop',
    )
    .map(([name, described]) => cut(`struct ${cName(name, described)}Vtbl \\{[^}]*\\}`))
    .filter(Boolean)
    .join(';\n');
  const types = [...new Set(vtables.match(/\b(__x_ABI_|__F|IGraphicsCaptureItem)\w+(?<!Vtbl)\b/g))].map(
    (type) => {
      const plain = cut(`(enum|struct) ${type} \\{[^}]*\\}`);
      return plain && !/__|lpVtbl/.test(plain.slice(plain.indexOf('{'))) ? plain : `struct ${type} {}`;
    },
  );
  return [...types, vtables, `enum { ${cut('ProcessCommandLineInformation = \\d+')} }`, ''].join(';\n');
}

/** Compiles the claims. One that is false, or names something that the headers lack, is an error on its line. */
async function compile(tables: Tables, folder: string) {
  const [forWine, forMingw] = [path.join(folder, 'wine.c'), path.join(folder, 'claims.cpp')];
  const wineFolders = ['windows', 'msvcrt'].flatMap((name) => [
    '-isystem',
    path.join(wine.wineHeaders, name),
  ]);
  await writeFile(forWine, including(wineHeaders));
  const fromWine = (await run('x86_64-w64-mingw32-gcc', [...wineFolders, '-E', '-P', forWine])).stdout;
  const claims = [...claimsOf(tables)];
  const source = [
    including(mingwHeaders),
    '#include <eventtoken.h>\n#include <asyncinfo.h>',
    cutOut(fromWine, tables),
    `#include "${path.join(root, 'e2e/windows/programs/published.h')}"`,
    // Handles that are constants are casts to pointers, which no constant expression allows.
    ...['HANDLE', 'HWND', 'HKEY', 'DPI_AWARENESS_CONTEXT'].map((type) => `#define ${type} long long`),
    TEMPLATES,
    ...Object.keys(tables.structs).map((name) => `extern ${name} a_${name};`),
    '#line 1 "claims"',
    ...claims.map(([, condition]) => `static_assert(${condition});`),
  ];
  await writeFile(forMingw, source.join('\n'));
  const compiler = (...more: string[]) =>
    run('x86_64-w64-mingw32-g++', [
      '-isystem',
      wine.headers,
      '-std=c++17',
      '-w',
      '-ftrack-macro-expansion=0',
      ...more,
      forMingw,
    ]);
  const { stderr } = await compiler('-fsyntax-only').catch((failure) => failure);
  const errors: string[] = stderr.split('\n').filter((line) => line.includes('error'));
  const faults = errors.map((line) => claims[Number(/^claims:(\d+)/.exec(line)?.[1]) - 1]?.[0] ?? line);
  return { count: claims.length, faults, known: guidsIn(fromWine + (await compiler('-E', '-P')).stdout) };
}

async function missingExports(functions: Tables['functions']): Promise<string[]> {
  const missing: string[] = [];
  for (const [library, table] of Object.entries(functions)) {
    const archive = (
      await run('x86_64-w64-mingw32-gcc', [
        `-print-file-name=lib${library === 'combase' ? 'runtimeobject' : library}.a`,
      ])
    ).stdout.trim();
    const { stdout } = await run('x86_64-w64-mingw32-nm', [
      '--print-armap',
      '--extern-only',
      '--defined-only',
      archive,
    ]);
    missing.push(
      ...Object.keys(table)
        .filter((name) => !stdout.includes(`__imp_${name}\n`))
        .map((name) => `${library}!${name}`),
    );
  }
  return missing;
}

/** The names of all that the tables get wrong, and how many claims were checked. */
export async function checkAgainstHeaders(tables: Tables): Promise<{ faults: string[]; count: number }> {
  const folder = await mkdtemp(path.join(tmpdir(), 'deskhand-headers-'));
  try {
    const { faults: falseClaims, count, known } = await compile(tables, folder);
    const ids = [
      ...Object.entries(tables.guids).map(([name, id]) => [name, name, id]),
      ...Object.entries(tables.interfaces).flatMap(([name, described]) =>
        described.iid ? [[`IID_${name}`, `IID_${cName(name, described)}`, described.iid]] : [],
      ),
    ];
    const faults = [
      ...falseClaims,
      ...ids.filter(([, symbol, id]) => known.get(symbol) !== id).map(([name]) => name),
      ...(await missingExports(tables.functions)),
    ];
    return { faults: [...new Set(faults)].sort(), count: count + ids.length };
  } finally {
    await rm(folder, { recursive: true });
  }
}
