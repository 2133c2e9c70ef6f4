import { existsSync, readFileSync, realpathSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import {
  DeskhandError,
  Listeners,
  messageOf,
  type PolicyView,
  type StandingRule,
} from '../contract/index.ts';
import { sha256, writePrivateFile } from '../home.ts';
import { decodeText } from '../base/decode-text.ts';
import { parsePolicy, withRules, type ParsedPolicy } from './policy-file.ts';
import { allowanceFor, allowsWorkflow, narrowerOf, widens, type Allowance } from './rules.ts';

/** Editors empty a file before they fill it; this lets them finish. */
const EDIT_SETTLES_MS = 50;

/**
 * The standing rules in force. An agent may be able to write policy.yaml through a granted editor, so while
 * the host runs, the file can take access away by itself but adds none until the operator accepts.
 */
export class Policy {
  readonly changes = new Listeners();
  readonly #file: string;
  readonly #watcher: FSWatcher;
  #accepted: StandingRule[];
  #onDisk: ParsedPolicy & { text: string };
  #revision = 0;
  #timer?: NodeJS.Timeout;

  constructor(file: string) {
    this.#file = existsSync(file) ? realpathSync(file) : file;
    // The folder, because editors replace the file.
    this.#watcher = watch(path.dirname(this.#file), { persistent: false }, (_event, name) => {
      if (name && name !== path.basename(this.#file)) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.reload(), EDIT_SETTLES_MS);
    }).on('error', () => this.reload());
    this.#onDisk = this.#read();
    this.#accepted = this.#onDisk.rules;
  }

  /** Applies `ask` to the accepted rules and to the file's; only what both give holds. */
  consult<T>(ask: (rules: readonly StandingRule[]) => T): [accepted: T, onDisk: T] {
    return [ask(this.#accepted), ask(this.#onDisk.rules)];
  }

  allowance(client: string, app: string, workflow?: string): Allowance | undefined {
    return narrowerOf(...this.consult((rules) => allowanceFor(rules, client, app, workflow)));
  }

  /** Whether a rule names this exact workflow. */
  allowsWorkflow(client: string, workflow: string): boolean {
    return this.consult((rules) => allowsWorkflow(rules, client, workflow)).every(Boolean);
  }

  view(): PolicyView {
    const { problem, rules, text } = this.#onDisk;
    const waiting = widens(this.#accepted, rules) ? { digest: sha256(text), rules } : undefined;
    return {
      file: this.#file,
      rules: problem ? [] : this.#accepted,
      revision: this.#revision,
      problem,
      waiting,
    };
  }

  /** Why the file allows nothing, if it is broken. */
  describeProblem(): string | undefined {
    const { problem } = this.#onDisk;
    return problem && `${this.#file}:${problem.line}:${problem.column}: ${problem.message}`;
  }

  reload(): void {
    const onDisk = this.#read();
    if (onDisk.text === this.#onDisk.text && onDisk.problem?.message === this.#onDisk.problem?.message)
      return;
    this.#onDisk = onDisk;
    if (!onDisk.problem && !widens(this.#accepted, onDisk.rules)) this.#accepted = onDisk.rules;
    this.#changed();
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
    this.#write([...this.#accepted, ...rules]);
  }

  answerEdit(digest: string, accept: boolean): void {
    this.reload();
    if (this.view().waiting?.digest !== digest) {
      throw new DeskhandError('stale_observation', 'policy.yaml has changed since you looked at that edit.');
    }
    if (accept) {
      this.#accepted = this.#onDisk.rules;
      return this.#changed();
    }
    // Left in place, a rejected edit would come into force at the next start.
    writePrivateFile(`${this.#file}.rejected`, this.#onDisk.text);
    this.#write(this.#accepted);
  }

  close(): void {
    this.#watcher.close();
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
    if (this.view().waiting) {
      throw new DeskhandError('invalid_request', 'An edit of policy.yaml is waiting for your answer.', {
        hint: 'Accept or reject it on the Access page first.',
      });
    }
  }

  #write(rules: StandingRule[]): void {
    const text = withRules(this.#onDisk.text, rules);
    writePrivateFile(this.#file, text);
    this.#onDisk = { ...parsePolicy(text), text };
    this.#accepted = this.#onDisk.rules;
    this.#changed();
  }

  #read(): ParsedPolicy & { text: string } {
    try {
      const text = existsSync(this.#file) ? decodeText(readFileSync(this.#file)).replace(/\r\n?/g, '\n') : '';
      return { ...parsePolicy(text), text };
    } catch (error) {
      return { rules: [], problem: { line: 1, column: 1, message: messageOf(error) }, text: '' };
    }
  }

  #changed(): void {
    this.#revision++;
    this.changes.emit();
  }
}
