// What is too large for a batch's history lies beside it, as the input of workflows that never run.
import { KEPT_MS, type Sealed } from './protocol.ts';
import { unlessStarted, valueIn, type CallOptions, type FleetServer } from './server.ts';

/** No worker polls it. */
export const INERT_QUEUE = 'deskhand/inert';
/** The server warns of a payload over 512 KB, and refuses one over 2 MB. */
const PIECE_LENGTH = 500_000;

interface Piece {
  text: Sealed;
  pieces: number;
}

/** A name is given one value only. With a `signal`, these two wait for a server that is away. */
export async function shelve(
  server: FleetServer,
  name: string,
  value: unknown,
  options: CallOptions = {},
): Promise<void> {
  const sealed = server.seal.close(name, value);
  const pieces = Math.ceil(sealed.length / PIECE_LENGTH);
  // The first piece goes last, so that whoever finds it finds them all.
  for (let index = pieces - 1; index >= 0; index--) {
    const piece: Piece = { text: sealed.slice(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH), pieces };
    const start = {
      workflowId: `${name}/${index}`,
      taskQueue: INERT_QUEUE,
      workflowExecutionTimeout: KEPT_MS,
    };
    await server[options.signal ? 'insist' : 'call'](
      ({ workflow }) => unlessStarted(workflow.start('deskhandShelf', { ...start, args: [piece] })),
      options,
    );
  }
}

export async function unshelve(
  server: FleetServer,
  name: string,
  options: CallOptions = {},
): Promise<unknown> {
  let sealed = '';
  for (let index = 0, pieces = 1; index < pieces; index++) {
    const request = { namespace: server.namespace, execution: { workflowId: `${name}/${index}` } };
    const { history } = await server[options.signal ? 'insist' : 'call'](
      ({ workflowService }) => workflowService.getWorkflowExecutionHistory(request),
      options,
    );
    const piece = valueIn(history?.events?.[0]?.workflowExecutionStartedEventAttributes?.input) as Piece;
    sealed += piece.text;
    ({ pieces } = piece);
  }
  return server.seal.open(name, sealed);
}
