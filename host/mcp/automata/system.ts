import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename, rmdir, stat, unlink, writeFile, lstat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { onceLetGoAsync } from '../../../native/helper/held-files.ts';
import { readWholeFile, resolveNamed, runProgram } from '../../session/actions/files.ts';
import { changeOutside, readOutside } from '../../session/actions/outside.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { decodeText } from '../../base/decode-text.ts';
import { quote } from '../../base/text.ts';
import { fitsWildcards } from '../compat/wildcards.ts';
import { actionTool, changed, given, json } from './define.ts';

const MAX_READ_BYTES = 500_000;
const MAX_GLOB_MATCHES = 1000;

const encoding = z.string().optional().describe('Of the text that is read, if not UTF-8: windows-1252');

interface FileArguments {
  action?: string;
  path?: string;
  destination?: string;
  content?: string;
  pattern?: string;
  encoding?: string;
}

type FileWork = (file: string, args: FileArguments, signal: AbortSignal) => Promise<object>;

async function errandOf(call: Call, args: FileArguments) {
  const file = resolveNamed(call, await given(call, args, 'path'));
  return { file, errand: { verb: 'file', label: `${args.action} ${quote(file)}`, ability: 'exec' } as const };
}

const reading = (work: FileWork) => async (call: Call, args: FileArguments) => {
  const { file, errand } = await errandOf(call, args);
  return json(await readOutside(call, errand, (signal) => work(file, args, signal)));
};

const changing =
  (second: 'destination' | 'content' | undefined, work: (file: string, other: string) => Promise<unknown>) =>
  async (call: Call, args: FileArguments) => {
    const { file, errand } = await errandOf(call, args);
    const other = second ? await given(call, args, second) : '';
    return changed(
      await changeOutside(call, errand, () =>
        work(file, second === 'destination' ? resolveNamed(call, other) : other),
      ),
    );
  };

async function makeRoomFor(destination: string): Promise<string> {
  if (existsSync(destination)) throw new Error(`${quote(destination)} already exists.`);
  await mkdir(path.dirname(destination), { recursive: true });
  return destination;
}

export const fileTool = actionTool({
  name: 'file',
  description:
    'Reads and changes files. It needs the exec ability. copy and move never overwrite; delete takes a file or an empty folder.',
  fields: {
    path: z.string().min(1).optional(),
    destination: z.string().min(1).optional(),
    content: z.string().optional(),
    pattern: z.string().max(100).optional().describe('For glob: names in the folder at path, with * and ?'),
    encoding,
  },
  actions: {
    exists: reading((file) => Promise.resolve({ exists: existsSync(file) })),
    read: reading(async (file, args, signal) => ({
      content: decodeText(await readWholeFile(file, signal, MAX_READ_BYTES), {
        encoding: args.encoding,
        hint: 'Name its encoding, as in encoding: "windows-1252".',
      }),
    })),
    stat: reading(async (file) => {
      const stats = await stat(file);
      return { size: stats.size, is_dir: stats.isDirectory(), modified: stats.mtime.toISOString() };
    }),
    glob: reading(async (folder, { pattern = '*' }) => {
      const names = (await readdir(folder)).filter((name) => fitsWildcards(name, pattern)).sort();
      return {
        paths: names.slice(0, MAX_GLOB_MATCHES).map((name) => path.join(folder, name)),
        count: names.length,
      };
    }),
    write: changing('content', (file, content) => writeFile(file, content)),
    copy: changing('destination', async (file, to) =>
      copyFile(file, await makeRoomFor(to), constants.COPYFILE_EXCL),
    ),
    move: changing('destination', async (file, to) => {
      const place = await makeRoomFor(to);
      await onceLetGoAsync(() => rename(file, place));
    }),
    delete: changing(undefined, async (file) =>
      (await lstat(file)).isDirectory() ? rmdir(file) : unlink(file),
    ),
  },
});

export const systemTool = actionTool({
  name: 'system',
  description:
    'Runs a program with no shell (args: the program, then its arguments), which needs the exec ability; or lists the processes that have a window.',
  fields: {
    args: z.array(z.string()).min(1).optional(),
    timeout_secs: z.number().positive().max(3600).default(30),
    encoding,
  },
  actions: {
    async exec(call, request) {
      const args = await given(call, request, 'args');
      const run = (within: Call) =>
        within.progress.child({ timeoutMs: request.timeout_secs * 1000 }, (progress) =>
          runProgram({ ...within, progress }, args, request.encoding),
        );
      const done = await call.session.longCalls.join(call, JSON.stringify(request), run);
      if (!done) return json({ status: 'running', next: 'Repeat the same call to go on waiting.' });
      const { exitCode: exit_code, ...output } = done.result ?? {};
      return changed(done.result, { exit_code, ...output });
    },
    async list_processes(call) {
      const owners = new Map((await listWindows(call)).map(({ process }) => [process.pid, process.app]));
      return json([...owners].map(([pid, name]) => ({ pid, name })));
    },
  },
});
