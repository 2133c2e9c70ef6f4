import { existsSync } from 'node:fs';
import { appKey } from '../../authority/policy/rules.ts';
import {
  DeskhandError,
  hasCode,
  isOnScreen,
  sameProcess,
  type ControlNode,
  type WindowInfo,
} from '../../contract/index.ts';
import { readOutside } from '../../session/actions/outside.ts';
import { fieldKind } from '../../session/actions/text/entered-text.ts';
import { isSameValue } from '../../session/actions/text/same-value.ts';
import type { WindowReader } from '../../session/reading/window-reader.ts';
import type { PictureQuery } from '../../session/reading/picture-search.ts';
import { controlLabel, plural, quote, word } from '../../base/text.ts';
import type { Condition, ConditionOf, SimpleCondition, TextMatch } from '../format/conditions.ts';
import { evaluate, needBoolean } from '../language/expression.ts';
import { parseExpression, variablesIn } from '../language/expression-parser.ts';
import { compileRegex, matchRegex } from '../language/regex.ts';
import { fill, fillRegex, fillScript, requiring, type Lookup } from '../language/template.ts';
import { EXIT_CODE } from '../language/variables.ts';
import type { StepContext } from '../targets/step-context.ts';
import { describe } from '../language/describe.ts';
import { errandOf, resolvePath } from '../targets/files.ts';
import { ambiguous, describeQuery, look, queryOf, textOf, type Match, type Query } from '../targets/find.ts';
import { pictureQueryOf } from '../targets/picture-query.ts';
import { Watch } from '../targets/watch.ts';

export interface Verdict {
  holds: boolean;
  /** What was there, in plain words. */
  found: string;
  /** The control that was not found, if that is why. */
  missing?: { scope: string; selector: string };
  /** Of several conditions, what each of the simple ones found. */
  parts?: Verdict[];
}

type ElementCondition = Extract<SimpleCondition, { selector: string }>;

const titles = (windows: WindowInfo[]) =>
  windows
    .slice(0, 8)
    .map(({ title, process }) => `${quote(title, 60)} (${word(process.app)})`)
    .join(', ') || 'no such window';

/** Waits for `condition`; with no time, tests it once. `lookup` fills its text matches, paths and scripts. */
export async function test(
  context: StepContext,
  condition: Condition,
  { verb = 'test', timeoutMs = 0, lookup = context.variables.known } = {},
): Promise<Verdict> {
  const label = describe(condition, lookup);
  let last: Verdict | undefined;
  const unmet = new DeskhandError('timeout', `${label} did not hold within ${timeoutMs} ms.`);
  const waiting = Watch.run(context.call, verb, label, async (watch) => {
    const judge = new Judge(context, watch, lookup);
    const probe = async () => {
      const verdict = await judge.judge(condition).catch((error: unknown): Verdict => {
        // A busy application may answer the next time.
        if (timeoutMs && hasCode(error, 'timeout', 'backend_error', 'target_unavailable', 'ambiguous'))
          return { holds: false, found: error.message };
        throw error;
      });
      if (verdict.holds !== last?.holds) context.around.log('DEBUG', `poll: ${label} → ${verdict.holds}`);
      return (last = verdict);
    };
    const verdict = await watch.until(timeoutMs, probe, ({ holds }) => holds);
    if (!verdict.holds && timeoutMs) throw unmet;
    return verdict;
  });
  return waiting.catch((error: unknown) => {
    if (error === unmet && last) return last;
    throw error;
  });
}

class Judge {
  readonly #context: StepContext;
  readonly #watch: Watch;
  readonly #known: Lookup;
  /** It fails for a token with no value. */
  readonly #lookup: Lookup;
  readonly #sought = new Map<Condition, PictureQuery>();
  readonly #allowedFiles = new Set<string>();

  constructor(context: StepContext, watch: Watch, lookup: Lookup) {
    this.#context = context;
    this.#watch = watch;
    this.#known = lookup;
    this.#lookup = requiring(lookup);
  }

  async judge(condition: Condition): Promise<Verdict> {
    if (condition.type === 'Not') {
      const { holds, found, parts } = await this.judge(condition.condition);
      return { holds: !holds, found, parts };
    }
    if (!('conditions' in condition)) return this.#simple(condition);
    const decisive = condition.type === 'AnyOf';
    const verdicts: Verdict[] = [];
    for (const inner of condition.conditions) {
      const verdict = await this.judge(inner);
      if (verdict.holds === decisive) return verdict;
      verdicts.push(verdict);
    }
    const found = verdicts.map((verdict) => verdict.found).join('; ');
    const parts = verdicts.flatMap((verdict) => verdict.parts ?? verdict);
    return { ...verdicts[0], holds: !decisive, found, parts };
  }

