import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { DeskhandError, messageOf } from '../../../native/port/index.ts';
import { decodeText } from '../../base/decode-text.ts';
import { resolveHome } from '../../base/home.ts';
import { isTooIntricate, MAX_REQUEST_BYTES, TOO_INTRICATE, TOO_LARGE } from '../../base/limits.ts';
import { parseJson } from '../../base/text.ts';
import { connectToHost, type CallAnswer } from '../../client/connect.ts';
import { writeLine } from '../../client/lines.ts';
import { reachHost } from '../start-console.ts';
import { clientVariables } from './mcp.ts';

interface Options {
  client: string;
  tools: string;
  outputDir?: string;
}

export async function call(
  tool: string | undefined,
  json: string | undefined,
  options: Options,
): Promise<void> {
  if (tool === undefined) return listTools(options.tools);
  const request = { tool, arguments: await argumentsIn(json ?? '{}') };
  requireWithinLimits(JSON.stringify(request));
  // A folder that cannot be made must fail before anything is sent.
  if (options.outputDir) await mkdir(options.outputDir, { recursive: true });
  const hello = {
    role: 'call',
    client: options.client,
    toolSet: options.tools,
    env: clientVariables(),
  } as const;
  const socket = await reachHost(() => connectToHost(resolveHome(), hello));
  writeLine(socket, request);
  const answer = parseJson(await buffer(socket).catch(() => '')) as CallAnswer | undefined;
  if (!answer) {
    throw new DeskhandError('transport_error', 'The Deskhand host ended before it answered.', {
      hint: 'The call may have had its effect. Look before you repeat it.',
    });
  }
  console.log(process.stdout.isTTY ? withoutControls(answer.text) : answer.text);
  for (const image of answer.images) console.log(`image_file: ${await save(image, options.outputDir)}`);
  if (answer.isError) process.exitCode = 1;
}

async function argumentsIn(json: string): Promise<object> {
  const text = json === '-' ? decodeText(await buffer(process.stdin), { subject: 'the input' }) : json;
  requireWithinLimits(text);
  try {
    const parsed: unknown = JSON.parse(text);
    if (parsed && typeof parsed === 'object' && !Array.isArray(parsed)) return parsed;
    throw new Error('it is another kind of value');
  } catch (error) {
    throw new DeskhandError('invalid_request', `The arguments are not a JSON object: ${messageOf(error)}.`, {
      hint: `Write them as '{"window": 5001}'. Where a shell eats the quotes, give - and send them on stdin.`,
    });
  }
}

function requireWithinLimits(json: string): void {
  if (Buffer.byteLength(json) >= MAX_REQUEST_BYTES) throw new DeskhandError('invalid_request', TOO_LARGE);
  if (isTooIntricate(json)) throw new DeskhandError('invalid_request', TOO_INTRICATE);
}

/** `read_text` gives an application's text as it is, which could steer a terminal. */
function withoutControls(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '\uFFFD');
}

async function save({ data, mimeType }: CallAnswer['images'][number], folder?: string): Promise<string> {
  const name = `${randomUUID().slice(0, 8)}.${path.posix.basename(mimeType)}`;
  const file = path.resolve(folder ?? (await mkdtemp(path.join(tmpdir(), 'deskhand-call-'))), name);
  await writeFile(file, data, { encoding: 'base64', flag: 'wx', mode: 0o600 });
  return file;
}

async function listTools(set: string): Promise<void> {
  const { tools } = await (await import('../../mcp/tool-sets.ts')).loadToolSet(set);
  for (const { name, description, inputSchema } of tools) {
    const { properties = {}, required = [] } = inputSchema;
    const names = Object.entries(properties).map(([key, schema]) => {
      const choices = typeof schema === 'object' && schema.enum ? `: ${schema.enum.join('|')}` : '';
      return `${key}${required.includes(key) ? '' : '?'}${choices}`;
    });
    console.log(`${name} {${names.join(', ')}}\n  ${description}`);
  }
}
