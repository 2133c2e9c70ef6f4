import path from 'node:path';

const INTERPRETER = /^(pythonw?[\d.]*|pyw?|pypy[\d.]*w?|javaw?|node|electron|rubyw?|w?perl|wish\d*|dotnet)$/;
/** Options that name the program in their next argument. */
const NAMING = new Set(['-m', '--module', '-jar']);
/** Options whose next argument is not the program. */
const VALUED = new Set([
  '-cp',
  '-classpath',
  '--class-path',
  '-p',
  '--module-path',
  '--add-modules',
  '--add-opens',
  '--add-exports',
  '-W',
  '-X',
  '-r',
  '--require',
  '--import',
]);
const INLINE = new Set(['-c', '-e', '--eval']);
const SCRIPT_ENDING = /\.(pyw?|pyz|jar|[cm]?js|rbw?|pl|tcl|dll|exe|asar)$/i;

export function executableName(executable: string): string {
  return path.win32
    .basename(executable)
    .toLowerCase()
    .replace(/\.exe$/, '');
}

export const isLocalProgram = (file: string): boolean => /^[a-z]:\\.*\.exe$/i.test(file);

/** Not an uninstaller, nor the icon file that Windows Installer's advertised shortcuts give as their target. */
export function isApplication(target: string): boolean {
  return !/^unins/.test(executableName(target)) && !/\\Installer\\\{[\da-f-]+\}\\/i.test(target);
}

export const isInterpreter = (executable: string): boolean => INTERPRETER.test(executableName(executable));

/** The script or package that an interpreter runs, from the arguments after its own name. */
export function scriptName(args: readonly string[]): string | undefined {
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    if (INLINE.has(arg)) return undefined;
    if (VALUED.has(arg)) index++;
    else if (NAMING.has(arg) || !arg.startsWith('-')) {
      const program = NAMING.has(arg) ? (args[index + 1] ?? '') : arg;
      const name = path.win32.basename(program).replace(SCRIPT_ENDING, '').toLowerCase();
      return /^\.*$/.test(name) ? undefined : name;
    }
  }
  return undefined;
}
