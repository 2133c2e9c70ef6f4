import type { Grant } from '../../authority/grant.ts';
import type { Control, ControlNode, Point, StepView, WindowInfo } from '../../contract/index.ts';
import { chordLabel, type Chord } from '../../keys/chord.ts';
import type { Step } from './step.ts';
import type { Secrets } from '../../base/secrets.ts';

/** All that is known of one step. The pipeline fills it in as the step goes. */
export interface StepRecord extends StepView {
  /** The name that the caller used: a tool of some set, or a workflow. */
  tool: string;
  /** What was asked, in the engine's own terms. It may hold typed text. */
  arguments: Record<string, unknown>;
  /** It is of a kind that changes something. */
  acting: boolean;
  window?: WindowInfo;
  grant?: Grant;
  control?: Control;
  point?: Point;
  /** Trees in the control view, where the step read them. */
  before?: ControlNode;
  after?: ControlNode;
}

/** Follows every step of every session. It must not throw: to tell the agent of trouble, use `Session.notices`. */
export interface StepObserver {
  /** The step is authorized, and is about to look for its target. */
  bound?(step: Step): void;
  /** Whether it needs the tree from before an action, which the step itself may not. */
  keepsTrees?(step: Step): boolean;
  /** The step is authorized and its target is ready; nothing has been sent yet. */
  acting?(step: Step): Promise<void> | void;
  /** The step is over, refused or not. The reply waits for this. */
  ended(step: Step): Promise<void> | void;
}

/** The arguments of a step that carry what the agent enters. Any of them may be a password. */
export function enteredArguments({ arguments: asked }: StepRecord): string[] {
  return ['text', 'value', 'chords'].filter((name) => asked[name] !== undefined);
}

/** A step's target, led by the keys that it pressed. */
export function withKeys(target: string, chords: readonly Chord[] = []): string {
  const keys = chords.slice(0, 50).map(chordLabel).join(' ');
  return keys && target ? `${keys} in ${target}` : keys || target;
}

/** Runs before any observer is given the record, so that none of them has to know the secrets. */
export function hideSecrets(record: StepRecord, secrets: Pick<Secrets, 'hideIn'>): void {
  const { target, log, error } = record;
  Object.assign(record, secrets.hideIn({ target, log, error, arguments: record.arguments }));
  record.control = record.before = record.after = undefined;
}
