import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import {
  DeskhandError,
  type ItemRecord,
  type Outputs,
  type RunDetail,
  type RunFailure,
} from '../../contract/index.ts';
import { resolveHome } from '../../base/home.ts';
import { connectToHost } from '../../client/connect.ts';
import { writeLine } from '../../client/lines.ts';
import { parseJson, printableJson, quote } from '../../base/text.ts';
import { defaultResultsFile } from '../../workflow/batch/results-place.ts';
import type { RunMessage, RunOrder } from '../../workflow/command-line-run.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { Library } from '../../workflow/library.ts';
import { flowsIn, loadWorkflow, type Flow } from '../../workflow/format/load.ts';
import { describeCounts, describeEnding, describeFailure } from '../../workflow/report.ts';
import type { RunEvent } from '../../workflow/runs/run.ts';
import type { RunLog } from '../../workflow/runs/run-log.ts';
import { openLogCopy, type LogOptions } from '../log-copy.ts';
import { ProgressBar } from '../progress-bar.ts';

interface RunOptions extends LogOptions {
  param?: string[];
  line?: string[];
  policy?: string;
  client: string;
  json?: boolean;
  verbose?: boolean;
  unattended?: boolean;
  each?: string;
  key?: string;
  sheet?: string;
  encoding?: string;
  column?: string[];
  results?: string;
  resume?: boolean;
  run?: string;
  restart?: boolean;
  reviewed?: boolean;
  maxFailures?: string;
}

/** Wrong use of the command, as opposed to a run that failed. */
class Misuse extends DeskhandError {
  constructor(cause: unknown) {
    const { message, hint } = DeskhandError.from(cause);
    super('invalid_request', message, { hint });
  }
}

/** From `--param name=value`, and from `--name value` after `--`, where a dash stands for an underscore. */
function paramsFrom(pairs: string[] = [], trailing: string[] = []): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined || value === undefined) throw mistake('--param takes name=value.');
    return [name, value] as const;
  });
  for (let at = 0; at < trailing.length; at++) {
    const [, name, inline] = /^--([^=]+)(?:=(.*))?$/s.exec(trailing[at] ?? '') ?? [];
    const value = inline ?? trailing[++at];
    if (name === undefined || value === undefined)
      throw mistake('After the file, give params as --param name=value, or as -- --name value.');
    entries.push([name.replaceAll('-', '_'), value]);
  }
  const twice = entries.find(([name], index) => entries.findIndex(([other]) => other === name) < index);
  if (twice) throw mistake(`The param ${quote(twice[0])} is given twice.`);
  return Object.fromEntries(entries);
}

/** A column's name may hold a "=", and a param's cannot be given with one. */
function columnsFrom(pairs: string[]): Record<string, string> {
  const columns = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, param] = /^(.+)=([^=]*)$/s.exec(pair) ?? [];
    if (name === undefined || param === undefined) throw mistake('--column takes NAME=PARAM.');
    if (columns.has(name)) throw mistake(`The column ${quote(name)} is given twice.`);
    columns.set(name, param.trim());
  }
  return Object.fromEntries(columns);
}

function linesFrom({ line, each }: RunOptions): RunOrder['lines'] {
  if (line && each) throw mistake('With --each, the lines come from the sheet.', 'Leave out --line.');
  return line?.map((text) => {
    const { data } = z.record(z.string(), z.string()).safeParse(parseJson(text));
    if (data) return data;
    throw mistake('--line takes a JSON object of texts, as in {"item": "Nut", "quantity": "3"}.');
  });
}

