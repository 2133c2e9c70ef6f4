import { DeskhandError, hasCode } from '../../contract/index.ts';
import { changesBetween } from '../../session/shown/changes.ts';
import { controlLabel, plural } from '../../base/text.ts';
import type { Handler, Step } from '../format/schema.ts';
import { parseDuration } from '../language/duration.ts';
import { fill, type Lookup } from '../language/template.ts';
import type { Variables } from '../language/variables.ts';
import { behaviourOf } from '../actions/index.ts';
import { act, type Acted } from './act.ts';
import { test, type Verdict } from './conditions.ts';
import type { Context } from './context.ts';
import type { LogLevel } from '../targets/step-context.ts';
import { isFinal, NotMounted, type RunError } from '../targets/errors.ts';
import { stepFailure } from './step-failure.ts';
import { requireValues } from './preflight.ts';
import { Watch } from '../targets/watch.ts';

const DEFAULT_TIMEOUT = '10s';
const IMPLICIT_RETRY = { count: 1, delay: '1s' };
/** How long a handler's action waits for its control, and how long its effect is given to satisfy the step. */
const HANDLER_WAIT_MS = 1000;

/** What the steps of one visit to a phase share. */
export interface Visit {
  steps: readonly Step[];
  handlers: [name: string, Handler & { declaredIn?: Variables }][];
  recoveriesLeft: number;
  /** The `once` steps whose input has gone out, and whether each has passed. */
  spent: Map<Step, boolean>;
  /** For each step that has been tried, the mark on the outputs that it stored. */
  origins: Map<Step, object>;
}

type StepResult = 'next' | 'return_phase' | 'retry_phase';

export function timeoutOf({ flow, variables }: Context, own?: string, fallback = DEFAULT_TIMEOUT): number {
  return parseDuration(fill(own ?? flow.workflow.defaults.timeout ?? fallback, variables.lookup));
}

/** All tokens as they stand now. A dry run has run no program, so it leaves an unset output as it is written. */
export function valuesFor({ variables, call }: Context): Lookup {
  const lookup = variables.withOutputs();
  if (!call.session.context.restrictions.dryRun) return lookup;
  return (token) => lookup(token) ?? (token.source === 'output' ? `{output.${token.name}}` : undefined);
}

/** One step: its action and expectation, with handlers, retries and fallback. */
export class StepRun {
  readonly #context: Context;
  readonly #step: Step;
  readonly #visit: Visit;
  readonly #label: string;
  readonly #timeoutMs: number;
  readonly #lookup: Lookup;
  #attempts = 0;
  #sent: boolean;
  #acted?: Acted;
  #verdict?: Verdict;

  /** `label` is `step 2/5`. */
  constructor(context: Context, step: Step, visit: Visit, label: string) {
    this.#context = context;
    this.#step = step;
    this.#visit = visit;
    this.#label = label;
    this.#timeoutMs = timeoutOf(context, step.timeout);
    this.#lookup = valuesFor(context);
    this.#sent = visit.spent.has(step);
  }

