import { abilityForChord } from '../../authority/chords.ts';
import { riskOfIntent } from '../../authority/intents.ts';
import { appKey } from '../../authority/policy/rules.ts';
import { abilities, type Ability, type InstalledApp, type WindowInfo } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { bindAnchor, windowsFitting } from '../engine/anchors.ts';
import { needsExec, resolvePath } from '../engine/files.ts';
import { programOf } from '../engine/launch.ts';
import { isWindowAnchor } from '../format/schema.ts';
import { handlerParts, scopeOf, textsIn, workflowParts, type Part } from '../format/walk.ts';
import { parseKeys } from '../language/keys.ts';
import { fill, tokensIn, type Lookup } from '../language/template.ts';
import type { Flow } from '../load.ts';
import { bindParams } from '../variables.ts';

/** Stands for an application that the file does not name and that is not open yet. */
export const ANY_APP = '*';

// prettier-ignore
const abilitiesOf: Partial<Record<Part['node']['type'], Ability[]>> = {
  Click: ['input'], DoubleClick: ['input'], ClickAt: ['input'], Hover: ['input'], Drag: ['input'], PressKey: ['input'],
  ClickText: ['input'], ClickImage: ['input'], ClickForeground: ['input'], ClickForegroundButton: ['input'],
  Focus: ['act'], Invoke: ['act'], Select: ['act'], SetToggle: ['act'], ExpandCollapse: ['act'], Menu: ['act'],
  BrowserNavigate: ['act'],
  SetValue: ['act', 'input'], TypeText: ['act', 'input'], Scroll: ['input', 'act'], ScrollIntoView: ['act', 'input'],
  ActivateWindow: ['window'], MinimizeWindow: ['window'], MaximizeWindow: ['window'], RestoreWindow: ['window'],
  CloseWindow: ['window'], DismissDialog: ['window'],
  BrowserEval: ['exec'], TabWithState: ['exec'],
};

interface PlanSetting {
  /** The open windows that are not protected. */
  windows: readonly WindowInfo[];
  installed: readonly InstalledApp[];
  browserApp: string;
  cwd: string;
  ownFolder?: string;
}

/** All that a run will touch, found before it starts. */
export class Plan {
  /** By application: groups of abilities, of each of which one is needed. */
  readonly needs = new Map<string, Map<string, readonly Ability[]>>();
  /** For the operator, in plain words. */
  readonly details = new Set<string>();
  /** It runs programs, touches files outside its own folder or reads the environment. */
  exec = false;
  readonly envNames = new Set<string>();
  /** Of one pass. */
  steps = 0;
  loops = false;
  readonly #setting: PlanSetting;

  constructor(setting: PlanSetting) {
    this.#setting = setting;
  }

  /** Takes in one pass through `flow`. */
  include(flow: Flow, params: Record<string, string>): void {
    Array.from(this.includeBitByBit(flow, params));
  }

  /** Yields after each small piece of the work, so that a host can attend to Stop meanwhile. */
  *includeBitByBit(flow: Flow, params: Record<string, string>): Generator<void> {
    this.steps = 0;
    yield* this.#add(flow, params);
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
    return abilities.filter(
      (ability) => groups.some(([first]) => first === ability) || (ability === 'exec' && this.exec),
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

  /** `inherited` gives the application of each of the caller's anchors; `launched` is that of the whole run. */
  *#add(
    flow: Flow,
    given: Record<string, string>,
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
    for (const phase of workflow.phases) {
      for (const name of phase.mount) appOf(name);
      this.loops ||= !!phase.flow_control;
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
    for (const { node } of parts) {
      const scope = scopeOf(node);
      const anyOf = abilitiesOf[node.type];
      const targets = scope === undefined ? this.apps.slice(0, 1) : [appOf(scope)];
      for (const app of anyOf ? targets : [])
        for (const group of [anyOf ?? [], ...this.#more(node, lookup)]) this.#need(app, group);
      this.#errand(node, lookup);
      yield;
    }
    for (const phase of workflow.phases) {
      const subflow = flow.subflows.get(phase.name);
      const passed = Object.entries(phase.params ?? {}).map(
        ([name, value]) => [name, fill(value, lookup)] as const,
      );
      if (subflow) yield* this.#add(subflow, Object.fromEntries(passed), apps, started);
    }
  }

  /** Leaves the environment and secrets as tokens: a plan is shown before anything is allowed. */
  *#lookup(flow: Flow, given: Record<string, string>): Generator<void, Lookup> {
    const { params, launch, anchors, phases, defaults, recovery_handlers } = flow.workflow;
    const used = params.filter(({ name }) => !Object.hasOwn(given, name));
    const pieces = [
      used,
      launch,
      anchors,
      ...phases.flatMap(({ steps = [], ...phase }) => [phase, ...steps]),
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
    const isHarmless = (argument: string) =>
      /^https?:\/\//i.test(argument) ||
      (!!ownFolder &&
        !argument.startsWith('-') &&
        !needsExec(this.#setting, [resolvePath({ cwd: ownFolder }, argument)]));
    if (unlisted || !args.every(isHarmless)) this.#need(app, ['exec']);
    this.details.add(`Starts ${[unlisted ?? app, ...args].map((text) => quote(text)).join(' ')}`);
    return app;
  }

  #more(node: Part['node'], lookup: Lookup): Ability[][] {
    if (node.type === 'Menu' && /^paste\b/i.test(node.path.at(-1) ?? '')) return [['clipboard']];
    if (node.type !== 'PressKey') return [];
    const chords = parseKeys(node.key, (token) => lookup(token) ?? 'x').filter((stroke) => 'key' in stroke);
    return chords.flatMap((chord) => {
      try {
        const ability = abilityForChord(chord);
        return ability ? [[ability]] : [];
      } catch {
        // A chord that no grant allows is refused at its step, which may never be reached.
        return [];
      }
    });
  }

  #errand(node: Part['node'], lookup: Lookup): void {
    const touch = (verb: string, ...written: string[]) => {
      const files = written.map((file) => resolvePath(this.#setting, fill(file, lookup)));
      const detail = `${verb} ${files.map((file) => quote(file, 400)).join(' to ')}`;
      if (needsExec(this.#setting, files)) this.#outside(detail);
      else this.details.add(detail);
    };
    if (node.type === 'Exec')
      this.#outside(
        `Runs ${[node.command, ...node.args].map((text) => quote(fill(text, lookup), 2000)).join(' ')}`,
      );
    if (node.type === 'WriteOutput') touch('Writes', node.path);
    if (node.type === 'MoveFile') touch('Moves', node.source, node.destination);
    if ('template' in node && !node.template.startsWith('data:')) touch('Reads', node.template);
    // An agent's run compares only the titles that it may see.
    if (node.type === 'WindowWithAttribute' && node.title && node.process && this.#setting.ownFolder)
      this.#need(appKey(fill(node.process, lookup)), ['see']);
    if (node.type === 'FileExists') touch('Looks for', node.path);
    if (node.type === 'BrowserNavigate') this.details.add(`Opens ${quote(fill(node.url, lookup), 400)}`);
    if (node.type === 'BrowserEval' || node.type === 'TabWithState')
      this.details.add('Runs scripts in web pages');
  }
}