function eachOf({
  each,
  key,
  sheet,
  encoding,
  column,
  results,
  resume,
  run,
  restart,
  reviewed,
  maxFailures,
}: RunOptions): RunOrder['each'] {
  if (!each) {
    const goesOn = resume && run;
    if (
      key ||
      sheet ||
      encoding ||
      column ||
      results ||
      restart ||
      maxFailures ||
      (!goesOn && (resume || run || reviewed))
    )
      throw mistake(
        'That option needs --each.',
        resume || run ? 'To go on with a run that had no sheet, give --resume --run RUN.' : undefined,
      );
    return undefined;
  }
  if (!key) throw mistake('--each needs --key: the column that tells the rows apart.');
  if (resume && restart) throw mistake('Give --resume or --restart, not both.');
  if (run && !resume) throw mistake('--run needs --resume.');
  if (reviewed && !resume) throw mistake('--reviewed needs --resume.');
  if (maxFailures !== undefined && !/^[1-9]\d{0,8}$/.test(maxFailures))
    throw mistake('--max-failures takes a whole number above 0.');
  return {
    key,
    sheet,
    encoding,
    reviewed,
    run,
    file: path.resolve(each),
    columns: column && columnsFrom(column),
    results: path.resolve(results ?? defaultResultsFile(each)),
    start: resume ? 'resume' : restart ? 'restart' : 'fresh',
    maxFailures: maxFailures === undefined ? undefined : Number(maxFailures),
  };
}

/** The running host, or else one of its own, which `deskhand stop` reaches like any other. */
async function reach(home: string, policy?: string): Promise<{ socket: Socket; close(): Promise<void> }> {
  const running = await connectToHost(home, { role: 'run' });
  if (running && policy) {
    running.destroy();
    throw new Misuse(
      mistake(
        'A host is running, and its own standing rules hold, so --policy is refused.',
        'Leave it out, or set DESKHAND_HOME to another folder.',
      ),
    );
  }
  if (running) return { socket: running, close: () => Promise.resolve(void running.destroy()) };
  const run = { key: randomUUID(), policyFile: policy && path.resolve(policy) };
  const { startHost } = await import('../../host.ts');
  const host = await startHost({ home, port: false, run }).catch(async (error: unknown) => {
    // Another command has started one in the same moment.
    if (!(await connectToHost(home, { role: 'run' }))?.destroy()) throw error;
  });
  if (!host) return reach(home, policy);
  const socket = await connectToHost(home, { role: 'run', key: run.key });
  const close = async () => {
    socket?.destroy();
    // Another `deskhand run` may have joined this host meanwhile.
    const { workflows } = host.engine;
    for (let other; (other = workflows.state.active[0]);) await workflows.active(other.id)?.done;
    await host.close();
  };
  if (socket) return { socket, close };
  await host.close();
  throw new DeskhandError('transport_error', 'The host that was started cannot be reached.');
}

async function follow(
  home: string,
  order: RunOrder,
  policy: string | undefined,
  onEvent: (event: RunEvent) => void,
) {
  const { socket, close } = await reach(home, policy);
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
    await close();
  }
  throw new DeskhandError('transport_error', 'The host went away during the run.', {
    inputSent: 'unknown',
    hint: order.each
      ? 'Run the same command with --resume.'
      : 'Look at the application before you run it again.',
  });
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

function resultJson(run: RunDetail, outputs: Outputs, order: RunOrder) {
  const { id, status, failure, items, counts, logFile, dryRun } = run;
  const single = {
    outputs,
    rerun: failure && (items[0]?.status === 'needs_review' ? 'needs_review' : 'safe'),
  };
  const batch = { outputs: {}, counts, results: order.each?.results, items: items.map(itemJson) };
  return {
    status,
    ...(order.each ? batch : single),
    error: failure && errorJson(failure),
    dry_run: dryRun || undefined,
    run: id,
    log: logFile,
  };
}

const printJson = (value: object) => console.log(printableJson(value));

