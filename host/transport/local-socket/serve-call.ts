import type { Socket } from 'node:net';
import { z } from 'zod';
import { MAX_REQUEST_BYTES } from '../../base/limits.ts';
import { readLines } from '../../base/read-lines.ts';
import type { CallAnswer } from '../../client/connect.ts';
import { writeLine } from '../../client/lines.ts';
import { parseRequestLine } from '../../client/request-lines.ts';
import { callTool, type Agent } from '../../mcp/agent.ts';

const ToolCall = z.strictObject({ tool: z.string(), arguments: z.unknown() });

/** Answers the one line of a `deskhand call`. If that goes away first, its call is cancelled. */
export async function serveCall(socket: Socket, agent: Agent): Promise<void> {
  const gone = new AbortController();
  socket.once('close', () => gone.abort());
  const lines = readLines(socket, MAX_REQUEST_BYTES);
  const { value: line } = await lines.next();
  await lines.return(undefined);
  const asked = line && ToolCall.safeParse(parseRequestLine(line).json).data;
  if (!asked || socket.destroyed) return void socket.destroy();
  // A socket that is not read never hears that it has closed.
  socket.resume();
  const reply = await callTool(agent, asked.tool, asked.arguments, { signal: gone.signal });
  writeLine(socket, {
    text: reply.text,
    isError: !!(reply.isError || agent.toolSet.isFailure?.(reply)),
    images: (reply.images ?? []).map(({ bytes, mimeType }) => ({ data: bytes.toString('base64'), mimeType })),
  } satisfies CallAnswer);
  socket.end();
  // A shell never hangs up, so its card would otherwise stay in the console long after its task.
  if (asked.tool === 'release' && !reply.isError) agent.session.close();
}
