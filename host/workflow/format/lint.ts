import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { bindSelector } from '../language/bound-selector.ts';
import { parseDuration } from '../language/duration.ts';
import { parseExpression } from '../language/expression-parser.ts';
import { parseKeys } from '../language/keys.ts';
import { mistake, unknownName, type Names } from '../language/mistake.ts';
import { compileRegex } from '../language/regex.ts';
import { fillRegex, isOneToken, tokensIn } from '../language/template.ts';
import { limits } from '../language/limits.ts';
import type { TextMatch } from './conditions.ts';
import { type Phase, type Workflow } from './schema.ts';
import { isLastingAnchor, isWindowAnchor, type Anchor } from '../language/declarations.ts';
import { checkAims, checkAnchorAims } from './lint-aims.ts';
import { checkLines } from './lint-lines.ts';
import { checkTokens } from './lint-tokens.ts';
import type { Path, Source } from './source.ts';
import {
  allPhases,
  isInPhase,
  phaseLists,
  scopeOf,
  stepParts,
  textsIn,
  workflowParts,
  type Part,
} from './walk.ts';

const needsTab = ['BrowserNavigate', 'BrowserEval', 'TabWithAttribute', 'TabWithState'];
/** The keys that each kind of phase would pass over. */
const unusedBy = {
  flow_control: [
    'precondition',
    'mount',
    'unmount',
    'recovery',
    'finally',
    'params',
    'for_each',
    'checkpoint',
  ],
  subflow: ['recovery'],
  steps: ['params'],
} as const;
/** Without one of these, other steps would run, or with other values. */
const decisive = ['precondition', 'finally', 'params', 'for_each', 'checkpoint'];
/** Stands in for any value while syntax is checked. */
const anyValue = () => '0';

/** Checks what the shape alone cannot: names, syntax, and the order of mounting. */
export class Linter {
  readonly #source: Source;
  readonly #workflow: Workflow;
  readonly #anchors: Map<string, Anchor>;
  readonly #handlers: Set<string>;

