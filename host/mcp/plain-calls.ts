import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  ErrorCode,
  type CallToolRequestParams,
  type CallToolResult,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../contract/index.ts';

export type AnswerCall = (
  params: CallToolRequestParams,
  request: { signal: AbortSignal; requestId: RequestId },
) => Promise<CallToolResult>;

/**
 * Answers well-formed tool calls ahead of the server that is connected to `transport`, which keeps all else. The SDK
 * would check each call against six schemas and decode the images of its reply: a fifth of a screenshot's time.
 */
export function answerPlainCalls(transport: Transport, answer: AnswerCall): void {
  const { onmessage: passOn, onclose } = transport;
  const running = new Map<unknown, AbortController>();

  async function run(id: RequestId, params: CallToolRequestParams): Promise<void> {
    const controller = new AbortController();
    running.set(id, controller);
    const outcome = await answer(params, { signal: controller.signal, requestId: id }).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: { code: ErrorCode.InternalError, message: messageOf(error) } }),
    );
    if (running.get(id) === controller) running.delete(id);
    if (!controller.signal.aborted) await transport.send({ ...outcome, jsonrpc: '2.0', id });
  }

  transport.onmessage = (message, extra) => {
    // A reply cannot be sent to a client that has gone.
    if (isPlainCall(message)) return void run(message.id, message.params).catch(() => undefined);
    if ('method' in message && message.method === 'notifications/cancelled')
      running.get(message.params?.requestId)?.abort();
    passOn?.(message, extra);
  };
  transport.onclose = () => {
    for (const controller of running.values()) controller.abort();
    onclose?.();
  };
}

/** Its transport has checked what every message has, `_meta` included. */
function isPlainCall(
  message: JSONRPCMessage,
): message is JSONRPCMessage & { id: RequestId; params: CallToolRequestParams } {
  if (!('method' in message && 'id' in message) || message.method !== 'tools/call') return false;
  const { name, task, arguments: args = {} } = (message.params ?? {}) as Record<string, unknown>;
  const hasArguments = typeof args === 'object' && args !== null && !Array.isArray(args);
  return typeof name === 'string' && task === undefined && hasArguments;
}
