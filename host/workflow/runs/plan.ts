import path from 'node:path';
import { riskOfIntent } from '../../authority/intents.ts';
import { appKey } from '../../authority/policy/rules.ts';
import {
  abilities,
  type Ability,
  type FileUse,
  type InstalledApp,
  type WindowInfo,
} from '../../contract/index.ts';
import { isOnOtherMachine } from '../../base/path-in-folder.ts';
import { quote } from '../../base/text.ts';
import { bindAnchor, windowsFitting } from '../targets/anchors.ts';
import { isOwnFile, resolvePath } from '../targets/files.ts';
import { programOf } from '../engine/launch.ts';
import type { Planner } from '../actions/define.ts';
import { behaviourOf, isAction } from '../actions/index.ts';
import type { SimpleCondition } from '../format/conditions.ts';
import { isWindowAnchor, LINES } from '../language/declarations.ts';
import type { Phase, Workflow } from '../format/schema.ts';
import { valuesNamedIn } from '../format/uses.ts';
import { handlerParts, phaseAt, scopeOf, textsIn, workflowParts, type Part } from '../format/walk.ts';
import { fill, tokensIn, type Lookup } from '../language/template.ts';
import type { Flow } from '../format/load.ts';
import { bindLine, bindParams } from '../language/variables.ts';
import { PlannedFolders } from './planned-folders.ts';

/** Stands for an application that the file does not name and that is not open yet. */
export const ANY_APP = '*';

interface PlanSetting {
  /** The open windows that are not protected. */
  windows: readonly WindowInfo[];
  installed: readonly InstalledApp[];
  browserApp: string;
  cwd: string;
  home: string;
  ownFolder?: string;
  /** The pictures that came with the workflow, and are read from no file. */
  templates?: ReadonlyMap<string, string>;
}

/** A secret cell stays a token. */
function lineLookup(workflow: Workflow, line: Record<string, string>, lookup: Lookup): Lookup {
  const cells = bindLine(
    { ...workflow, lines: workflow.lines.filter(({ secret }) => !secret) },
    line,
    lookup,
  );
  return (token) => (token.source === 'line' ? cells(token.name) : lookup(token));
}

/** All that a run will touch, found before it starts. */
export class Plan {
  /** By application: groups of abilities, of each of which one is needed. */
  readonly needs = new Map<string, Map<string, readonly Ability[]>>();
  /** By application: what some controls need, and others do not. */
  readonly #wishes = new Map<string, Set<Ability>>();
  /** For the operator, in plain words. */
  readonly details = new Set<string>();
  /** It runs programs, touches files that no folder can take in, or reads the environment. */
  exec = false;
  readonly folders: PlannedFolders;
  readonly envNames = new Set<string>();
  /** The files of the pictures that it looks for, where their names are known ahead. */
  readonly templates = new Set<string>();
  /** Of one pass. */
  steps = 0;
  loops = false;
  readonly #setting: PlanSetting;

  constructor(setting: PlanSetting) {
    this.#setting = setting;
    this.folders = new PlannedFolders(setting.home);
  }

  /** An empty plan for the same desktop. */
  blank(): Plan {
    return new Plan(this.#setting);
  }

  /** Takes in one pass through `flow`. */
  include(flow: Flow, params: Record<string, string>, lines?: Record<string, string>[]): void {
    Array.from(this.includeBitByBit(flow, params, lines));
  }

  /** Yields after each small piece of the work, so that a host can attend to Stop meanwhile. */
  *includeBitByBit(
    flow: Flow,
    params: Record<string, string>,
    lines: Record<string, string>[] = [],
  ): Generator<void> {
    this.steps = 0;
    yield* this.#add(flow, params, lines);
    if (this.envNames.size)
      this.#outside(`Reads the environment: ${[...this.envNames].map((name) => quote(name)).join(', ')}`);
  }

  get apps(): string[] {
    return [...this.needs.keys()];
  }

  /** What to ask for, in one application or in all. */
  abilities(app?: string): Ability[] {
    const groups = [...this.needs].flatMap(([name, needs]) =>
      (app ?? name) === name ? [...needs.values()] : [],
    );
    const wished = [...this.#wishes].flatMap(([name, wishes]) => ((app ?? name) === name ? [...wishes] : []));
    return abilities.filter(
      (ability) =>
        wished.includes(ability) ||
        groups.some(([first]) => first === ability) ||
        (ability === 'exec' && (this.exec || this.folders.unforeseen.size > 0)),
    );
  }

  #need(app: string, anyOf: readonly Ability[]): void {
    this.needs.set(
      app,
      (this.needs.get(app) ?? new Map<string, readonly Ability[]>()).set(anyOf.join(), anyOf),
    );
  }

  #outside(detail: string): void {
    this.exec = true;
    this.details.add(detail);
  }

