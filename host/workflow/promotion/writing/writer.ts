// Takes the moves in their order, and gives each step what follows from its neighbours.
import { flatten } from '../../../contract/index.ts';
import type { Condition } from '../../format/conditions.ts';
import { literal } from '../../language/template.ts';
import { backsOut } from '../reading/detours.ts';
import { entersValue, keysOf, showsIn, type LeftOut, type Move } from '../reading/move.ts';
import { Places } from '../wording/places.ts';
import { Selectors } from '../wording/selectors.ts';
import { SteadyNames } from '../wording/steady-names.ts';
import { Values } from '../wording/values.ts';
import { navigation, returnToStart } from './browsing.ts';
import { commits } from './commits.ts';
import { Aim, always, shows, type Draft, type Drafted, type Wording } from './draft.ts';
import { dialogClosed, dialogOpened, expectation, isQuestion } from './expectations.ts';
import { translate } from './translate.ts';

export interface Launch {
  exe: string;
  args?: string[];
  wait: 'new_window' | 'match_any';
}

/** A replay is as good without these. */
const harmless = /^(wait_for|read_text|extract_table|hover|window|browser (open|select|close))$/;
/** A step that took this long is given three times as long. */
const SLOW_MS = 3000;
const mayNotCome = { timeout: '2s', retry: 'none', on_failure: 'continue' } as const;

export class Writer {
  readonly drafts: Drafted[] = [];
  readonly outputs: string[] = [];
  readonly wording: Wording;
  launch?: Launch;
  /** The scope of the window that `launch` opens. */
  launched?: string;
  /** The moves that have given values since the last step that committed. */
  entered: Move[] = [];
  readonly #leftOut: LeftOut[];
  #doubts: string[] = [];
  /** For the next step, which answers a question that another run may not be asked. */
  #answer?: { done?: Condition };
  #password?: Condition;

  constructor(moves: Move[], leftOut: LeftOut[]) {
    const values = new Values();
    const names = new SteadyNames(moves, values);
    this.wording = {
      values,
      names,
      selectors: new Selectors(names, values),
      places: new Places(moves, names),
    };
    this.#leftOut = leftOut;
    for (const [at, move] of moves.entries())
      this.#add(
        move,
        moves.slice(at + 1, at + 4).find(({ verb }) => verb !== 'wait_for'),
      );
    this.drafts.at(-1)?.doubts.push(...this.#doubts);
    for (const [at, draft] of this.drafts.entries()) {
      const isChecked = draft.expect !== always || this.drafts[at + 1]?.action.type === 'NoOp';
      if (draft.once && !isChecked && !/^(Upload|Download)$/.test(draft.action.type))
        draft.doubts.push('Nothing in the window showed that this had worked, so a run cannot check it.');
    }
  }

  #add(move: Move, next?: Move): void {
    const { step, verb } = move;
    this.#doubts.push(...move.doubts);
    const drafts =
      verb === 'launch'
        ? this.#launch(move)
        : step.window && step.app
          ? translate(move, this.wording, this.drafts.at(-1), this.outputs)
          : [];
    const last = drafts.at(-1);
    if (!last) return verb === 'launch' ? undefined : this.#skip(move);
    if (verb === 'wait_for') return this.#wait(move, last);
    this.#dropApproach(last);
    const aim = new Aim(move, this.wording);
    if (commits(move, this.entered)) last.once = true;
    const answer = this.#answer;
    if (answer && 'selector' in last.action)
      Object.assign(last, {
        precondition: shows({ scope: last.action.scope, selector: last.action.selector ?? '*' }),
        expect: answer.done,
      });
    if (this.#password && last.once) [last.precondition, this.#password] = [this.#password, undefined];
    // The person may send the form themselves.
    if (last.action.type === 'WaitForPerson' && aim.own) this.#password = shows(aim.own);
    if (
      backsOut(move) &&
      dialogClosed(aim) &&
      aim.own &&
      this.drafts.every(({ action }) => action.type === 'NoOp')
    )
      this.#ifItShows(last, shows(aim.own));
    const question = this.#optionalQuestion(aim, last, next);
    last.expect ??= expectation(aim, last.once && this.entered);
    last.risk = move.asked.intent;
    last.timeout ??= timeoutFor(move);
    for (const draft of [...drafts, ...question]) this.#push(move, draft);
    if (last.once) this.entered = [];
    else if (entersValue(move) || JSON.stringify(last.action).includes('{param.')) this.entered.push(move);
  }

  #push(move: Move, draft: Draft): void {
    const drafted = {
      ...draft,
      move,
      expect: draft.expect ?? always,
      doubts: [...this.#doubts.splice(0), ...(draft.doubts ?? [])],
    };
    const start = this.drafts.length ? undefined : returnToStart(drafted, this.wording);
    this.drafts.push(...(start ? [{ ...start, move, doubts: [] }] : []), drafted);
  }

