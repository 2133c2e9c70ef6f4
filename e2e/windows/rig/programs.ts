import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { root } from '../../../build/setup/paths.mjs';
import { cached, wine } from '../../../build/setup/wine.mjs';

const sources = path.join(root, 'e2e/windows/programs');
const digest = createHash('sha256');
for (const file of readdirSync(sources)) digest.update(readFileSync(path.join(sources, file)));
const built = path.join(wine.folder, `programs-${digest.digest('hex').slice(0, 8)}`);

export const programs = {
  orderForm: path.join(built, 'order-form.exe'),
  twin: path.join(built, 'twin.exe'),
  stock: path.join(built, 'stock.exe'),
  standIns: path.join(built, 'stand-ins.exe'),
  withPipes: path.join(built, 'with-pipes.exe'),
  uiaDouble: path.join(built, 'uia-double.dll'),
  runtimeDouble: path.join(built, 'runtime-double.dll'),
};

function compile(output: string, ...args: string[]) {
  return promisify(execFile)(
    'x86_64-w64-mingw32-gcc',
    ['-O1', '-fno-strict-aliasing', '-Wall', '-Werror', '-o', output, ...args],
    { cwd: sources },
  );
}

export function compilePrograms(): Promise<void> {
  const double = ['uia-client.c', 'uia-mirror.c', 'uia-patterns.c', '-loleaut32', '-lole32', '-luuid'];
  return cached(built, () =>
    Promise.all([
      compile(programs.orderForm, '-municode', '-mwindows', 'order-form.c', '-lcomctl32'),
      compile(
        programs.runtimeDouble,
        '-shared',
        '-isystem',
        path.join(wine.wineHeaders, 'windows'),
        'runtime-double.c',
        '-lruntimeobject',
      ),
      compile(programs.twin, 'twin.c', '-lcomctl32', '-lgdi32'),
      compile(programs.stock, '-mwindows', 'stock.c', '-lcomctl32'),
      compile(programs.standIns, 'stand-ins.c', '-lole32', '-luuid'),
      compile(programs.withPipes, 'with-pipes.c'),
      compile(
        programs.uiaDouble,
        '-shared',
        '-static',
        '-isystem',
        wine.headers,
        '-D__MSVCRT_VERSION__=0x700',
        ...double,
      ),
    ]),
  );
}
