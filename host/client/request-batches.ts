import { refusalOf } from './request-lines.ts';

interface Batch {
  waiting: Set<unknown>;
  answers: object[];
}

/** The only revision of MCP in which a line may hold several messages. */
export const REVISION_WITH_BATCHES = '2025-03-26';
export const MAX_BATCH_MESSAGES = 100;

function isMessage(item: unknown): item is { id?: unknown; method?: unknown } {
  const { jsonrpc, method, result, error } = Object(item) as Record<string, unknown>;
  return jsonrpc === '2.0' && (typeof method === 'string' || result !== undefined || error !== undefined);
}

/** Takes a JSON-RPC batch apart, and gives its answers back as one array. */
export class RequestBatches {
  readonly #send: (answer: object) => void;
  readonly #open = new Set<Batch>();

  constructor(send: (answer: object) => void) {
    this.#send = send;
  }

  /** The messages to pass on, one by one. */
  split(items: readonly unknown[]): object[] {
    const refusal = (item: unknown, cause: string) => {
      const answer = refusalOf(Object(item).id, cause);
      return { ...answer, id: answer.id ?? null };
    };
    if (!items.length || items.length > MAX_BATCH_MESSAGES) {
      this.#send(refusal(undefined, `A batch holds 1 to ${MAX_BATCH_MESSAGES} messages.`));
      return [];
    }
    const messages = items.filter(isMessage);
    const batch = {
      waiting: new Set(messages.flatMap(({ id, method }) => (id !== undefined && method ? [id] : []))),
      answers: items
        .filter((item) => !isMessage(item))
        .map((item) => refusal(item, 'That is not a JSON-RPC 2.0 message.')),
    };
    this.#open.add(batch);
    this.#sendIfWhole(batch);
    return messages;
  }

  /** True if a batch was waiting for this. A request that is cancelled has no `answer`. */
  settle(id: unknown, answer?: object): boolean {
    const batch = [...this.#open].find(({ waiting }) => waiting.has(id));
    if (!batch) return false;
    batch.waiting.delete(id);
    if (answer) batch.answers.push(answer);
    this.#sendIfWhole(batch);
    return true;
  }

  #sendIfWhole(batch: Batch): void {
    if (batch.waiting.size) return;
    this.#open.delete(batch);
    if (batch.answers.length) this.#send(batch.answers);
  }
}