  constructor(source: Source, workflow: Workflow) {
    this.#source = source;
    this.#workflow = workflow;
    this.#anchors = new Map(Object.entries(workflow.anchors));
    this.#handlers = new Set(
      Object.keys({ ...workflow.recovery_handlers, ...workflow.global_recovery_handlers }),
    );
  }

  checkWorkflow(): void {
    const workflow = this.#workflow;
    this.#unique(
      workflow.params.map(({ name }, index) => ({ name, path: ['params', index] })),
      'warning',
    );
    this.#unique(workflow.lines.map(({ name }, index) => ({ name, path: ['lines', index] })));
    checkLines(this.#source, workflow);
    this.#unique(allPhases(workflow).map(({ phase: { name }, path }) => ({ name, path })));
    for (const [name, anchor] of this.#anchors) this.#anchor(name, anchor);
    checkAnchorAims(this.#source, workflow);
    this.#launch();
    for (const { phase, path } of allPhases(workflow)) this.#phase(phase, path);
    for (const list of phaseLists) this.#mounting(list);
    this.checkParts(workflowParts(workflow), workflow);
    if (workflow.phases.length || workflow.launch) return;
    this.#source.report([], {
      severity: Object.hasOwn(this.#source.value as object, 'phases') ? 'warning' : 'error',
      message: 'The workflow has no phases, so it would do nothing.',
      suggestion: 'List them under "phases".',
    });
  }

  /** `holder` is the whole value of the file that the parts are in. */
  checkParts(parts: Part[], holder: object): void {
    for (const part of parts) this.#part(part);
    for (const { text, path } of textsIn(holder)) this.#text(text, path);
    checkAims(this.#source, this.#workflow, parts);
    checkTokens(this.#source, this.#workflow, parts, holder);
  }

  #unique(named: { name: string; path: Path }[], severity?: 'warning'): void {
    const seen = new Set<string>();
    for (const { name, path } of named) {
      if (seen.has(name))
        this.#source.report([...path, 'name'], {
          severity,
          message: `Duplicate name: ${quote(name)} is used twice.`,
        });
      seen.add(name);
    }
  }

  #anchor(name: string, anchor: Anchor): void {
    const path = ['anchors', name];
    const { type, selector, parent } = anchor;
    if (name.startsWith(':')) this.#error(path, 'An anchor’s name cannot start with ":".');
    if (selector === undefined && ['Root', 'Stable', 'Ephemeral'].includes(type))
      this.#error(path, `An anchor of type ${type} needs a "selector".`);
    if (isWindowAnchor(anchor) || type === 'Tab') this.#oneStep(anchor, path);
    else if (selector !== undefined) this.#selector(selector, [...path, 'selector']);
    if (parent === undefined) {
      if (!isWindowAnchor(anchor)) this.#error(path, `A ${type} anchor needs a "parent".`);
      return;
    }
    if (!this.#known('anchor', parent, this.#anchors, [...path, 'parent'])) return;
    if (isWindowAnchor(anchor)) {
      const suggestion = 'Remove it, or make this a Stable anchor.';
      return this.#error([...path, 'parent'], `A ${type} anchor is a window, and has no parent.`, suggestion);
    }
    if (type === 'Tab' && this.#anchors.get(parent)?.type !== 'Browser') {
      this.#error([...path, 'parent'], 'A Tab’s parent must be a Browser anchor.');
    }
    const above = new Set([parent]);
    for (const each of above)
      if (above.size <= limits.nesting) above.add(this.#anchors.get(each)?.parent ?? each);
    if (above.has(name)) this.#error([...path, 'parent'], `The anchor ${quote(name)} is its own ancestor.`);
    else if (above.size > limits.nesting)
      this.#error([...path, 'parent'], `Anchors are nested deeper than the limit of ${limits.nesting}.`);
  }

  #oneStep({ type, selector = '*' }: Anchor, path: Path): void {
    const what = type === 'Tab' ? 'tab' : 'window';
    this.#syntax([...path, 'selector'], () => {
      if (isOneToken(selector))
        throw mistake(`A token cannot be the whole selector of a ${what}.`, `Write [name=${selector}].`);
      const [first, second] = bindSelector(selector, anyValue).steps;
      if (!second && !first?.climb) return;
      throw mistake(
        `The selector of a ${what} is one step, which the ${what} itself must fit.`,
        'Put the rest in a Stable anchor, with this one as its parent.',
      );
    });
  }

  #launch(): void {
    const { launch } = this.#workflow;
    if (launch && !launch.exe && !launch.app) this.#error(['launch'], 'It needs "exe" or "app".');
    if (launch?.wait_for) this.#known('anchor', launch.wait_for, this.#anchors, ['launch', 'wait_for']);
  }

  #phase(phase: Phase, path: Path): void {
    const [kind, ...others] = (['flow_control', 'subflow', 'steps'] as const).filter((key) => phase[key]);
    if (!kind) this.#error(path, 'A phase needs "steps", "subflow" or "flow_control".');
    for (const other of others)
      this.#error([...path, other], `A phase with "${kind}" cannot also have "${other}".`);
    for (const key of kind ? unusedBy[kind] : []) {
      const value = phase[key];
      if (Array.isArray(value) ? value.length : value) {
        const note = decisive.includes(key)
          ? { message: `A phase with "${kind}" cannot have "${key}".` }
          : ({ message: `In a phase with "${kind}", "${key}" has no effect.`, severity: 'warning' } as const);
        this.#source.report([...path, key], { ...note, atKey: true, suggestion: 'Move it, or remove it.' });
      }
    }
    if (phase.flow_control) {
      const { phases, verify } = this.#workflow;
      const own = new Set((path[0] === 'verify' ? verify : phases).map(({ name }) => name));
      this.#known('phase', phase.flow_control.go_to, own, [...path, 'flow_control', 'go_to']);
    }
    for (const list of ['mount', 'unmount'] as const) {
      phase[list].forEach((name, at) => this.#known('anchor', name, this.#anchors, [...path, list, at]));
    }
    phase.recovery?.handlers.forEach((name, at) =>
      this.#known('handler', name, this.#handlers, [...path, 'recovery', 'handlers', at]),
    );
    phase.steps?.forEach((step, at) => {
      for (const key of path[0] === 'verify' ? (['once', 'risk'] as const) : []) {
        if (step[key])
          this.#error(
            [...path, 'steps', at, key],
            `A step of "verify" only looks, so it cannot have "${key}".`,
            'Move the step to "phases".',
          );
      }
      if (step.doubt) {
        const suggestion = 'Once you have looked at it, delete "doubt".';
        this.#source.report([...path, 'steps', at, 'doubt'], {
          severity: 'warning',
          message: step.doubt,
          suggestion,
        });
      }
      if (step.once && typeof step.retry === 'object') {
        const message = 'A step marked "once" only waits again; it does not act again.';
        this.#source.report([...path, 'steps', at, 'retry'], { severity: 'warning', message });
      }
    });
  }

  /** Each list mounts for itself, since `verify` may run long after the other. */
  #mounting(list: (typeof phaseLists)[number]): void {
    const mounted = new Set<string>();
    this.#workflow[list].forEach((phase, index) => {
      if (phase.flow_control) return;
      for (const name of phase.mount) mounted.add(name);
      const parts = (phase.steps ?? []).flatMap((step, at) => stepParts(step, [list, index, 'steps', at]));
      for (const { node, path } of parts) {
        if (!('scope' in node) || mounted.has(node.scope) || !this.#anchors.has(node.scope)) continue;
        const suggestion = `Add it to this phase: mount: [${node.scope}]`;
        this.#error([...path, 'scope'], `The scope ${quote(node.scope)} is not mounted here.`, suggestion);
      }
      for (const name of phase.unmount) if (!isLastingAnchor(this.#anchors.get(name))) mounted.delete(name);
    });
  }

  #part({ node, path }: Part): void {
    const scope = scopeOf(node);
    const at = (key: string) => [...path, key];
    const declared =
      scope && this.#known('anchor', scope, this.#anchors, at('scope' in node ? 'scope' : 'anchor'));
    if (declared && needsTab.includes(node.type) && this.#anchors.get(scope)?.type !== 'Tab') {
      this.#error(at('scope'), `${node.type} needs a Tab anchor.`);
    }
    if ('selector' in node) this.#selector(node.selector, at('selector'));
    if (node.type === 'Eval' || node.type === 'EvalCondition')
      this.#syntax(at('expr'), () => parseExpression(node.expr));
    if (node.type === 'PressKey') this.#syntax(at('key'), () => parseKeys(node.key, anyValue));
    if ('pattern' in node) this.#match(node.pattern, at('pattern'));
    if ('title' in node && node.title) this.#match(node.title, at('title'));
    if (node.type === 'TabWithAttribute') {
      if (node.url) this.#match(node.url, at('url'));
      else if (!node.title) this.#error(path, 'It needs "title" or "url".');
    }
    if (node.type === 'WindowWithAttribute' && !(node.title ?? node.automation_id ?? node.pid)) {
      this.#error(
        path,
        'It needs "title", "automation_id" or "pid".',
        'For a process alone, use ProcessRunning.',
      );
    }
  }

  #match(match: TextMatch, path: Path): void {
    const tests = Object.entries(match).filter(([, test]) => test !== false);
    if (!tests.length) this.#error(path, 'A match needs a test, such as "contains".');
    const { regex } = match;
    if (regex !== undefined) this.#syntax([...path, 'regex'], () => compileRegex(fillRegex(regex, anyValue)));
  }

  #selector(text: string, path: Path): void {
    if (!isOneToken(text)) this.#syntax(path, () => bindSelector(text, anyValue));
  }

  #text(text: string, path: Path): void {
    const isSubflowParam = isInPhase(path) && path[2] === 'params';
    if (tokensIn(text).length || isSubflowParam) return;
    const key = String(path.at(-1));
    if (['timeout', 'delay', 'duration'].includes(key)) this.#syntax(path, () => parseDuration(text));
    if (key === 'pid' && !/^\d+$/.test(text)) this.#error(path, `${quote(text)} is not a process id.`);
  }

  #known(what: string, name: string, names: Names, path: Path): boolean {
    if (names.has(name)) return true;
    this.#source.report(path, unknownName(what, name, names));
    return false;
  }

  #syntax(path: Path, parse: () => unknown): void {
    try {
      parse();
    } catch (error) {
      const { message, hint } = DeskhandError.from(error);
      this.#source.report(path, { message, suggestion: hint });
    }
  }

  #error(path: Path, message: string, suggestion?: string): void {
    this.#source.report(path, { message, suggestion });
  }
}
