import { existsSync } from 'node:fs';
import path from 'node:path';
import { pathInFolder } from '../../base/path-in-folder.ts';
import { DeskhandError, messageOf, type Finding } from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import { quote } from '../../base/text.ts';
import { decode } from './decode.ts';
import { formatFinding } from './findings.ts';
import { Linter } from './lint.ts';
import { checkSubflowLaunches } from './lint-launches.ts';
import { checkSubflowLines } from './lint-lines.ts';
import { checkNamesAreSet, type Written } from './lint-names.ts';
import { Handler, Workflow, type Phase } from './schema.ts';
import { Source, type Path } from './source.ts';
import { allPhases, handlerParts, workflowParts } from './walk.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { fill, tokensIn, type Lookup } from '../language/template.ts';
import { mergeParams } from '../language/declarations.ts';
import { limits } from '../language/limits.ts';
import { readSmallFile } from './read-file.ts';
import { bindParams, staticLookup } from '../language/variables.ts';

/** One of the files of a workflow, as it was read. */
export interface WorkflowText {
  file: string;
  folder: string;
  text: string;
}

/** A file, or a `draft` of it; YAML text whose relative paths start from `folder`; or the `texts` of a workflow that was loaded elsewhere. */
export type WorkflowInput =
  { file: string; draft?: string } | { yaml: string; folder: string } | { texts: WorkflowText[] };

/** A workflow with all that it refers to, read once: what was approved is what runs. */
export interface Flow {
  workflow: Workflow;
  /** Absent for YAML text. */
  file?: string;
  folder: string;
  /** By phase name. */
  subflows: Map<string, Flow>;
  globalHandlers: Map<string, Handler>;
  /** In a trial, the phase that is cut short. It goes through its first line only. */
  cutPhase?: string;
}

export interface LoadOptions {
  /** Folders in which a subflow is looked up after the file's own. */
  libraries?: readonly string[];
  /** Needed only where a subflow's path has tokens. */
  params?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
  /** The only folders that the caller may read from, its own first. */
  readable?: readonly string[];
}

export interface Checked {
  findings: Finding[];
  /** Absent when there is an error. */
  flow?: Flow;
  /** Of the text of the workflow and of every file that it refers to, however they were saved. */
  hash: string;
}

export interface Loaded extends Required<Checked> {
  /** In the order in which they were read. Absent for one that was put together here. */
  texts?: WorkflowText[];
}

/** Lints a workflow and the files that it refers to. Throws only if its own file cannot be read. */
export function checkWorkflow(input: WorkflowInput, options: LoadOptions = {}): Checked {
  return new Loader(options, false).load(input);
}

/** Like `checkWorkflow`, for a run: a subflow's path must have all its values, and errors are thrown. */
export function loadWorkflow(input: WorkflowInput, options: LoadOptions = {}): Loaded {
  const loader = new Loader(options, true);
  const { flow, findings, hash } = loader.load(input);
  if (flow) return { flow, findings, hash, texts: loader.texts };
  throw mistake(
    `The workflow has errors, so nothing was run.\n${findings.slice(0, 10).map(formatFinding).join('\n')}`,
  );
}

export function requireReadable(file: string, folders: LoadOptions['readable']): void {
  if (!folders || folders.some((folder) => pathInFolder(folder, file))) return;
  throw new DeskhandError(
    'permission_denied',
    'A path outside the library and the session’s own folder needs the "exec" ability.',
    { hint: `Pass the text as yaml, or put the file in ${folders[0]}.` },
  );
}

/** A flow and its subflows at any depth. */
export function flowsIn(flow: Flow): Flow[] {
  return [flow, ...[...flow.subflows.values()].flatMap(flowsIn)];
}

class Loader {
  readonly #options: LoadOptions;
  readonly #forRun: boolean;
  readonly #written = new Map<Flow, Written[]>();
  readonly #sources: Source[] = [];
  /** These stand in for the disk. Each file that is asked for is the next of them. */
  #carried?: WorkflowText[];

  constructor(options: LoadOptions, forRun: boolean) {
    this.#options = options;
    this.#forRun = forRun;
  }

  get texts(): WorkflowText[] {
    return this.#sources.map(({ file, text }) => ({ file, folder: path.dirname(path.resolve(file)), text }));
  }

