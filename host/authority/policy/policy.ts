import type { Accepted } from '../../base/accepted.ts';
import { decodeText, NotText } from '../../base/decode-text.ts';
import { encodeLike } from '../../base/encode-text.ts';
import { readPlainFile, stampOf } from '../../base/plain-file.ts';
import { replaceFile } from '../../base/replace-file.ts';
import {
  DeskhandError,
  Listeners,
  messageOf,
  StandingRule,
  type GuardNotice,
  type PolicyView,
} from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { withRules } from './policy-edit.ts';
import { parsePolicy } from './policy-file.ts';
import { narrowerOf, RuleSet, widens, type Allowance } from './rules.ts';

/** Editors empty or remove a file before they fill it; this lets them finish. */
const EDIT_SETTLES_MS = 100;
const MAX_MEGABYTES = 4;
const MAX_OFFERED = 8;

interface OnDisk {
  bytes?: Buffer;
  text: string;
  rules: RuleSet;
  problem?: PolicyView['problem'];
}

/**
 * The standing rules in force. An agent may be able to write policy.yaml through a granted editor, so while
 * the host runs, the file can take access away by itself but adds none until the operator accepts.
 */
export class Policy {
  readonly changes = new Listeners();
  readonly #file: string;
  readonly #memory?: { accepted: Accepted; guard: string };
  #accepted: RuleSet;
  #onDisk: OnDisk;
  #stamp: string;
  /** The file allowed more than was accepted, when it could last be read. */
  #widens: boolean;
  #waiting: PolicyView['waiting'];
  #offered: StandingRule[] = [];
  #revision = 0;
  #timer?: NodeJS.Timeout;

  /** With `memory`, an edit that waits goes on waiting after a restart. */
  constructor(file: string, memory?: { accepted: Accepted; guard: string }) {
    this.#file = file;
    this.#memory = memory;
    this.#stamp = stampOf(file);
    this.#onDisk = this.#read();
    const earlier = memory?.accepted.earlier(memory.guard, StandingRule);
    this.#accepted = earlier ? new RuleSet(earlier) : this.#onDisk.rules;
    this.#widens = !!earlier;
    this.#judge();
  }