  async run(): Promise<StepResult> {
    const [context, step, visit] = [this.#context, this.#step, this.#visit];
    if (visit.spent.get(step)) return this.#ends('skipped: it is marked "once" and has been done');
    if (step.precondition && !(await test(context, step.precondition)).holds)
      return this.#ends('skipped: its precondition is false');
    try {
      requireValues(step, this.#lookup);
    } catch (error) {
      if (step.on_failure === 'continue')
        return this.#ends(`failed: ${DeskhandError.from(error).message}; continuing`, 'WARN');
      if (!step.fallback) throw error;
    }
    const { count, delay, written } = this.#retry();
    let mayRepeat = true;
    for (;;) {
      if (await this.#attempt(mayRepeat)) return this.#passes();
      const [name, handler] = (await this.#triggered()) ?? [];
      if (handler) {
        if (visit.recoveriesLeft-- <= 0) break;
        const failed = await this.#recover(name ?? '', handler);
        if (failed) throw await this.#failure(`the handler '${name}' failed: ${failed.message}`);
        if (handler.resume === 'fail') throw await this.#failure(`the handler '${name}' says to fail`);
        if (handler.resume === 'skip_step') return this.#ends(`skipped by the handler '${name}'`);
        if (handler.resume === 'retry_phase') return 'retry_phase';
        // The handler may have removed all that stood between the action and its effect.
        if (
          this.#sent &&
          !this.#acted?.error &&
          (await this.#expect(Math.min(this.#timeoutMs, HANDLER_WAIT_MS)))
        )
          return this.#passes();
        mayRepeat = true;
        continue;
      }
      if (this.#attempts > count || this.#acted?.error?.code === 'invalid_request') break;
      const { effect } = behaviourOf(step.action);
      mayRepeat = written || effect === 'looks' || effect === 'sets' || (effect === 'changes' && !this.#sent);
      if (!mayRepeat && this.#acted?.error) break;
      await context.call.progress.pause(parseDuration(fill(delay, context.variables.lookup)));
    }
    if (await this.#fallBack()) return this.#passes();
    const failure = await this.#failure(
      `${this.#acted?.error ? 'failed' : 'timed out'} after ${this.#attempts} attempt(s)`,
    );
    if (step.on_failure === 'abort') throw failure;
    context.around.log('WARN', `${failure.message}; continuing`);
    return 'next';
  }

  #retry(): { count: number; delay: string; written: boolean } {
    const policy = this.#step.retry ?? this.#context.flow.workflow.defaults.retry;
    if (typeof policy === 'object') return { ...policy.fixed, written: true };
    return { ...IMPLICIT_RETRY, ...(policy && { count: 0 }), written: false };
  }

  /** Acts, unless the action may not be repeated, and waits for the expectation. */
  async #attempt(mayRepeat: boolean): Promise<boolean> {
    const step = this.#step;
    const tolerant = step.on_failure === 'continue';
    const sentBefore = this.#sent && !this.#acted?.error;
    this.#attempts++;
    if (mayRepeat && !(step.once && this.#sent)) await this.#act(tolerant ? 0 : this.#timeoutMs);
    else this.#context.around.log('INFO', `${this.#label}: waiting again without repeating the action`);
    if (this.#acted?.skipped) return true;
    if (!this.#acted?.error || tolerant) return this.#expect(this.#timeoutMs);
    // A repeat can fail just because the first attempt has worked after all.
    return (await this.#expect(0)) && sentBefore;
  }

  async #act(readyMs: number): Promise<void> {
    const [context, { action, risk, once }] = [this.#context, this.#step];
    const snapshot = () => this.#snapshot();
    const before = context.flow.workflow.defaults.action_snapshot ? await snapshot() : undefined;
    this.#acted = await act(context, action, {
      lookup: this.#lookup,
      origin: this.#freshOrigin(),
      readyMs,
      intent: risk,
      once,
      next: this.#visit.steps[this.#visit.steps.indexOf(this.#step) + 1]?.action,
    });
    this.#sent ||= this.#acted.sent || (once && !this.#acted.error);
    if (once && this.#sent) this.#visit.spent.set(this.#step, false);
    if (this.#acted.error) context.around.log('WARN', `action error: ${this.#acted.error.message}`);
    const after = before && (await snapshot());
    if (!before || !after) return;
    const { added, removed, changed } = changesBetween(before, after);
    const lists = { added, removed, changed: changed.map(({ now }) => now) };
    for (const [kind, nodes] of Object.entries(lists)) {
      if (nodes.length)
        context.around.log(
          'DEBUG',
          `${kind} ${plural(nodes.length, 'control')}: ${nodes.slice(0, 20).map(controlLabel).join(', ')}`,
        );
    }
  }

  /** What an earlier try stored would otherwise stand first among the outputs, and be the value that is used. */
  #freshOrigin(): object {
    const { origins } = this.#visit;
    const earlier = origins.get(this.#step);
    if (earlier) this.#context.variables.takeBack(earlier);
    const origin = {};
    origins.set(this.#step, origin);
    return origin;
  }

  #snapshot() {
    const [{ call, anchors }, { action }] = [this.#context, this.#step];
    return Watch.run(call, 'snapshot', '', async (watch) => {
      const window = 'scope' in action ? await anchors.windowOf(anchors.get(action.scope), watch) : undefined;
      return window === undefined ? undefined : (await watch.view(window))?.tree.root;
    });
  }

  async #expect(timeoutMs: number): Promise<boolean> {
    this.#verdict = await test(this.#context, this.#step.expect, {
      verb: 'expect',
      timeoutMs,
      lookup: this.#lookup,
    });
    return this.#verdict.holds;
  }

  async #triggered(): Promise<Visit['handlers'][number] | undefined> {
    for (const [name, handler] of this.#visit.handlers) {
      try {
        if ((await test(this.#contextOf(handler), handler.trigger)).holds) return [name, handler];
      } catch (error) {
        if (isFinal(error) || (hasCode(error, 'invalid_request') && !(error instanceof NotMounted)))
          throw error;
        this.#context.around.log('DEBUG', `handler '${name}': ${DeskhandError.from(error).message}`);
      }
    }
    return undefined;
  }

  #contextOf({ declaredIn }: Visit['handlers'][number][1]): Context {
    const context = this.#context;
    return declaredIn ? { ...context, variables: context.variables.withParamsOf(declaredIn) } : context;
  }

  /**
   * Gives the error that makes it unsafe to go on. A button that is not there is none: a handler often lists several,
   * of which a dialog has one.
   */
  async #recover(name: string, handler: Visit['handlers'][number][1]): Promise<DeskhandError | undefined> {
    const context = this.#contextOf(handler);
    context.around.log('INFO', `recovery: ${name}`);
    let missed: DeskhandError | undefined;
    for (const action of handler.actions) {
      const { error, sent } = await act(context, action, {
        lookup: context.variables.known,
        readyMs: HANDLER_WAIT_MS,
      });
      if (!error) continue;
      const isMistake = ['invalid_request', 'ambiguous'].includes(error.code);
      if (sent || behaviourOf(action).entersValue || isMistake) return error;
      context.around.log('WARN', `recovery '${name}': ${error.message}`);
      missed = error;
    }
    // No later check would show that a skipped step's obstacle is still there.
    const isUncured =
      missed && handler.resume === 'skip_step' && (await test(context, handler.trigger)).holds;
    return isUncured ? missed : undefined;
  }

  async #fallBack(): Promise<boolean> {
    const [context, { fallback, once, risk }] = [this.#context, this.#step];
    // A fallback is another way to do the same thing.
    if (!fallback || (once && this.#sent)) return false;
    const { error, sent } = await act(context, fallback, {
      lookup: context.variables.known,
      origin: this.#freshOrigin(),
      readyMs: HANDLER_WAIT_MS,
      intent: risk,
      once,
    });
    if (once && sent) this.#visit.spent.set(this.#step, false);
    if (error) context.around.log('WARN', `fallback error: ${error.message}`);
    // An expectation that always holds would otherwise pass a step that did nothing.
    const hasActed = !error || (this.#sent && !this.#acted?.error);
    return hasActed && this.#expect(this.#timeoutMs);
  }

  #passes(): StepResult {
    if (this.#visit.spent.has(this.#step)) this.#visit.spent.set(this.#step, true);
    this.#context.around.log('INFO', `${this.#label}: ok`, 'step ok');
    return this.#step.on_success === 'return_phase' ? 'return_phase' : 'next';
  }

  #ends(how: string, level: LogLevel = 'INFO'): StepResult {
    this.#context.around.log(level, `${this.#label}: ${how}`);
    return 'next';
  }

  #failure(how: string): Promise<RunError> {
    const [step, label, lookup] = [this.#step, this.#label, this.#lookup];
    return stepFailure(
      this.#context,
      { step, label, lookup, acted: this.#acted, verdict: this.#verdict },
      how,
    );
  }
}