  async #simple(condition: SimpleCondition): Promise<Verdict> {
    const context = this.#context;
    const { variables, call } = context;
    if ('selector' in condition) return this.#element(condition);
    switch (condition.type) {
      case 'Always':
        return { holds: true, found: 'nothing to test' };
      case 'EvalCondition': {
        const environment = variables.forTesting(this.#known);
        const holds = needBoolean(await evaluate(condition.expr, environment), 'EvalCondition');
        const values = [...new Set(variablesIn(parseExpression(condition.expr)))].map(
          (name) => `${name} = ${quote(environment.variable(name))}`,
        );
        return { holds, found: values.join(', ') || String(holds) };
      }
      case 'ExecSucceeded': {
        const code = variables.valueOf(EXIT_CODE);
        return {
          holds: code === '0',
          found: code === undefined ? 'no program has run' : `exit code ${code}`,
        };
      }
      case 'FileExists':
        return this.#file(resolvePath(context.around, fill(condition.path, this.#lookup)));
      case 'TextVisible':
      case 'ImageVisible':
        return this.#shown(condition);
      case 'DialogPresent':
      case 'DialogAbsent': {
        const { matches, view } = await look(
          context,
          { ...queryOf(context, condition), reach: 'showing' },
          this.#watch,
        );
        const dialog = matches[0]?.control.children.find(({ role }) => role === 'dialog');
        if (dialog && view && condition.type === 'DialogPresent')
          context.tally.dialogs.matched(dialog, view.tree.root);
        return {
          holds: !!dialog === (condition.type === 'DialogPresent'),
          found: dialog ? controlLabel(dialog) : 'no dialog',
        };
      }
      case 'TabWithAttribute': {
        const { title, url } = await context.anchors.tabOf(condition.scope).describe(call);
        const holds = (await this.#fits(condition.title, title)) && (await this.#fits(condition.url, url));
        return { holds, found: `${quote(title)} at ${quote(url)}` };
      }
      case 'TabWithState': {
        const result = await context.anchors
          .tabOf(condition.scope)
          .evaluate(call, fillScript(condition.expr, this.#lookup));
        return { holds: result === 'true', found: quote(result) };
      }
      case 'WindowClosed':
      case 'WindowWithState':
        return this.#anchoredWindow(condition);
      default:
        return this.#anyWindow(condition);
    }
  }

  async #shown(condition: ConditionOf<'TextVisible' | 'ImageVisible'>): Promise<Verdict> {
    const sought =
      this.#sought.get(condition) ?? (await pictureQueryOf(this.#context, condition, this.#lookup));
    this.#sought.set(condition, sought);
    const { view } = await look(
      this.#context,
      { ...queryOf(this.#context, condition), reach: 'showing' },
      this.#watch,
    );
    if (!view) return { holds: false, found: `the window of '${condition.scope}' is not open` };
    const pictureMatches = await view.see(sought);
    const { length } = pictureMatches;
    for (const { holder } of pictureMatches) this.#context.tally.dialogs.matchedWindow(holder.handle);
    return { holds: length > 0, found: `the window's picture shows it ${plural(length, 'time')}` };
  }

  async #file(file: string): Promise<Verdict> {
    const errand = errandOf(this.#context, 'file_exists', quote(file), [file], 'read');
    // One step for a whole wait.
    const holds = this.#allowedFiles.has(file)
      ? existsSync(file)
      : await readOutside(this.#context.call, errand, () => Promise.resolve(existsSync(file)));
    this.#allowedFiles.add(file);
    return { holds, found: `${quote(file)} ${holds ? 'exists' : 'does not exist'}` };
  }

  async #element(condition: ElementCondition): Promise<Verdict> {
    const query: Query = {
      ...queryOf(this.#context, condition),
      reach: condition.type === 'ElementVisible' ? 'showing' : 'all',
    };
    const { matches, view } = await look(this.#context, query, this.#watch);
    if (!view) return { holds: false, found: `the window of '${query.anchor.name}' is not open` };
    const { reader, tree } = view;
    // A fixed selector means its first match; one with a value in it may mean any.
    const [first, ...others] = query.selector.mustBeOne ? matches : matches.slice(0, 1);
    if (!first)
      return {
        holds: false,
        found: tree.unavailable ?? `nothing fits ${describeQuery(query)}`,
        missing: condition,
      };
    const verdict = await this.#control(condition, query, first, reader);
    for (const other of ['ElementFound', 'ElementVisible'].includes(condition.type) ? [] : others) {
      if ((await this.#control(condition, query, other, reader)).holds !== verdict.holds)
        throw ambiguous(describeQuery(query), matches);
    }
    return verdict;
  }

  async #control(
    condition: ElementCondition,
    query: Query,
    match: Match,
    reader: WindowReader,
  ): Promise<Verdict> {
    const { control } = match;
    const verdict = (holds: boolean, state: string) => ({
      holds,
      found: `${controlLabel(control)} ${state}`,
    });
    const flag = (
      name: 'checked' | 'selected',
      wanted?: boolean,
      actual: ControlNode['checked'] = control[name],
    ) =>
      verdict(
        wanted === undefined ? actual !== undefined : actual === wanted,
        actual === undefined ? `cannot be ${name}` : `has ${name}: ${actual}`,
      );
    switch (condition.type) {
      case 'ElementFound':
        return verdict(true, 'is there');
      case 'ElementEnabled':
        return verdict(control.enabled, control.enabled ? 'is enabled' : 'is disabled');
      case 'ElementVisible':
        return verdict(!control.offscreen, control.offscreen ? 'is off screen' : 'is showing');
      case 'ElementHasChildren': {
        const { children = [], omitted = 0 } =
          (await look(this.#context, query, this.#watch)).matches.find((one) => one.control.id === control.id)
            ?.control ?? {};
        return verdict(children.length + omitted > 0, `has ${children.length + omitted} children`);
      }
      case 'ElementChecked':
        return flag('checked', condition.state);
      case 'ElementSelected':
        // One system calls a radio button selected, and another checked.
        return flag(
          'selected',
          condition.state,
          control.role === 'radio button' ? control.checked : control.selected,
        );
      case 'ElementHasText': {
        const text = await textOf(match, reader);
        const fits = await this.#fits(condition.pattern, text, this.#lookup, fieldKind(control));
        return verdict(fits, `has the text ${quote(text)}`);
      }
    }
  }

  async #anchoredWindow(condition: ConditionOf<'WindowClosed' | 'WindowWithState'>): Promise<Verdict> {
    const { anchors } = this.#context;
    const anchor = anchors.get(condition.anchor);
    const closing = condition.type === 'WindowClosed';
    const isPart = anchor.parent !== undefined && anchor.type !== 'Tab';
    const handle = isPart
      ? (
          await look(
            this.#context,
            { anchor, selector: { text: '*', steps: [] }, reach: 'showing' },
            this.#watch,
          )
        ).matches[0]?.holder.handle
      : ((closing ? anchor.window : undefined) ?? (await anchors.windowOf(anchor, this.#watch)));
    const { all } = await this.#watch.windows();
    // The system may have given a closed window's handle to another.
    const owner = handle === undefined ? undefined : this.#context.call.session.identities.get(handle);
    const window = all.find(
      (other) => other.handle === handle && sameProcess(other.process, owner ?? other.process),
    );
    if (!window) return { holds: closing, found: 'the window is not open' };
    const inFront = all.some((other) => other.active && sameProcess(other.process, window.process));
    const holds = !closing && (condition.state === 'active' ? inFront : isOnScreen(window));
    return { holds, found: `the window is open, ${window.state} and ${inFront ? '' : 'not '}in front` };
  }

  async #anyWindow(
    condition: ConditionOf<'WindowWithAttribute' | 'ProcessRunning' | 'ForegroundIsDialog'>,
  ): Promise<Verdict> {
    const { lookup } = this.#context.variables;
    const { all, usable } = await this.#watch.windows();
    const wanted: Omit<ConditionOf<'WindowWithAttribute'>, 'type'> = condition;
    const [app, pid, id] = [wanted.process, wanted.pid, wanted.automation_id].map(
      (text) => text && fill(text, lookup),
    );
    const inFront = condition.type === 'ForegroundIsDialog';
    const candidates = usable.filter(
      ({ process, active }) =>
        (!inFront || active) &&
        (!app || process.app === appKey(app)) &&
        (!pid || process.pid === Number(pid)),
    );
    for (const window of candidates) {
      if ((inFront && window.kind !== 'dialog') || !(await this.#fits(wanted.title, window.title, lookup)))
        continue;
      const readable = id && this.#context.call.session.access.wouldAllow({ window, all }, 'see');
      const root = readable ? (await this.#watch.view(window.handle))?.tree.root : undefined;
      if (id && root?.automationId !== id) continue;
      if (condition.type !== 'ProcessRunning') this.#context.tally.dialogs.matchedWindow(window.handle);
      return { holds: true, found: titles([window]) };
    }
    return { holds: false, found: titles(candidates) };
  }

  async #fits(
    match: TextMatch | undefined,
    text: string,
    lookup = this.#lookup,
    kind: 'number' | 'text' = 'text',
  ): Promise<boolean> {
    if (!match) return true;
    const bound = (wanted: string) => fill(wanted, lookup).replace(/\r\n?/g, '\n');
    if (match.exact !== undefined && text !== bound(match.exact)) return false;
    if (match.contains !== undefined && !text.includes(bound(match.contains))) return false;
    if (match.starts_with !== undefined && !text.startsWith(bound(match.starts_with))) return false;
    if (match.same_value !== undefined && !isSameValue(bound(match.same_value), text, kind)) return false;
    if (match.non_empty && text === '') return false;
    if (match.regex === undefined) return true;
    const regex = compileRegex(fillRegex(match.regex, this.#context.variables.lookup));
    return !!(await matchRegex(regex, text));
  }
}