  load(input: WorkflowInput): Checked {
    const { source, ...place } = this.#first(input);
    const flow = this.#flow(source, place, this.#options.params ?? {}, []);
    if (flow) {
      checkNamesAreSet(flow, this.#written);
      checkSubflowLaunches(flow, this.#written);
    }
    for (const each of this.#sources) each.explainMisreadSelectors();
    const byPlace = (a: Finding, b: Finding) => a.line - b.line || a.col - b.col;
    const all = this.#sources.flatMap((each) => each.findings.toSorted(byPlace));
    return {
      findings: [...new Map(all.map((finding) => [JSON.stringify(finding), finding])).values()],
      flow: this.#sources.some((each) => each.failed) ? undefined : flow,
      hash: `sha256:${sha256(JSON.stringify(this.#sources.map((each) => each.text)))}`,
    };
  }

  #first(input: WorkflowInput): Pick<Flow, 'file' | 'folder'> & { source: Source } {
    if ('yaml' in input) return { source: this.#add(new Source('<yaml>', input.yaml)), folder: input.folder };
    if ('texts' in input) this.#carried = input.texts;
    const named = 'file' in input ? input.file : (input.texts[0]?.file ?? '');
    const file = this.#carried ? named : path.resolve(named);
    return {
      file,
      folder: this.#folderOf(file),
      source: this.#read(named, 'draft' in input ? input.draft : undefined),
    };
  }

  /** A carried path may be another system's. */
  #folderOf(file: string): string {
    return this.#carried?.find((one) => one.file === file)?.folder ?? path.dirname(file);
  }

  #add(source: Source): Source {
    this.#sources.push(source);
    return source;
  }

  #read(file: string, draft?: string): Source {
    if (this.#carried) return this.#add(new Source(file, this.#carried[this.#sources.length]?.text ?? ''));
    requireReadable(path.resolve(file), this.#options.readable);
    return this.#add(new Source(file, draft ?? readSmallFile(file, limits.fileBytes)));
  }

  #flow(
    source: Source,
    place: Pick<Flow, 'file' | 'folder'>,
    given: Record<string, string>,
    callers: string[],
  ) {
    const workflow = decode(source, Workflow);
    if (!workflow) return undefined;
    new Linter(source, workflow).checkWorkflow();
    workflow.params = mergeParams(workflow.params);
    const flow: Flow = { workflow, ...place, subflows: new Map(), globalHandlers: new Map() };
    this.#written.set(flow, [{ source, parts: workflowParts(workflow) }]);
    const { env = {} } = this.#options;
    const lookup = staticLookup(flow, bindParams(flow, given, env), env);

    for (const [name, written] of Object.entries(workflow.global_recovery_handlers)) {
      const handler =
        typeof written === 'string' ? this.#handler(source, flow, name, fill(written, lookup)) : written;
      if (handler) flow.globalHandlers.set(name, handler);
    }
    const chain = [...callers, place.file ?? source.file];
    for (const { phase, path } of allPhases(workflow)) {
      const subflow = this.#subflow(source, flow, phase, path, lookup, chain);
      if (subflow) flow.subflows.set(phase.name, subflow);
    }
    if (callers.length) checkSubflowLines(source, workflow);
    if (callers.length && workflow.verify.length) {
      const message = 'A subflow’s "verify" is not run.';
      source.report(['verify'], {
        message,
        atKey: true,
        severity: 'warning',
        suggestion: 'Put it in the workflow that you run.',
      });
    }
    return flow;
  }

  #handler(source: Source, flow: Flow, name: string, written: string): Handler | undefined {
    const file = this.#find(source, ['global_recovery_handlers', name], flow, written);
    const own = file && this.#read(file);
    const handler = own ? decode(own, Handler) : undefined;
    if (!own || !handler) return undefined;
    const parts = handlerParts(handler, []);
    new Linter(own, flow.workflow).checkParts(parts, handler);
    this.#written.get(flow)?.push({ source: own, parts });
    return handler;
  }

  #subflow(
    source: Source,
    flow: Flow,
    phase: Phase,
    at: Path,
    lookup: Lookup,
    chain: string[],
  ): Flow | undefined {
    const where = [...at, 'subflow'];
    const file = phase.subflow && this.#find(source, where, flow, fill(phase.subflow, lookup));
    if (!file) return undefined;
    const refuse = (message: string) => void source.report(where, { message });
    if (chain.includes(file))
      return refuse(
        `The subflows form a cycle: ${[...chain, file].map((each) => path.basename(each)).join(' → ')}.`,
      );
    if (chain.length > limits.subflowDepth)
      return refuse(`Subflows are nested deeper than the limit of ${limits.subflowDepth}.`);
    if (this.#sources.length > limits.subflows)
      return refuse(`There are more subflows than the limit of ${limits.subflows}.`);

    const passed = Object.fromEntries(
      Object.entries(phase.params ?? {}).map(([name, value]) => [name, fill(value, lookup)]),
    );
    const subflow = this.#flow(this.#read(file), { file, folder: this.#folderOf(file) }, passed, chain);
    const declared = subflow?.workflow.params ?? [];
    const names = declared.map((param) => param.name);
    for (const name of subflow ? Object.keys(passed).filter((each) => !names.includes(each)) : []) {
      const message = `The subflow has no param ${quote(name)}.`;
      source.report([...at, 'params', name], { message, atKey: true, suggestion: suggest(name, names) });
    }
    for (const param of declared) {
      if (param.default === undefined && !Object.hasOwn(passed, param.name))
        refuse(`The subflow needs the param ${quote(param.name)}.`);
    }
    return subflow;
  }

  #find(source: Source, at: Path, flow: Flow, written: string): string | undefined {
    if (tokensIn(written).length && !this.#forRun) return undefined;
    if (this.#carried) return this.#carried[this.#sources.length]?.file ?? written;
    const folders = [flow.folder, ...(this.#options.libraries ?? [])];
    const candidates = folders.map((folder) => path.resolve(folder, written.replaceAll('\\', path.sep)));
    try {
      const file = candidates.find((candidate) => existsSync(candidate));
      requireReadable(file ?? path.resolve(flow.folder, written), this.#options.readable);
      if (file) readSmallFile(file, limits.fileBytes);
      else
        source.report(at, {
          message: `There is no file ${quote(written)} beside this one or in the library.`,
          suggestion: 'Correct the path, or put the file there.',
        });
      return file;
    } catch (error) {
      return void source.report(at, { message: messageOf(error) });
    }
  }
}
