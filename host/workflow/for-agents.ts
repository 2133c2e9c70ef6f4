import path from 'node:path';
import { numberAsText } from '../base/number-text.ts';
import { Trajectory } from '../recording/index.ts';
import type { Promotion } from './promotion/promote.ts';
import { DeskhandError, type Finding, type WindowInfo } from '../contract/index.ts';
import type { Progress } from '../base/progress.ts';
import type { Session } from '../session/pipeline/session.ts';
import { quote } from '../base/text.ts';
import { requireReadable, type LoadOptions, type WorkflowInput } from './format/load.ts';
import type { Run } from './runs/run.ts';
import { workflowHelper } from './workflow-helper.ts';
import type { Authority } from '../authority/authority.ts';
import type { Recorder } from '../recording/index.ts';
import type { Workflows } from './workflows.ts';

/** The parts of the host that it uses. */
export interface AgentWorkflowServices {
  authority: Authority;
  recorder: Recorder;
  workflows: Workflows;
}

/** A path, a library id, or the workflow's text. */
export type AgentSource = { file: string } | { yaml: string };

const runsBySession = new WeakMap<Session, Map<string, Run>>();
/** The fields of a step whose last digits do not matter. */
const measures = ['x_pct', 'y_pct', 'threshold'];
const MAX_REMEMBERED_RUNS = 20;

/** Workflows as one agent may use them, for any tool set: its files, its runs and its grants. */
export class AgentWorkflows {
  readonly #services: AgentWorkflowServices;
  readonly #session: Session;
  readonly #runs: Map<string, Run>;
  readonly #signal?: AbortSignal;

  constructor({
    services,
    session,
    progress,
  }: {
    services: AgentWorkflowServices;
    session: Session;
    progress?: Progress;
  }) {
    this.#signal = progress?.signal;
    this.#services = services;
    this.#session = session;
    this.#runs = runsBySession.get(session) ?? new Map();
    runsBySession.set(session, this.#runs);
  }

  /** The runs that this session started, the oldest first. */
  get runs(): Run[] {
    return [...this.#runs.values()];
  }

  /** By default, the latest. */
  run(id?: string): Run {
    const run = id === undefined ? this.runs.at(-1) : this.#runs.get(id);
    if (run) return run;
    throw new DeskhandError(
      'not_found',
      `This session has started no run${id === undefined ? '' : ` ${quote(id, 60)}`}.`,
    );
  }

  check(source: AgentSource): Promise<{ findings: Finding[]; hash: string }> {
    return workflowHelper.call(
      'check',
      { input: this.#input(source), options: this.#options() },
      this.#signal,
    );
  }

  async start(
    source: AgentSource,
    params: Record<string, string> = {},
    {
      lines,
      ...more
    }: { lines?: Record<string, string>[]; locked?: Record<string, number>; mayEndInDialog?: boolean } = {},
  ): Promise<Run> {
    const input = this.#input(source);
    const loaded =
      (await this.#allowedByItsOwnRule(input, params)) ??
      (await this.#load(input, { ...this.#options(), params }));
    const request = {
      loaded,
      ...more,
      items: [{ key: '', params, lines }],
      from: this.#session,
      cwd: this.#session.folder(),
    };
    return this.#services.workflows.start(request).then((run) => {
      this.#runs.set(run.id, run);
      const oldest = this.runs.find((other) => other.summary.endedAt);
      if (oldest && this.#runs.size > MAX_REMEMBERED_RUNS) this.#runs.delete(oldest.id);
      return run;
    });
  }

  /** Runs a list of steps with `window` mounted as the scope "window". */
  startSteps({ process, handle }: WindowInfo, steps: unknown): Promise<Run> {
    const anchors = { window: { type: 'Root', process: process.app, selector: '*' } };
    const yaml = JSON.stringify(
      { name: 'steps', anchors, phases: [{ name: 'steps', mount: ['window'], steps }] },
      (key, value: unknown) =>
        typeof value === 'number' && !measures.includes(key) ? numberAsText(value) : value,
      1,
    );
    return this.start({ yaml }, {}, { locked: { window: handle }, mayEndInDialog: true });
  }

  /** By default, of the recording that this session made last. Another's needs `exec`. */
  async promote(folder?: string): Promise<Promotion> {
    const own = this.#services.recorder.of(this.#session).agents?.recording;
    if (folder === undefined && !own)
      throw new DeskhandError('not_found', 'This session has made no recording.');
    const trajectory = await Trajectory.read(
      path.resolve(this.#session.folder(), folder ?? own?.folder ?? ''),
    );
    const { agent, startedBy } = trajectory.header ?? {};
    if (agent?.sessionId !== this.#session.id || startedBy !== 'agent')
      requireReadable(trajectory.folder, this.#options().readable);
    return workflowHelper.call('promote', trajectory.folder, this.#signal);
  }

  #load(input: WorkflowInput, options: LoadOptions) {
    return workflowHelper.call('load', { input, options }, this.#signal);
  }

  #holdsExec(): boolean {
    const { access } = this.#session;
    const { rules } = this.#services.authority.policy.view();
    return (
      access.live().some(({ can }) => can.includes('exec')) ||
      rules.some(({ app }) => access.ruleAbilities(app.toLowerCase()).includes('exec'))
    );
  }

  #input(source: AgentSource): WorkflowInput {
    const folder = this.#session.folder();
    return 'file' in source
      ? { file: this.#services.workflows.library.resolve(source.file, folder) }
      : { ...source, folder };
  }

  #options(): LoadOptions {
    const libraries = this.#services.workflows.library.folders;
    if (this.#holdsExec()) return { libraries, env: { ...process.env } };
    return { libraries, env: {}, readable: [this.#session.folder(), ...libraries] };
  }

  /** The operator has named this very text, so it may be read from anywhere. Nothing else about a file gets out. */
  async #allowedByItsOwnRule(input: WorkflowInput, params: Record<string, string>) {
    const { policy } = this.#services.authority;
    if (!policy.view().rules.some((rule) => rule.workflow)) return undefined;
    try {
      const loaded = await this.#load(input, {
        libraries: this.#services.workflows.library.folders,
        env: { ...process.env },
        params,
      });
      return policy.allowsWorkflow(this.#session.options.client, loaded.hash) ? loaded : undefined;
    } catch {
      return undefined;
    }
  }
}
