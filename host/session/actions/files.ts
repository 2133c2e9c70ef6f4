import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { loadProcessTrees } from '../../../native/index.ts';
import { decodeText } from '../../base/decode-text.ts';
import { DeskhandError, type FileUse } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { writeInPlace } from '../../base/write-in-place.ts';
import type { Call } from '../pipeline/session.ts';
import { pathInFolder } from '../../base/path-in-folder.ts';
import { changeOutside, readOutside, type Errand } from './outside.ts';

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_OUTPUT_BYTES = 400_000;

/** A path that an agent named. A relative one starts in its session's folder. */
export function resolveNamed({ session }: Call, file: string): string {
  return path.resolve(session.folder(), file);
}

export function errandFor(call: Call, verb: string, file: string, use: FileUse): Errand {
  const errand = { verb: 'file', label: `${verb} ${quote(file)}` };
  if (pathInFolder(call.session.folder(), file)) return { ...errand, ability: 'see' };
  return { ...errand, ability: 'exec', files: { paths: [resolveNamed(call, file)], use } };
}

/** Refuses a device or pipe, which might never end, and a file too large to hold. */
export async function readWholeFile(
  file: string,
  signal: AbortSignal,
  maxBytes = MAX_FILE_BYTES,
): Promise<Buffer> {
  const stats = await stat(file);
  if (stats.isFile() && stats.size <= maxBytes) return readFile(file, { signal });
  throw new DeskhandError('invalid_request', `${quote(file)} is not a file of at most ${maxBytes} bytes.`);
}

export function readNamedFile(call: Call, file: string): Promise<Buffer> {
  return readOutside(call, errandFor(call, 'Read', file, 'read'), (signal) =>
    readWholeFile(resolveNamed(call, file), signal),
  );
}

/** Gives the full path; nothing in a dry run. */
export async function writeNamedFile(
  call: Call,
  file: string,
  bytes: Uint8Array,
): Promise<string | undefined> {
  const full = resolveNamed(call, file);
  return (
    (await changeOutside(call, errandFor(call, 'Write', file, 'write'), () => writeInPlace(full, bytes))) &&
    full
  );
}

export interface ProgramResult<Output = string> {
  exitCode: number;
  stdout: Output;
  stderr: Output;
}

/** Runs a program to its end, with no shell. Stop kills it. Nothing in a dry run. */
export async function runProgram(
  call: Call,
  [program = '', ...args]: readonly string[],
  encoding?: string,
): Promise<ProgramResult | undefined> {
  const errand = {
    verb: 'exec',
    label: `Run ${quote(program)}`,
    ability: 'exec',
    arguments: { args },
  } as const;
  const run = async (signal: AbortSignal) => {
    const options = { signal, cwd: call.session.folder(), maxBuffer: MAX_OUTPUT_BYTES };
    const { exitCode, stdout, stderr } = await execute(program, args, options);
    return { exitCode, stdout: printedText(stdout, encoding), stderr: printedText(stderr, encoding) };
  };
  return (await changeOutside(call, errand, run))?.result;
}

export function printedText(bytes: Uint8Array, encoding?: string): string {
  const hint = 'The program has run. Name the encoding that it prints in, as in encoding: windows-1252.';
  return decodeText(bytes, { encoding, subject: 'what the program printed', hint });
}

/** For use inside `changeOutside`. Whatever ends it early also ends all that it has started. */
export async function execute(
  program: string,
  args: readonly string[],
  { signal, cwd, maxBuffer }: { signal: AbortSignal; cwd: string; maxBuffer: number },
): Promise<ProgramResult<Buffer>> {
  const { startProcessTree } = await loadProcessTrees();
  signal.throwIfAborted();
  const { child, end } = startProcessTree(program, args, cwd);
  const collect = async (stream: Readable) => {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > maxBuffer) throw new Error(`It printed more than ${maxBuffer} bytes.`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
  // In the same turn as Stop, so that "Stopped" is true when it is said.
  signal.addEventListener('abort', end);
  try {
    const [stdout, stderr] = await Promise.all([
      collect(child.stdout),
      collect(child.stderr),
      once(child, 'exit', { signal }),
    ]);
    if (child.exitCode === null) throw new Error(`It was ended by ${child.signalCode}.`);
    return { exitCode: child.exitCode, stdout, stderr };
  } catch (error) {
    if (!signal.aborted) end();
    throw error;
  } finally {
    signal.removeEventListener('abort', end);
  }
}
