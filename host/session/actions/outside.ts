import type { Subject } from '../../authority/access.ts';
import type { Intent } from '../../authority/intents.ts';
import { abilities, DeskhandError, messageOf, type Ability, type FileUse } from '../../contract/index.ts';
import { appKey } from '../../authority/policy/rules.ts';
import { errnoOf } from '../../base/errno.ts';
import { DryRunReached, Actor } from '../input/actor.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import { fileRefusal, type Step, type StepSpec } from '../pipeline/step.ts';

/** Work on no window: the clipboard, a file or a program. */
export interface Errand {
  verb: string;
  label: string;
  /** Absent where it needs none. */
  ability?: Ability;
  /** The application whose grant must give the ability; by default, any. */
  app?: string;
  /** All that it touches, as full paths. Granted folders that hold them stand in for the ability. */
  files?: { paths: readonly string[]; use: FileUse };
  intent?: Intent;
  arguments?: object;
}

/** What the operator is asked for, and what a rule can name, when no grant gives the ability yet. */
export const WHOLE_SYSTEM = 'system';

/** The ability may come from any of the session's grants or rules, so the step is bound to one that has it. */
async function specOf(
  { session, progress }: Call,
  { verb, ability, intent, arguments: args, ...errand }: Errand,
): Promise<StepSpec> {
  if (!ability) return { verb, arguments: args };
  const { access, permissions } = session;
  const { files } = errand;
  const inFolders = (subject: Subject) =>
    !!files?.paths.every((file) => access.claim(subject, file, files.use));
  const granted = access.live().flatMap((grant) => (grant.folders ? grant.scopes : []));
  const ruled = files ? access.policy.view().rules.filter(({ folders }) => folders) : [];
  const apps = [errand.app ?? WHOLE_SYSTEM, ...[...granted, ...ruled].map(({ app }) => appKey(app))];
  const byFolder = files && apps.find((app) => app !== '*' && inFolders({ app }));
  if (byFolder) return { verb, intent, app: byFolder, anyOf: abilities, arguments: args };
  if (errand.app)
    return { verb, intent, app: errand.app, anyOf: files ? abilities : [ability], arguments: args };
  const all = await session.desktop.windows(progress.signal).catch(() => []);
  const open = permissions.unprotected(all).filter((window) => window.kind !== 'popup');
  const withFolders = open.find((one) => inFolders({ window: one, all }));
  if (withFolders) return { verb, window: withFolders.handle, anyOf: abilities, arguments: args };
  const window = open.find((one) => access.wouldAllow({ window: one, all }, ability));
  const revoked = open.find((one) => access.wasRevoked({ window: one, all }));
  const scopes = access.live().flatMap((grant) => (grant.can.includes(ability) ? grant.scopes : []));
  const app = scopes.find(({ process }) => !process)?.app;
  const subject = window ? { window: window.handle } : { app: app ?? revoked?.process.app ?? WHOLE_SYSTEM };
  return { verb, ...subject, anyOf: [ability], arguments: args };
}

/** The ability by which the step goes on. With files in granted folders, that is any that it holds there. */
async function abilityFor(step: Step, { ability, files }: Errand): Promise<Ability | undefined> {
  if (!ability || !files) return ability;
  const outside = files.paths.find((file) => !step.fileWithoutExec(file, files.use));
  if (outside === undefined) return step.reliedOn[0];
  if (!step.may(ability) && !step.session.options.askOnFirstTouch) throw fileRefusal(outside, files.use);
  await step.need(ability);
  return ability;
}

function named<T>(
  { label }: Errand,
  work: (signal: AbortSignal) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  return work(signal).catch((error: unknown) => {
    signal.throwIfAborted();
    if (error instanceof DeskhandError) throw error;
    const missing = errnoOf(error) === 'ENOENT';
    throw new DeskhandError(missing ? 'not_found' : 'input_failed', `${label}: ${messageOf(error)}`);
  });
}

export async function readOutside<T>(
  call: Call,
  errand: Errand,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return runStep(call, await specOf(call, errand), async (step) => {
    step.record.target = errand.label;
    await abilityFor(step, errand);
    step.endTurn();
    return named(errand, work, step.progress.signal);
  });
}

/** `undefined` in a dry run, which does nothing. */
export async function changeOutside<T>(
  call: Call,
  errand: Errand,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<{ result: T } | undefined> {
  return runStep(call, { ...(await specOf(call, errand)), acting: true }, async (step) => {
    step.record.target = errand.label;
    const ability = await abilityFor(step, errand);
    step.endTurn();
    try {
      const actor = new Actor(step, { action: errand.label });
      const perform = (signal: AbortSignal) => named(errand, work, signal);
      if (!ability && step.session.context.restrictions.dryRun) throw new DryRunReached();
      if (!ability) await call.beforeInput?.();
      const result = await (ability ? actor.change(ability, perform) : perform(step.progress.signal));
      step.record.effect = 'confirmed';
      return { result };
    } catch (error) {
      if (!(error instanceof DryRunReached)) throw error;
      step.record.effect = 'skipped';
      return undefined;
    }
  });
}

export function readClipboard(call: Call): Promise<string> {
  const errand = { verb: 'clipboard', label: 'Read the clipboard', ability: 'clipboard' } as const;
  return readOutside(call, errand, (signal) => call.session.desktop.native.clipboard.readText(signal));
}

/** False in a dry run. */
export async function writeClipboard(call: Call, text: string): Promise<boolean> {
  const errand = {
    verb: 'clipboard',
    label: 'Write the clipboard',
    ability: 'clipboard',
    arguments: { text },
  } as const;
  return !!(await changeOutside(call, errand, (signal) =>
    call.session.desktop.native.clipboard.writeText(text, signal),
  ));
}
