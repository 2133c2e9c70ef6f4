import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import path from 'node:path';
import type { InstalledApp } from '../../port/index.ts';
import { check, ComError, iidOf, Scope, type Com } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { advapi32, kernel32, ole32, shell32 } from '../api/ffi.ts';
import { guids } from '../api/interface-table.ts';
import { cell, guid, readScalar, textAt, textBuffer, textIn } from '../api/memory.ts';
import { executableName, isApplication, isLocalProgram } from '../app-name.ts';
import { executableInManifest } from '../packaged-apps.ts';

const APP_PATHS = 'Software\\Microsoft\\Windows\\CurrentVersion\\App Paths';
const PATH_UNITS = 1024;
const accessories = {
  Notepad: 'System32\\notepad.exe',
  Paint: 'System32\\mspaint.exe',
  'File Explorer': 'explorer.exe',
  'Character Map': 'System32\\charmap.exe',
};

/** Reads the subsystem from the program's PE header. */
function isConsoleProgram(file: string): boolean {
  const [HEADER_POINTER, SUBSYSTEM] = [0x3c, 0x5c];
  const descriptor = openSync(file, 'r');
  try {
    const word = Buffer.alloc(4);
    readSync(descriptor, word, 0, 4, HEADER_POINTER);
    readSync(descriptor, word, 0, 2, word.readUInt32LE() + SUBSYSTEM);
    return word.readUInt16LE() === C.IMAGE_SUBSYSTEM_WINDOWS_CUI;
  } finally {
    closeSync(descriptor);
  }
}

/** One entry that is broken, or closed to this account, must not empty the list. */
function unlessUnreadable<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof ComError || (error as NodeJS.ErrnoException).syscall) return [];
    throw error;
  }
}

function program(file: string, label = path.parse(file).name): InstalledApp[] {
  // Opening a file on a network share that is away would wait for it.
  if (!isLocalProgram(file)) return [];
  return unlessUnreadable(() => [
    { app: executableName(file), label, id: file, terminal: isConsoleProgram(file) },
  ]);
}

/** A shortcut with arguments starts something other than its bare program, so it is left out. */
function fromShortcut(scope: Scope, file: string): InstalledApp[] {
  const link = scope.create('CLSID_ShellLink', 'IShellLinkW');
  link.as('IPersistFile').call('Load', file, C.STGM_READ);
  const [target, args] = [textBuffer(PATH_UNITS), textBuffer(PATH_UNITS)];
  link.call('GetPath', target, PATH_UNITS, null, 0);
  link.call('GetArguments', args, PATH_UNITS);
  return textIn(args) || !isApplication(textIn(target)) ? [] : program(textIn(target), path.parse(file).name);
}

function shortcutsIn(folder: string): string[] {
  return unlessUnreadable(() => readdirSync(folder, { withFileTypes: true })).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return shortcutsIn(file);
    return /\.lnk$/i.test(file) ? [file] : [];
  });
}

function takeText(address: number): string {
  const text = textAt(address);
  ole32.CoTaskMemFree(address);
  return text;
}

/** Not by variables: a client may have left them out, and a policy may have moved the folder. */
function knownFolder(id: string): string[] {
  const folder = cell();
  return shell32.SHGetKnownFolderPath(guid(id), 0, null, folder) < 0 ? [] : [takeText(folder.value)];
}

function fromStartMenu(scope: Scope): InstalledApp[] {
  return [guids.FOLDERID_Programs, guids.FOLDERID_CommonPrograms]
    .flatMap(knownFolder)
    .flatMap(shortcutsIn)
    .flatMap((file) => unlessUnreadable(() => fromShortcut(scope, file)));
}

function fromAppPaths(hive: number): InstalledApp[] {
  const key = cell();
  if (advapi32.RegOpenKeyExW(hive, APP_PATHS, 0, C.KEY_READ, key)) return [];
  const apps: InstalledApp[] = [];
  const name = textBuffer(PATH_UNITS);
  for (let index = 0; !advapi32.RegEnumKeyW(key.value, index, name, PATH_UNITS); index++) {
    const file = textBuffer(PATH_UNITS);
    if (advapi32.RegGetValueW(key.value, name, null, C.RRF_RT_REG_SZ, null, file, cell('uint', file.length)))
      continue;
    apps.push(...program(textIn(file).replaceAll('"', '')));
  }
  advapi32.RegCloseKey(key.value);
  return apps;
}

function nameOf(item: Com<'IShellItem'>, form: number): string {
  return takeText(item.call('GetDisplayName', form));
}

function manifestsOf(family: string): string[] {
  const [count, units] = [cell('uint'), cell('uint')];
  kernel32.GetPackagesByPackageFamily(family, count, null, units, null);
  if (!count.value) return [];
  const [names, text] = [Buffer.alloc(count.value * 8), textBuffer(units.value)];
  if (kernel32.GetPackagesByPackageFamily(family, count, names, units, text)) return [];
  return Array.from({ length: count.value }, (_, index) => {
    const folder = textBuffer(PATH_UNITS);
    const failed = kernel32.GetPackagePathByFullName(
      readScalar(names, 'ptr', index * 8),
      cell('uint', PATH_UNITS),
      folder,
    );
    return failed ? '' : path.join(textIn(folder), 'AppxManifest.xml');
  }).filter(existsSync);
}

/** Rules name an application by its executable, so a package whose manifest names none is left out. */
function fromPackage(item: Com<'IShellItem'>): InstalledApp[] {
  const id = nameOf(item, C.SIGDN_PARENTRELATIVEPARSING);
  const [family, application] = id.split('!');
  if (!family || !application) return [];
  const executable = manifestsOf(family)
    .map((file) => executableInManifest(readFileSync(file, 'utf8'), application))
    .find(Boolean);
  return executable
    ? [{ app: executableName(executable), label: nameOf(item, C.SIGDN_NORMALDISPLAY), id }]
    : [];
}

function fromAppsFolder(scope: Scope): InstalledApp[] {
  const [folder, item] = [cell(), cell()];
  check(
    'Opening the Applications folder',
    shell32.SHCreateItemFromParsingName('shell:AppsFolder', null, iidOf('IShellItem'), folder),
  );
  const items = scope
    .adopt('IShellItem', folder.value)
    .call('BindToHandler', null, guid(guids.BHID_EnumItems), iidOf('IEnumShellItems'));
  const apps: InstalledApp[] = [];
  while (items.call('Next', 1, item)) {
    apps.push(...unlessUnreadable(() => fromPackage(scope.adopt('IShellItem', item.value))));
  }
  return apps;
}

/** One entry for each application name and label; the first source that has it wins. */
export function installedApps(): Promise<InstalledApp[]> {
  return Scope.run((scope) => {
    const windows = process.env.SystemRoot ?? 'C:\\Windows';
    const named = [
      ...Object.entries(accessories).flatMap(([label, file]) => program(path.join(windows, file), label)),
      ...fromStartMenu(scope),
      ...unlessUnreadable(() => fromAppsFolder(scope)),
    ].filter(
      (one, index, all) =>
        index === all.findIndex((other) => other.app === one.app && other.label === one.label),
    );
    for (const app of [C.HKEY_CURRENT_USER, C.HKEY_LOCAL_MACHINE].flatMap(fromAppPaths)) {
      if (!named.some((other) => other.app === app.app)) named.push(app);
    }
    return named;
  });
}
