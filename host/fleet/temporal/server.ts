import { setTimeout as pause } from 'node:timers/promises';
import type { Client, Connection, WorkflowExecutionDescription, WorkflowHandle } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { quote } from '../../base/text.ts';
import { DeskhandError, hasCode, messageOf, type FleetPlace } from '../../contract/index.ts';
import { keyOfAccount } from '../kept-key.ts';
import { KEY_VARIABLE } from '../variables.ts';
import { loadSdk } from './sdk.ts';
import { Seal } from './seal.ts';

export type HistoryEvent = NonNullable<Awaited<ReturnType<WorkflowHandle['fetchHistory']>>['events']>[number];

export interface CallOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

const CALL_TIMEOUT_MS = 10_000;
/** The server answers a wait for history after 20 s, with or without news. */
const HISTORY_TIMEOUT_MS = 30_000;
const RETRY_MS = 500;
const GRPC = { invalid: 3, tooLate: 4, notFound: 5, denied: 7, unauthenticated: 16 };

const isLoopback = (address: string) => /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i.test(address);

function causesOf(error: unknown): (Error & { code?: unknown; details?: string })[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

/** A pool on a Temporal server. Every request to it has a time limit, and fails with a `DeskhandError`. */
export class FleetServer {
  readonly place: FleetPlace;
  readonly seal: Seal;
  readonly client: Client;
  readonly namespace: string;
  readonly connectionOptions: ClientConnectConfig['connectionOptions'];
  readonly #connection: Connection;

  static async connect(place: FleetPlace, env: Record<string, string>): Promise<FleetServer> {
    if (!env[KEY_VARIABLE] && !isLoopback(place.address))
      throw new DeskhandError(
        'invalid_request',
        `A fleet that is not on this machine needs ${KEY_VARIABLE}.`,
        {
          hint: 'Set it to one long random text on every worker and submitter. The rows are encrypted with it.',
        },
      );
    const server = new FleetServer(place, env);
    const { namespace } = server;
    try {
      await server.call(() => server.#connection.workflowService.describeNamespace({ namespace }));
      return server;
    } catch (error) {
      await server.close();
      throw error;
    }
  }

  private constructor({ address, pool }: FleetPlace, env: Record<string, string>) {
    const { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } = loadSdk('client');
    const config = loadSdk('envconfig').loadClientConnectConfig({ overrideEnvVars: env });
    this.place = { address, pool };
    this.seal = new Seal(env[KEY_VARIABLE] || keyOfAccount());
    this.namespace = config.namespace ?? 'default';
    this.connectionOptions = { ...config.connectionOptions, address };
    const channelArgs = {
      'grpc.max_reconnect_backoff_ms': 2000,
      'grpc.max_receive_message_length': 128 * 1024 * 1024,
    };
    // With more tries, a request would end by its time limit, which names no cause.
    const interceptors = [makeGrpcRetryInterceptor(defaultGrpcRetryOptions({ maxAttempts: 3 }))];
    this.#connection = Connection.lazy({ ...this.connectionOptions, channelArgs, interceptors });
    this.client = new Client({ connection: this.#connection, namespace: this.namespace });
  }

  /** What is not there gives `not_found`, and a server that does not answer `transport_error`. */
  async call<Result>(
    request: (client: Client) => Promise<Result>,
    { timeoutMs = CALL_TIMEOUT_MS, signal }: CallOptions = {},
  ): Promise<Result> {
    signal?.throwIfAborted();
    // The SDK never takes its listener off a signal.
    const own = new AbortController();
    const abort = () => own.abort();
    signal?.addEventListener('abort', abort);
    try {
      return await this.#connection.withDeadline(Date.now() + timeoutMs, () =>
        this.#connection.withAbortSignal(own.signal, () => request(this.client)),
      );
    } catch (error) {
      signal?.throwIfAborted();
      throw this.#explain(error);
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  /** For a request that does no harm twice: it is made until the server has answered. */
  async insist<Result>(request: (client: Client) => Promise<Result>, options: CallOptions): Promise<Result> {
    for (; ; await pause(RETRY_MS)) {
      try {
        return await this.call(request, options);
      } catch (error) {
        if (options.signal?.aborted || !hasCode(error, 'transport_error')) throw error;
      }
    }
  }

  /** It needs no worker, and is never out of date. */
  describe(workflowId: string): Promise<WorkflowExecutionDescription | undefined> {
    return unlessMissing(this.call(({ workflow }) => workflow.getHandle(workflowId).describe()));
  }

  /** A workflow's events as they come, until it has closed. */
  async *history(workflowId: string, signal: AbortSignal): AsyncGenerator<HistoryEvent> {
    const request = { namespace: this.namespace, execution: { workflowId }, waitNewEvent: true };
    let nextPageToken: Uint8Array | undefined;
    do {
      const page = await this.insist(
        ({ workflowService }) => workflowService.getWorkflowExecutionHistory({ ...request, nextPageToken }),
        { signal, timeoutMs: HISTORY_TIMEOUT_MS },
      );
      yield* page.history?.events ?? [];
      ({ nextPageToken } = page);
    } while (nextPageToken?.length);
  }

  /** Waits for an activity of that task queue, and starts it. The server gives up a second before `timeoutMs`. */
  async poll(name: string, options: CallOptions) {
    const request = {
      namespace: this.namespace,
      taskQueue: { name },
      identity: this.client.options.identity,
    };
    const task = await this.call(
      ({ workflowService }) => workflowService.pollActivityTaskQueue(request),
      options,
    );
    return task.taskToken?.length ? task : undefined;
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  #explain(error: unknown): DeskhandError {
    if (error instanceof DeskhandError) return error;
    const causes = causesOf(error);
    const { code, details = messageOf(error) } = causes.find((one) => typeof one.code === 'number') ?? {};
    const server = `The Temporal server at ${this.place.address}`;
    if (
      causes.some(({ name }) => name === 'NamespaceNotFoundError') ||
      /^Namespace .* not found/.test(details)
    )
      return new DeskhandError(
        'backend_unavailable',
        `${server} has no namespace ${quote(this.namespace)}.`,
        {
          hint: 'Create it, or name another in TEMPORAL_NAMESPACE.',
        },
      );
    if (code === GRPC.notFound || causes.some(({ name }) => name.endsWith('NotFoundError')))
      return new DeskhandError('not_found', `${server} does not have that: ${details}`);
    if (code === GRPC.denied || code === GRPC.unauthenticated)
      return new DeskhandError('permission_denied', `${server} does not let this client in: ${details}`, {
        hint: 'Check TEMPORAL_API_KEY, TEMPORAL_NAMESPACE and the TEMPORAL_TLS variables.',
      });
    if (code === GRPC.invalid)
      return new DeskhandError('backend_error', `${server} refused a request: ${details}`);
    const cause =
      code === GRPC.tooLate
        ? 'it does not answer'
        : (/Last error: (?:Error: )?(.*?)(\. Resolution note|$)/s.exec(details)?.[1] ?? details);
    return new DeskhandError('transport_error', `${server} cannot be reached: ${cause.replace(/\.$/, '')}.`, {
      hint: 'Check the address, and that it runs. "temporal server start-dev" starts one on this machine.',
    });
  }
}

export function unlessMissing<Result>(request: Promise<Result>): Promise<Result | undefined> {
  return request.catch((error: unknown) => {
    if (hasCode(error, 'not_found')) return undefined;
    throw error;
  });
}

/** Resolves to whether it was this request that started the workflow. */
export function unlessStarted(start: Promise<unknown>): Promise<boolean> {
  return start.then(
    () => true,
    (error: unknown) => {
      if (error instanceof loadSdk('client').WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    },
  );
}

/** The first value in an event's input or result. */
export function valueIn(holder: { payloads?: Payload[] | null } | null | undefined): unknown {
  const [payload] = holder?.payloads ?? [];
  return payload?.data?.length ? JSON.parse(Buffer.from(payload.data).toString()) : undefined;
}
