// How a step waits for the person, and what it does when they keep working.
import { DeskhandError, hasCode } from '../../../native/port/index.ts';
import { PERSON_QUIET_MS } from '../desktop/person.ts';
import type { Step } from '../pipeline/step.ts';

/** A call with a deadline waits this long for the person to have been quiet. One without waits as long as it takes. */
const PATIENCE_MS = 2 * PERSON_QUIET_MS;
const POLL_MS = 50;
const KEY_WAIT_MS = 1200;
const JUST_NOW_MS = 100;

export const STRAY_KEYS = 'A key that the person pressed may have gone to the window that is being worked.';

class PersonAtWork extends DeskhandError {
  readonly activity: string;

  constructor(activity: string) {
    super('user_active', `The person at the desktop is ${activity}.`, {
      hint: `Try again once they have left the keyboard and pointer alone for ${PERSON_QUIET_MS / 1000} s.`,
    });
    this.activity = activity;
  }
}

/** The wait is over, and what the step found before it is out of date. */
class WaitedForPerson extends Error {}

const canStartAgain = new WeakSet<Step>();
const patienceEnds = new WeakMap<Step, number>();

/**
 * Runs `attempt`, which finds a target and acts on it, and runs it afresh after each wait for the person. If they keep
 * working and `mayLeaveDesk`, it is run as under `act` alone; `instead` then says what they were doing.
 */
export async function puttingPersonFirst<T>(
  step: Step,
  mayLeaveDesk: boolean,
  attempt: () => Promise<T>,
): Promise<{ result: T; instead?: string }> {
  canStartAgain.add(step);
  let refusal: PersonAtWork | undefined;
  for (;;) {
    try {
      return { result: await attempt(), instead: refusal?.activity };
    } catch (error) {
      if (step.inputSent !== 'no') throw error;
      if (refusal) throw hasCode(error, 'unsupported_action', 'permission_denied') ? refusal : error;
      if (error instanceof PersonAtWork && mayLeaveDesk && step.may('act')) refusal = error;
      else if (!(error instanceof WaitedForPerson)) throw error;
      step.leavesDesk = !!refusal;
      await step.refresh();
    }
  }
}

/** Returns once the person has been quiet for long enough that the keyboard may be taken. */
export async function waitForPerson(step: Step): Promise<void> {
  const { desktop, progress, record } = step;
  const first = desktop.person.activity();
  if (step.leavesDesk) throw new PersonAtWork(first ?? 'at work');
  if (!first) return;
  const isEndless = progress.remainingMs === Infinity;
  const until = patienceEnds.get(step) ?? performance.now() + (isEndless ? Infinity : PATIENCE_MS);
  patienceEnds.set(step, until);
  const wait = async () => {
    for (let activity = desktop.person.activity(); activity; activity = desktop.person.activity()) {
      if (desktop.person.quietAt > until) throw new PersonAtWork(activity);
      progress.log(`waiting: the person is ${activity}`);
      await progress.pause(POLL_MS);
    }
  };
  record.waitingForPerson = true;
  step.publish();
  try {
    await (isEndless && step.inputSent === 'no' ? step.aside(wait) : wait());
  } finally {
    step.waits++;
    record.waitingForPerson = undefined;
    step.publish();
  }
  if (step.inputSent === 'no' && canStartAgain.has(step)) throw new WaitedForPerson();
  await step.refresh();
}

/** An application may take the keyboard for a moment at any action. Just after a key, that is least likely to cost one. */
export async function betweenKeys({ desktop, progress, inputSent }: Step): Promise<void> {
  const { person, events } = desktop;
  if (inputSent !== 'no' || !person.isTyping || person.msSinceKey < JUST_NOW_MS) return;
  await progress.next(
    (wake) => events.subscribe((event) => event.type === 'person' && event.input.type === 'key' && wake()),
    KEY_WAIT_MS - Math.min(person.msSinceKey, KEY_WAIT_MS),
  );
}

export function interruptedByPerson(): DeskhandError {
  return new DeskhandError('user_active', `The person began to work, so the input was ended. ${STRAY_KEYS}`, {
    hint: 'Look at the window before you repeat anything.',
    facts: { strayKeys: true },
  });
}
