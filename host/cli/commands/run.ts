import path from 'node:path';
import { z } from 'zod';
import { parseJson, quote } from '../../base/text.ts';
import { isFleetVariable } from '../../fleet/variables.ts';
import { defaultResultsFile } from '../../workflow/batch/results-place.ts';
import type { RunOrder } from '../../workflow/command-line-run.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { Library } from '../../workflow/library.ts';
import { flowsIn, loadWorkflow, type Flow } from '../../workflow/format/load.ts';
import type { RunLog } from '../../workflow/runs/run-log.ts';
import { ensureSdk, placeOf } from '../fleet-options.ts';
import { openLogCopy, type LogOptions } from '../log-copy.ts';
import { Misuse } from '../misuse.ts';
import { showRun, type ShowOptions } from '../show-run.ts';

interface RunOptions extends LogOptions, ShowOptions {
  param?: string[];
  line?: string[];
  policy?: string;
  client: string;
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
  fleet?: string;
  pool?: string;
  detach?: boolean;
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

export function run(name: string, trailing: string[], options: RunOptions): Promise<void> {
  return showRun(options, async (home) => {
    const { order, flow } = orderOf(home, name, trailing, options);
    if (order.fleet && options.policy)
      console.error('warning: --policy has no effect with --fleet: each worker’s own rules decide.');
    if (order.fleet) await ensureSdk();
    return { order, policy: order.fleet ? undefined : options.policy, log: logCopyFor(flow, order, options) };
  });
}

function fleetOf({ fleet, pool, detach }: RunOptions): RunOrder['fleet'] {
  if (fleet !== undefined) return { ...placeOf({ fleet, pool }), detach };
  if (pool !== undefined || detach) throw mistake('That option needs --fleet.');
  return undefined;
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
  let asked: Pick<RunOrder, 'params' | 'lines' | 'each' | 'resumes' | 'fleet'>;
  try {
    const { param, each, run, reviewed } = options;
    const resumes = run && !each ? { run, reviewed } : undefined;
    asked = {
      params: paramsFrom(param, trailing),
      lines: linesFrom(options),
      each: eachOf(options),
      resumes,
      fleet: fleetOf(options),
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
    text.includes(`{env.${variable}}`) ||
    /^(DESKHAND|WINDOWS_COMPUTER_USE_MCP)_/.test(variable) ||
    isFleetVariable(variable);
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