  /** `named` may still hold tokens. Then it is the folder before the first of them that counts. */
  #useFile(named: string, use: FileUse, cwd = this.#setting.cwd): void {
    const [known = '', ...rest] = named.split(/(?=\{[a-z]+\.)/);
    if (!tokensIn(named).length) return this.#usePath(path.resolve(cwd, named), use);
    if (tokensIn(known).length) return void this.folders.unforeseen.add(use);
    this.#usePath(path.resolve(cwd, rest.length ? `${known}_` : known), use);
  }

  #usePath(file: string, use: FileUse): void {
    if (isOwnFile(this.#setting, file)) return;
    if (isOnOtherMachine(file, [])) this.folders.addUnseen(file, use);
    else if (!this.folders.add(file, use)) this.exec = true;
  }

  /** `inherited` gives the application of each of the caller's anchors; `launched` is that of the whole run. */
  *#add(
    flow: Flow,
    given: Record<string, string>,
    lines: Record<string, string>[],
    inherited = new Map<string, string>(),
    launched?: string,
  ): Generator<void> {
    const { workflow, globalHandlers } = flow;
    const lookup = yield* this.#lookup(flow, given);
    const isSubflow = launched !== undefined;
    const started = isSubflow ? launched : this.#launch(flow, lookup);
    const apps = new Map(inherited);
    const appOf = (name: string): string => {
      const anchor = workflow.anchors[name];
      if (anchor && !isWindowAnchor(anchor)) return appOf(anchor.parent ?? '');
      const known = apps.get(name);
      if (known !== undefined || !anchor) return known ?? ANY_APP;
      const bound = bindAnchor(name, anchor, lookup);
      const named = anchor.type === 'Browser' ? (bound.app ?? this.#setting.browserApp) : bound.app;
      const found = named ?? (started || windowsFitting(bound, this.#setting.windows)[0]?.process.app);
      const app = found && !tokensIn(found).length ? found : ANY_APP;
      if (app === ANY_APP)
        this.details.add(
          `Works whichever application has a window that fits ${quote(bound.selector?.text ?? '*')}`,
        );
      apps.set(name, app);
      this.#need(app, ['see']);
      // It starts a browser only if none is there to attach to.
      if (anchor.type === 'Browser')
        for (const anyOf of [['launch', 'see'], ['act']] as const) this.#need(app, anyOf);
      return app;
    };
    for (const phase of [...workflow.phases, ...workflow.verify]) {
      for (const name of phase.mount) appOf(name);
      this.loops ||= !!(phase.flow_control ?? phase.for_each);
      this.steps += phase.steps?.length ?? 0;
      for (const { risk, intent } of phase.steps ?? []) {
        const what = riskOfIntent(risk)?.what;
        if (what) this.details.add(`Has a risky step (${what}): ${quote(intent)}`);
      }
    }
    const parts = [
      ...workflowParts(workflow),
      ...[...globalHandlers.values()].flatMap((handler) => handlerParts(handler, [])),
    ];
    const ofLines = lines.map((line) => lineLookup(workflow, line, lookup));
    /** One for each line, where the lines are known and `holder` names their cells. */
    const lookupsFor = (holder: unknown, phase?: Phase) =>
      ofLines.length && phase?.for_each === LINES && valuesNamedIn([], holder).cells.size
        ? ofLines
        : [lookup];
    for (const { node, path: place } of parts) {
      const scope = scopeOf(node);
      const app = scope === undefined ? this.apps[0] : appOf(scope);
      for (const values of lookupsFor(node, phaseAt(workflow, place))) {
        this.#addPart(node, app, this.#planner(app, values));
        yield;
      }
    }
    for (const phase of [...workflow.phases, ...workflow.verify]) {
      const subflow = flow.subflows.get(phase.name);
      if (!subflow) continue;
      const { steps } = this;
      for (const values of lookupsFor(phase.params, phase)) {
        const passed = Object.entries(phase.params ?? {}).map(
          ([name, value]) => [name, fill(value, values)] as const,
        );
        this.steps = steps;
        yield* this.#add(subflow, Object.fromEntries(passed), [], apps, started);
      }
    }
  }

  #addPart(node: Part['node'], app: string | undefined, planner: Planner): void {
    if (!isAction(node)) return this.#addCondition(node, planner);
    const { needs, asksFor, plan } = behaviourOf(node);
    if (needs.length && app !== undefined) this.#need(app, needs);
    const wish = asksFor?.(node);
    if (wish && app !== undefined)
      this.#wishes.set(app, (this.#wishes.get(app) ?? new Set<Ability>()).add(wish));
    plan?.(node, planner);
  }

  /** Leaves the environment and secrets as tokens: a plan is shown before anything is allowed. */
  *#lookup(flow: Flow, given: Record<string, string>): Generator<void, Lookup> {
    const { params, lines, launch, anchors, phases, verify, defaults, recovery_handlers } = flow.workflow;
    const used = params.filter(({ name }) => !Object.hasOwn(given, name));
    const pieces = [
      used,
      lines,
      launch,
      anchors,
      ...[...phases, ...verify].flatMap(({ steps = [], ...phase }) => [phase, ...steps]),
      defaults,
      recovery_handlers,
      [...flow.globalHandlers.values()],
    ];
    for (const piece of pieces) {
      for (const { source, name } of textsIn(piece).flatMap(({ text }) => tokensIn(text)))
        if (source === 'env') this.envNames.add(name);
      yield;
    }
    const values = bindParams(
      flow,
      given,
      Object.fromEntries([...this.envNames].map((name) => [name, `{env.${name}}`])),
    );
    for (const { name, secret } of params) if (secret) values.delete(name);
    return ({ source, name }) =>
      source === 'param'
        ? values.get(name)
        : source === 'workflow' && name === 'dir'
          ? flow.folder
          : undefined;
  }

  #launch({ workflow }: Flow, lookup: Lookup): string {
    if (!workflow.launch) return '';
    const { app, args, unlisted } = programOf(workflow.launch, lookup, this.#setting.installed);
    this.#need(app, ['launch']);
    const { ownFolder } = this.#setting;
    const others = args.filter((argument) => !/^https?:\/\//i.test(argument));
    const isFile = (argument: string) =>
      /^([a-z]:[\\/]|\\\\)/i.test(argument) ||
      (process.platform !== 'win32' && argument.startsWith('/')) ||
      (!!ownFolder && !/^-|^[a-z][a-z\d+.-]+:/i.test(argument));
    if (unlisted || !others.every(isFile)) this.#need(app, ['exec']);
    else for (const file of others) this.#useFile(file, 'read', ownFolder);
    this.details.add(`Starts ${[unlisted ?? app, ...args].map((text) => quote(text)).join(' ')}`);
    return app;
  }

  #planner(app: string | undefined, lookup: Lookup): Planner {
    const using =
      (use: FileUse) =>
      (verb: string, ...written: string[]) => {
        const named = written.map((file) => fill(file, lookup));
        for (const file of named) this.#useFile(file, use);
        this.details.add(
          `${verb} ${named.map((file) => quote(resolvePath(this.#setting, file), 400)).join(' to ')}`,
        );
      };
    const reads = using('read');
    return {
      lookup,
      touches: using('write'),
      reads,
      needs: (ability) => {
        if (app !== undefined) this.#need(app, [ability]);
      },
      tells: (detail) => this.details.add(detail),
      readsTemplate: (template) => {
        const named = fill(template, lookup);
        if (template.startsWith('data:') || this.#setting.templates?.has(named)) return;
        if (!named.startsWith('data:') && !tokensIn(named).length) this.templates.add(named);
        reads('Reads', template);
      },
      runs: (...command) =>
        this.#outside(`Runs ${command.map((text) => quote(fill(text, lookup), 2000)).join(' ')}`),
      runsScripts: () => this.details.add('Runs scripts in web pages'),
    };
  }

  #addCondition(condition: SimpleCondition, plan: Planner): void {
    if ('template' in condition) plan.readsTemplate(condition.template);
    if (condition.type === 'FileExists') plan.reads('Looks for', condition.path);
    if (condition.type === 'TabWithState') {
      plan.needs('exec');
      plan.runsScripts();
    }
    // An agent's run compares only the titles that it may see.
    if (
      condition.type === 'WindowWithAttribute' &&
      condition.title &&
      condition.process &&
      this.#setting.ownFolder
    )
      this.#need(appKey(fill(condition.process, plan.lookup)), ['see']);
  }
}