  /** Only what both the accepted rules and the file give holds. */
  allowance(client: string, app: string, workflow?: string): Allowance | undefined {
    const accepted = this.#accepted.allowance(client, app, workflow);
    if (this.#accepted === this.#onDisk.rules) return accepted;
    return narrowerOf(accepted, this.#onDisk.rules.allowance(client, app, workflow));
  }

  /** Whether a rule names this exact workflow. */
  allowsWorkflow(client: string, workflow: string): boolean {
    return [this.#accepted, this.#onDisk.rules].every((rules) => rules.allowsWorkflow(client, workflow));
  }

  view(): PolicyView {
    const { problem, rules } = this.#onDisk;
    return {
      file: this.#file,
      rules: rules.rules.length ? this.#accepted.rules : [],
      revision: this.#revision,
      problem,
      waiting: this.#waiting,
      offered: this.#offered.length ? this.#offered : undefined,
    };
  }

  /** Shows the operator a rule that a workflow has lacked. The newest for a workflow and application is kept. */
  offer(rule: StandingRule): void {
    const others = this.#offered.filter(({ name, app }) => name !== rule.name || app !== rule.app);
    this.#offered = [...others, rule].slice(-MAX_OFFERED);
  }

  /** Why the file allows nothing, if it is broken. */
  describeProblem(): string | undefined {
    const { problem } = this.#onDisk;
    return problem && `${this.#file}:${problem.line}:${problem.column}: ${problem.message}`;
  }

  notices(): GuardNotice[] {
    const file = this.#file;
    const { problem } = this.#onDisk;
    if (problem) {
      const place = `Line ${problem.line}: ${problem.message.replace(/\.?$/, '.')}`;
      return [{ file, problem: `${place} The standing rules allow nothing until that is corrected.` }];
    }
    const waits =
      "It allows more than you have accepted. Accept or reject that on the console's Access page.";
    return this.#waiting ? [{ file, problem: waits }] : [];
  }

  /** Cheap unless the file has changed. */
  look(): void {
    if (stampOf(this.#file) !== this.#stamp) this.reload();
  }

  reload(): void {
    this.#stamp = stampOf(this.#file);
    const before = this.#onDisk;
    const onDisk = (this.#onDisk = this.#read(before));
    if (onDisk.text === before.text && onDisk.problem?.message === before.problem?.message) return;
    clearTimeout(this.#timer);
    if (onDisk.text || onDisk.problem) return this.#changed();
    // It allows nothing from now on. Whether the rules that it had are forgotten is settled in a moment.
    this.#timer = setTimeout(() => {
      this.reload();
      if (!this.#onDisk.text) this.#changed();
    }, EDIT_SETTLES_MS).unref();
    this.#waiting = undefined;
    this.#announce();
  }

  save(rules: StandingRule[], revision: number): void {
    this.#requireEditable();
    if (revision !== this.#revision) {
      throw new DeskhandError(
        'stale_observation',
        'The standing rules changed while you were editing them.',
        {
          hint: 'Look at them again, then repeat your edit.',
        },
      );
    }
    this.#write(rules);
  }

  add(rules: StandingRule[]): void {
    this.#requireEditable();
    this.#write([...this.#onDisk.rules.rules, ...rules]);
  }

  answerEdit(digest: string, accept: boolean): void {
    this.reload();
    if (this.#waiting?.digest !== digest) {
      throw new DeskhandError('stale_observation', 'policy.yaml has changed since you looked at that edit.');
    }
    if (accept) {
      this.#accepted = this.#onDisk.rules;
      return this.#changed();
    }
    writePrivateFile(`${this.#file}.rejected`, this.#onDisk.bytes ?? '');
    this.#write(this.#accepted.rules);
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #requireEditable(): void {
    this.reload();
    const problem = this.describeProblem();
    if (problem) {
      throw new DeskhandError(
        'invalid_request',
        `The policy file is broken and was left as it is: ${problem}`,
        {
          hint: 'Correct it in an editor first.',
        },
      );
    }
    if (this.#waiting) {
      throw new DeskhandError('invalid_request', 'An edit of policy.yaml is waiting for your answer.', {
        hint: 'Accept or reject it on the Access page first.',
      });
    }
  }

  #write(rules: readonly StandingRule[]): void {
    const text = withRules(this.#onDisk.text, rules);
    const bytes = encodeLike(this.#onDisk.bytes, text);
    replaceFile(this.#file, bytes);
    this.#accepted = new RuleSet(rules.map((rule) => StandingRule.parse(rule)));
    this.#onDisk = { bytes, text, rules: this.#accepted };
    this.#changed();
  }

  #read(before?: OnDisk): OnDisk {
    try {
      const bytes = readPlainFile(this.#file, MAX_MEGABYTES);
      const text = bytes ? decodeText(bytes) : '';
      if (text && text === before?.text) return { ...before, bytes };
      const { rules, problem } = parsePolicy(text);
      return { bytes, text, rules: new RuleSet(rules), problem };
    } catch (error) {
      const line = error instanceof NotText ? error.line : 1;
      return { text: '', rules: new RuleSet([]), problem: { line, column: 1, message: messageOf(error) } };
    }
  }

  /** Takes the file's rules as the accepted ones, unless they allow more. */
  #judge(): void {
    const { problem, rules, text } = this.#onDisk;
    if (!problem) this.#widens = rules !== this.#accepted && widens(this.#accepted.rules, rules.rules);
    if (!problem && !this.#widens) this.#accepted = rules;
    this.#waiting = this.#widens && !problem ? { digest: sha256(text), rules: rules.rules } : undefined;
    this.#memory?.accepted.keep(this.#memory.guard, this.#accepted.rules, !this.#widens);
  }

  #changed(): void {
    this.#judge();
    this.#announce();
  }

  #announce(): void {
    this.#revision++;
    this.changes.emit();
  }
}