  #skip({ step, verb, asked }: Move): void {
    if (verb === 'wait_for' || verb === 'read_text') return;
    const isHarmless = harmless.test(verb) && !!step.window;
    this.#leftOut.push({ step, why: isHarmless ? 'a run does not need it' : 'no step can do it' });
    if (!isHarmless || (verb === 'window' && asked.action === 'close'))
      this.#doubts.push(
        `Step ${step.n} of the recording (${verb} ${step.target}) came before this one, and cannot be replayed.`,
      );
  }

  /** What was waited for after a step is what that step must lead to. */
  #wait(move: Move, wait: Draft): void {
    const previous = this.drafts.at(-1);
    const timeout = timeoutFor(move) ?? previous?.timeout;
    if (previous && previous.expect === always && !entersValue(previous.move) && !previous.precondition)
      Object.assign(previous, { expect: wait.expect, timeout });
    else if (JSON.stringify(previous?.expect) !== JSON.stringify(wait.expect))
      this.#push(move, { ...wait, timeout });
  }

  /** A tip or a welcome that was in the way at the start may not be there in another run. */
  #ifItShows(dismissal: Draft, showing: Condition): void {
    dismissal.precondition = showing;
    for (const wait of this.drafts) Object.assign(wait, mayNotCome);
  }

  /** A step that names its field needs no click into it first. */
  #dropApproach({ action }: Draft): void {
    const previous = this.drafts.at(-1);
    const isApproach =
      previous?.isAside && /^(Click|Focus)$/.test(previous.action.type) && !previous.move.control?.multiline;
    const aimOf = (one: Draft['action']) => 'selector' in one && `${one.scope} ${one.selector}`;
    if (
      isApproach &&
      /^(SetValue|TypeText)$/.test(action.type) &&
      aimOf(previous.action) === aimOf(action) &&
      (action.type === 'SetValue' || !previous.move.control?.value)
    )
      this.#doubts.push(...(this.drafts.pop()?.doubts ?? []));
  }

  /**
   * A question such as "Replace?" or "Add this payee?" comes for some values only. The step that raised it passes
   * either way, and the one that answers it runs only if it is asked. Gives a step that waits for it, if one is needed.
   */
  #optionalQuestion(aim: Aim, draft: Draft, next?: Move): Draft[] {
    this.#answer = undefined;
    const { move } = aim;
    const opened = dialogOpened(aim);
    const parts = opened ? flatten(opened.dialog) : [];
    if (
      !opened ||
      !isQuestion(opened.dialog) ||
      !parts.some(({ id, role }) => id === next?.control?.id && role === 'button')
    )
      return [];
    if (showsIn(next?.after, opened.dialog)) return [];
    const done = dialogClosed(aim, { before: move.before, after: next?.after });
    const followsValue =
      entersValue(move) ||
      keysOf(move).includes('tab') ||
      parts.some(({ name }) => this.wording.values.within(name).length);
    if (!done && !followsValue) return [];
    this.#answer = { done };
    draft.expect = done ? { type: 'AnyOf', conditions: [opened.shows, done] } : (draft.expect ?? always);
    const intent = 'see whether the application asks a question';
    return done
      ? []
      : [
          {
            intent,
            action: { type: 'NoOp' },
            expect: opened.shows,
            ...mayNotCome,
          },
        ];
  }

  #launch(move: Move): Draft[] {
    const {
      step,
      asked: { args = [] },
    } = move;
    const { places, values } = this.wording;
    // A browser is started by its anchor.
    if (places.isInBrowser(move))
      return args
        .filter((argument) => URL.canParse(argument))
        .slice(0, 1)
        .map((url) => navigation(move, this.wording, url));
    if (this.launch) {
      this.#doubts.push(
        `${step.app} was started here. A workflow starts only one application, so open this one before the run.`,
      );
      return [];
    }
    const tokens = args.map((text) =>
      text.startsWith('-')
        ? literal(text)
        : values.add({ text, kind: 'file', label: 'Document', group: '', at: step.n }),
    );
    const isNew =
      step.effect === 'confirmed' && !this.drafts.some((draft) => draft.move.window === move.window);
    this.launch = {
      exe: literal(step.app ?? ''),
      args: tokens.length ? tokens : undefined,
      wait: isNew ? 'new_window' : 'match_any',
    };
    if (isNew) this.launched = places.windowOf(move).scope;
    if (this.drafts.length)
      this.#doubts.push(`${step.app} was started here. A run starts it before its first step.`);
    return [];
  }
}

function timeoutFor({ step }: Move): string | undefined {
  return step.by === 'agent' && step.durationMs > SLOW_MS
    ? `${Math.ceil((3 * step.durationMs) / 1000) + 1}s`
    : undefined;
}
