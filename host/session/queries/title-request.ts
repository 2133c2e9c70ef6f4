import { requestAccess } from '../../authority/access-request.ts';
import { scopesOf } from '../../authority/access.ts';
import { DeskhandError, sameProcess, type Ability, type WindowInfo } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call, StepSession } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';

export interface TitleRequest {
  title: string;
  /** The windows that it could mean, as far as the caller can tell. */
  candidates: readonly WindowInfo[];
  /** The one that it does mean. */
  fitting?: WindowInfo;
  /** Puts the prompt up and returns. */
  withoutWaiting?: boolean;
}

/** The titles about which the operator has let a session know that no window has them, and it has not yet heard. */
const absences = new WeakMap<StepSession, Set<string>>();

/**
 * Asks the operator for the window that has a title. Whether one has it or not, the caller meets the same wait and
 * the same refusals: only an answer that allows tells them apart.
 */
export function askByTitle(call: Call, request: TitleRequest): Promise<void> {
  const { title, candidates, fitting, withoutWaiting } = request;
  return runStep(call, { verb: 'request_access', arguments: { title } }, async (step) => {
    await step.refresh();
    step.record.target = `a window titled ${quote(title, 80)}`;
    step.publish();
    const [first] = candidates;
    // The caller knows that there is only one program that it can be, so this is a first use like any other.
    const only =
      first && candidates.every(({ process }) => sameProcess(process, first.process)) ? first : undefined;
    const window = fitting ?? only;
    const { access, options } = step.session;
    const can: readonly Ability[] = options.askOnFirstTouch ?? ['see'];
    const subjects = only ? undefined : [`title:${title.toLowerCase()}`];
    const details = [
      `It asked for a window titled ${quote(title, 200)}${fitting ? '' : ', which this one is not'}`,
    ];
    const scopes = window ? scopesOf({ window, all: step.all }).slice(0, 1) : [];
    // A wait that has no time ends as soon as the prompt is up.
    await step.progress
      .child(withoutWaiting ? { timeoutMs: 1000 } : {}, async (progress) => {
        if (window)
          await requestAccess(access, { task: '', scopes, can, details, subjects }, step.all, progress);
        else await askAboutAbsence(step, progress, title, subjects ?? [], can);
      })
      .catch((error: unknown) => {
        step.progress.check();
        if (!withoutWaiting) throw error;
      });
  });
}

async function askAboutAbsence(
  { session }: Step,
  progress: Step['progress'],
  title: string,
  subjects: readonly string[],
  can: readonly Ability[],
): Promise<void> {
  const { prompts } = session.context.authority;
  const { requester, denials } = session.access;
  const allowed = absences.get(session) ?? new Set();
  absences.set(session, allowed);
  if (allowed.delete(title)) return;
  denials.requireNone(requester.client, subjects, can);
  const what = `A window titled ${quote(title, 80)}`;
  const question = {
    occasion: 'absent title' as const,
    action: 'Be told that no open window has this title',
    risk: 'asking about windows that it may not see',
    text: title,
  };
  const id = prompts.raise(
    `title:${title}`,
    { kind: 'step', from: requester, targets: [], ...question },
    ({ decision, note }) => {
      if (decision === 'deny') denials.add({ client: requester.client, what, subjects, can, note });
      else allowed.add(title);
    },
  );
  await prompts.awaitAnswer(id, progress);
  if (allowed.delete(title)) return;
  denials.requireNone(requester.client, subjects, can);
  throw new DeskhandError('confirmation_cancelled', 'The request was withdrawn before it was answered.');
}
