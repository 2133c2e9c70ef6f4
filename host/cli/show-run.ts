// Has a host carry out an order, and prints how it goes.
import { createInterface } from 'node:readline';
import { resolveHome } from '../base/home.ts';
import { printableJson, quote } from '../base/text.ts';
import { writeLine } from '../client/lines.ts';
import {
  DeskhandError,
  type ItemRecord,
  type Outputs,
  type RunDetail,
  type RunFailure,
} from '../contract/index.ts';
import type { AttachOrder, RunMessage, RunOrder } from '../workflow/command-line-run.ts';
import { describeCounts, describeEnding, describeFailure } from '../workflow/report.ts';
import type { RunLog } from '../workflow/runs/run-log.ts';
import type { RunEvent } from '../workflow/runs/run.ts';
import { Misuse } from './misuse.ts';
import { ProgressBar } from './progress-bar.ts';
import { reachHost } from './reach-host.ts';

export interface ShowOptions {
  json?: boolean;
  verbose?: boolean;
}

interface Prepared {
  order: RunOrder | AttachOrder;
  policy?: string;
  /** Also gets the run's log. */
  log?: RunLog;
}

async function follow(
  home: string,
  order: RunOrder | AttachOrder,
  policy: string | undefined,
  onEvent: (event: RunEvent) => void,
) {
  const host = await reachHost(home, policy);
  const socket = await host.connect({ role: 'run' });
  const cancel = () => writeLine(socket, 'cancel');
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, cancel);
  try {
    writeLine(socket, order);
    for await (const line of createInterface({ input: socket })) {
      const message = JSON.parse(line) as RunMessage;
      if (message.type === 'Ended') return message;
      if (message.type !== 'Refused') onEvent(message);
      else
        throw message.failure.code === 'invalid_request'
          ? new Misuse(DeskhandError.revive(message.failure))
          : DeskhandError.revive(message.failure);
    }
  } catch (error) {
    if (error instanceof DeskhandError) throw error;
  } finally {
    for (const signal of ['SIGINT', 'SIGTERM']) process.off(signal, cancel);
    socket.destroy();
    await host.close();
  }
  throw new DeskhandError('transport_error', 'The host went away during the run.', {
    inputSent: 'unknown',
    hint: wayOnAfterLoss(order),
  });
}

function wayOnAfterLoss(order: RunOrder | AttachOrder): string {
  if ('attach' in order || order.fleet)
    return 'The fleet goes on with the rows that it has. Follow it with "deskhand fleet attach".';
  return order.each
    ? 'Run the same command with --resume.'
    : 'Look at the application before you run it again.';
}

function errorJson({ inputSent, ...failure }: RunFailure) {
  return { ...failure, input_sent: inputSent };
}

function itemJson({ key, status, outputs, changed, spent, verified, failure, progress }: ItemRecord) {
  const { at, checkpoint } = (status !== 'done' && progress) || {};
  return {
    key,
    status,
    outputs,
    changed,
    once_sent: spent,
    verified,
    stopped_at: at,
    checkpoint,
    error: failure && errorJson(failure),
  };
}

function resultJson(run: RunDetail, outputs: Outputs) {
  const { id, status, failure, items, counts, logFile, dryRun, rows, resultsFile } = run;
  const single = {
    outputs,
    rerun: failure && (items[0]?.status === 'needs_review' ? 'needs_review' : 'safe'),
  };
  const batch = { outputs: {}, counts, results: resultsFile, items: items.map(itemJson) };
  return {
    status,
    ...(rows ? batch : single),
    error: failure && errorJson(failure),
    dry_run: dryRun || undefined,
    run: id,
    log: logFile,
  };
}

const printJson = (value: object) => console.log(printableJson(value));

function printEvent(event: RunEvent, { json, verbose }: ShowOptions, isBatch: boolean): void {
  const forPeople = !json && process.stdout.isTTY;
  if (event.type === 'Log') {
    const { level, message, topic } = event;
    // A batch shows one line for each row, and not its steps.
    const isProgress = level === 'INFO' && (isBatch ? topic === 'waiting for approval' : topic !== 'step ok');
    if (level === 'WARN') console.error(`warning: ${message}`);
    else if (verbose) console.error(message);
    else if (forPeople && isProgress) console.log(message);
  } else if (forPeople && event.type === 'ItemEnded') {
    const { key, failure } = event.item;
    console.log(`${quote(key)}: ${failure ? describeFailure(failure, event.item) : 'done'}`);
  } else if (!forPeople && !json)
    printJson(event.type === 'ItemEnded' ? { type: event.type, ...itemJson(event.item) } : event);
}

export async function showRun(
  options: ShowOptions,
  prepare: (home: string) => Promise<Prepared>,
): Promise<void> {
  const home = resolveHome();
  const piped = !options.json && !process.stdout.isTTY;
  let log: RunLog | undefined;
  try {
    const prepared = await prepare(home);
    const { order, policy } = prepared;
    log = prepared.log;
    const isBatch = 'attach' in order || !!order.each;
    const bar =
      isBatch && process.stderr.isTTY && process.env.TERM !== 'dumb'
        ? new ProgressBar(process.stderr)
        : undefined;
    const { run: detail, outputs } = await follow(home, order, policy, (event) => {
      if (event.type === 'Log') log?.write(event.level, event.message);
      if (!bar) return printEvent(event, options, isBatch);
      bar.above(() => printEvent(event, options, isBatch));
      if (event.type === 'ItemEnded') bar.update(event.counts, event.rowMs);
    }).finally(() => bar?.remove());
    const completed = detail.status === 'completed';
    const isQueued =
      detail.status === 'detached' && !detail.failure && 'fleet' in order && order.fleet?.detach;
    process.exitCode = completed || isQueued ? 0 : 1;
    if (!completed) console.error(describeEnding(detail));
    if (options.json) printJson(resultJson(detail, outputs));
    else if (piped && detail.status === 'detached' && !detail.failure)
      printJson({ type: 'Detached', run: detail.id });
    else if (piped)
      printJson(
        completed
          ? { type: 'Completed', outputs: detail.rows ? undefined : outputs }
          : { type: 'Failed', error: describeEnding(detail) },
      );
    else if (completed)
      console.log(
        detail.rows
          ? `rows: ${describeCounts(detail)}`
          : `completed${detail.dryRun ? ' as a dry run: nothing was sent' : ''}`,
      );
    if (detail.resultsFile) console.error(`results: ${detail.resultsFile}`);
  } catch (thrown) {
    const error = DeskhandError.from(thrown);
    process.exitCode = thrown instanceof Misuse ? 2 : 1;
    console.error(describeFailure(error));
    log?.write('ERROR', describeFailure(error));
    if (options.json) printJson({ status: 'failed', outputs: {}, error: errorJson(error.toJSON()) });
    else if (piped) printJson({ type: 'Failed', error: describeFailure(error) });
  } finally {
    log?.flush();
  }
}
