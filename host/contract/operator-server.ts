import { DeskhandError } from '../../native/port/index.ts';
import { OperatorRequest, type OperatorApi, type OperatorMessage } from './operator.ts';
import type { ConsoleState } from './state.ts';

export interface OperatorChannel {
  receive(message: unknown): void;
  close(): void;
}

/**
 * The host's end of one console's channel. The caller has already checked who is at the other end. Where `send` tells
 * when a message has been taken, a console that does not read is owed only the latest state.
 */
export function serveOperator(
  api: OperatorApi,
  send: (message: OperatorMessage) => Promise<void> | void,
  from?: string,
): OperatorChannel {
  let owed: ConsoleState | undefined;
  let sending: Promise<void> | void;
  const push = (state: ConsoleState): void => {
    if (sending) return void (owed = state);
    owed = undefined;
    sending = send({ type: 'state', state })?.then(() => {
      sending = undefined;
      if (owed) push(owed);
    });
  };
  return {
    close: api.subscribe(push),
    receive(message) {
      const request = OperatorRequest.safeParse(message);
      const id = OperatorRequest.pick({ id: true }).loose().safeParse(message).data?.id ?? -1;
      const answer = request.success
        ? api.call(request.data.name, request.data.input as never, from)
        : Promise.reject(new DeskhandError('invalid_request', 'That is not an operator command.'));
      void answer.then(
        (value) => send({ type: 'result', id, value }),
        (error) => send({ type: 'failure', id, failure: DeskhandError.from(error).toJSON() }),
      );
    },
  };
}