function printEvent(event: RunEvent, { json, verbose, each }: RunOptions): void {
  const forPeople = !json && process.stdout.isTTY;
  if (event.type === 'Log') {
    const { level, message, topic } = event;
    // A batch shows one line for each row, and not its steps.
    const isProgress = level === 'INFO' && (each ? topic === 'waiting for approval' : topic !== 'step ok');
    if (level === 'WARN') console.error(`warning: ${message}`);
    else if (verbose) console.error(message);
    else if (forPeople && isProgress) console.log(message);
  } else if (forPeople && event.type === 'ItemEnded') {
    const { key, failure } = event.item;
    console.log(`${quote(key)}: ${failure ? describeFailure(failure, event.item) : 'done'}`);
  } else if (!forPeople && !json)
    printJson(event.type === 'ItemEnded' ? { type: event.type, ...itemJson(event.item) } : event);
}

export async function run(name: string, trailing: string[], options: RunOptions): Promise<void> {
  const home = resolveHome();
  const piped = !options.json && !process.stdout.isTTY;
  let log: RunLog | undefined;
  try {
    const { order, flow } = orderOf(home, name, trailing, options);
    log = logCopyFor(flow, order, options);
    const bar =
      order.each && process.stderr.isTTY && process.env.TERM !== 'dumb'
        ? new ProgressBar(process.stderr)
        : undefined;
    const { run: detail, outputs } = await follow(home, order, options.policy, (event) => {
      if (event.type === 'Log') log?.write(event.level, event.message);
      if (!bar) return printEvent(event, options);
      bar.above(() => printEvent(event, options));
      if (event.type === 'ItemEnded') bar.update(event.counts, event.rowMs);
    }).finally(() => bar?.remove());
    const completed = detail.status === 'completed';
    process.exitCode = completed ? 0 : 1;
    if (!completed) console.error(describeEnding(detail));
    if (options.json) printJson(resultJson(detail, outputs, order));
    else if (piped)
      printJson(
        completed
          ? { type: 'Completed', outputs: order.each ? undefined : outputs }
          : { type: 'Failed', error: describeEnding(detail) },
      );
    else if (completed)
      console.log(
        order.each
          ? `rows: ${describeCounts(detail)}`
          : `completed${detail.dryRun ? ' as a dry run: nothing was sent' : ''}`,
      );
    if (order.each && !detail.dryRun) console.error(`results: ${order.each.results}`);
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

function logCopyFor(flow: Flow, { each }: RunOrder, options: RunOptions): RunLog | undefined {
  const used = [...flowsIn(flow).map(({ file }) => file), each?.file, each?.results, options.policy];
  try {
    return openLogCopy(
      options,
      flow.workflow.name,
      used.filter((file) => file !== undefined),
    );
  } catch (error) {
    throw new Misuse(error);
  }
}

function orderOf(
  home: string,
  name: string,
  trailing: string[],
  options: RunOptions,
): { order: RunOrder; flow: Flow } {
  const library = new Library(home);
  const cwd = process.cwd();
  let asked: Pick<RunOrder, 'params' | 'lines' | 'each' | 'resumes'>;
  try {
    const { param, each, run, reviewed } = options;
    const resumes = run && !each ? { run, reviewed } : undefined;
    asked = {
      params: paramsFrom(param, trailing),
      lines: linesFrom(options),
      each: eachOf(options),
      resumes,
    };
  } catch (error) {
    throw new Misuse(error);
  }
  const file = library.resolve(name, cwd);
  // Here too, so that a broken file is named without a host being started for it.
  const { flow } = loadWorkflow(
    { file },
    { params: asked.params, env: process.env, libraries: library.folders },
  );
  const text = JSON.stringify(flow, (_, value: unknown) =>
    value instanceof Map ? [...value.values()] : value,
  );
  const isWanted = (variable: string) =>
    text.includes(`{env.${variable}}`) || /^(DESKHAND|WINDOWS_COMPUTER_USE_MCP)_/.test(variable);
  const env = Object.fromEntries(
    Object.entries(process.env).flatMap(([variable, value]) =>
      value !== undefined && isWanted(variable) ? [[variable, value]] : [],
    ),
  );
  return {
    flow,
    order: { ...asked, file, cwd, env, client: options.client, unattended: options.unattended },
  };
}
