import { stringify } from 'yaml';
import { requestAccess } from '../../authority/access-request.ts';
import type { Subject } from '../../authority/access.ts';
import { foldersWithin, joinedFolders } from '../../authority/folders.ts';
import type { Grant, Scope } from '../../authority/grant.ts';
import {
  abilities,
  describeFolders,
  DeskhandError,
  type ItemRecord,
  hasCode,
  MAX_GRANT_MINUTES,
  MAX_GRANT_STEPS,
  type Ability,
  type Folders,
  type StandingRule,
  type WindowInfo,
} from '../../contract/index.ts';
import { WHOLE_SYSTEM } from '../../session/actions/outside.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import { plural, quote, word } from '../../base/text.ts';
import type { Loaded } from '../format/load.ts';
import { ANY_APP, type Plan } from './plan.ts';

const MAX_DETAILS = 500;
/** A step is a look, an action and a wait in the pipeline, and may be tried again. */
const BUDGET_PER_STEP = 6;
/** Mounting, and looking for dialogs before and after. */
const STEPS_AROUND_A_PASS = 2;

/** A grant has at least one. */
const orSee = (can: Ability[]): Ability[] => (can.length ? can : ['see']);

/** With `exec`, it needs none. */
const foldersFor = (plan: Plan): Folders | undefined => (plan.exec ? undefined : plan.folders.toAsk);

export function rulesFor({ flow, hash }: Loaded, plan: Plan): StandingRule[] {
  const apps = plan.apps.length ? plan.apps : [WHOLE_SYSTEM];
  const folders = foldersFor(plan);
  const exact = { workflow: hash, name: flow.workflow.name };
  return apps.map((app) => ({ ...exact, app, can: orSee(plan.abilities(app)), ...(folders && { folders }) }));
}

/** As entries of `allow` in policy.yaml. */
export function formatRules(rules: StandingRule[]): string {
  return rules
    .map(({ can, ...rest }) => `${stringify([rest], { lineWidth: 0 })}  can: [${can.join(', ')}]\n`)
    .join('')
    .replace(/^(?=.)/gm, '  ')
    .trimEnd();
}

/** Offers the operator the rule that would have let a refused step use `input`, and says how to add it. */
export function offerInput({ access }: Session, { flow, hash }: Loaded, plan: Plan, app: string): string {
  const asked = [...plan.abilities(plan.needs.has(app) ? app : ANY_APP), 'input'];
  const can = abilities.filter((ability) => asked.includes(ability));
  const rule = { workflow: hash, name: flow.workflow.name, app, can };
  access.policy.offer(rule);
  return (
    `Give the step "route: semantic", or have the operator add "input": the console's Access page offers it, ` +
    `or this goes under "allow" in ${access.policy.view().file}:\n${formatRules([rule])}`
  );
}

/** The application whose grant covers the run's programs and files. */
export function execAppOf({ access }: Session, plan: Plan): string {
  const candidates = [...plan.apps.filter((app) => app !== ANY_APP), WHOLE_SYSTEM];
  return candidates.find((app) => access.wouldAllow({ app }, 'exec')) ?? candidates[0] ?? WHOLE_SYSTEM;
}

/** What the plan needs that the session's grants and the standing rules do not give, in plain words. */
export function lacking(
  session: Session,
  plan: Plan,
  all: readonly WindowInfo[],
  attended: boolean,
): string[] {
  const { access } = session;
  const missing = [...plan.needs].flatMap(([app, groups]) => {
    // With nobody to ask, the rules decide once the window is there.
    if (app === ANY_APP && !attended) return [];
    const subjects: Subject[] = [
      { app },
      ...all.filter(({ process }) => process.app === app).map((window) => ({ window, all })),
    ];
    const unmet = [...groups.values()].filter(
      (anyOf) => !anyOf.some((ability) => subjects.some((subject) => access.wouldAllow(subject, ability))),
    );
    return unmet.length
      ? [
          `${[...new Set(unmet.map(([first]) => first))].join(', ')} in ${app === ANY_APP ? 'an application that it does not name' : word(app)}`,
        ]
      : [];
  });
  if (access.wouldAllow({ app: execAppOf(session, plan) }, 'exec')) return missing;
  return [...missing, ...(plan.exec ? ['exec'] : lackingFolders(session, plan))];
}

/** Each file is judged again at its step, which is all that can be done for a path that only the run will know. */
function lackingFolders({ access }: Session, plan: Plan): string[] {
  const given = joinedFolders([...plan.apps, WHOLE_SYSTEM].map((app) => access.foldersOn({ app })));
  if ([...plan.folders.unforeseen].some((use) => !given?.write && !given?.[use])) return ['exec'];
  if (plan.folders.all.every(({ folder, use }) => foldersWithin({ [use]: [folder] }, given))) return [];
  return [`folders (it ${describeFolders(plan.folders.toAsk, (folder) => quote(folder, 400))})`];
}

/** Gets the run what it needs, by one prompt if the rules do not give it. Returns the grant of that prompt. */
export function obtain(
  call: Call,
  loaded: Loaded,
  plan: Plan,
  due: readonly Pick<ItemRecord, 'lines'>[],
  onWaiting: () => void,
): Promise<Grant | undefined> {
  const { session } = call;
  const { name } = loaded.flow.workflow;
  return runStep(call, { verb: 'run_workflow', arguments: { name, hash: loaded.hash } }, async (step) => {
    const { policy } = session.access;
    step.record.target = quote(name, 80);
    // A run of nothing but expressions needs no desktop.
    if (plan.apps.length) await step.refresh();
    for (const app of plan.apps) session.permissions.requireGrantable({ app });
    const missing = lacking(session, plan, step.all, !call.unattended);
    if (!missing.length) return undefined;
    if (call.unattended) {
      const problem = policy.describeProblem();
      throw new DeskhandError(
        'permission_denied',
        `The workflow needs ${missing.join('; ')}. No standing rule allows that, and no operator is there to ask.`,
        {
          hint: problem
            ? `The standing rules allow nothing while their file is broken: ${problem}`
            : `${session.options.permit ? 'Add' : 'Open the console and run it again, or have the operator add'} this under "allow" in ${policy.view().file}:\n${formatRules(rulesFor(loaded, plan))}`,
        },
      );
    }
    const named = plan.apps.filter((app) => app !== ANY_APP);
    const scopes = (named.length ? named : [WHOLE_SYSTEM]).map((app): Scope => {
      const open = session.permissions.unprotected(step.all).find((window) => window.process.app === app);
      return { app, process: open?.process };
    });
    const details = [...plan.details];
    const items = due.length;
    const sheetRows = due.reduce((sum, { lines }) => sum + (lines?.length ?? 1), 0);
    const request = {
      task: `Run the workflow ${quote(name, 80)}${items > 1 ? ` for ${items} rows` : ''}`,
      scopes,
      can: orSee(plan.abilities()),
      folders: foldersFor(plan),
      minutes: Math.min(MAX_GRANT_MINUTES, (plan.loops ? 60 : 15) + sheetRows),
      maxSteps: plan.loops
        ? MAX_GRANT_STEPS
        : Math.min(MAX_GRANT_STEPS, 100 + BUDGET_PER_STEP * (plan.steps + STEPS_AROUND_A_PASS) * items),
      details: [
        `${loaded.flow.file ? quote(loaded.flow.file, 400) : 'YAML text'}, ${plural(plan.steps, 'step')}, ${loaded.hash.slice(0, 19)}…`,
        ...named.map((app) => `Works windows of ${word(app)}, open now or later in the run`),
        ...details.slice(0, MAX_DETAILS),
        ...(details.length > MAX_DETAILS
          ? [`…and ${details.length - MAX_DETAILS} more programs or files that are not shown`]
          : []),
      ],
    };
    onWaiting();
    for (;;) {
      try {
        return (step.record.grant = (
          await requestAccess(session.access, request, step.all, step.progress)
        )[0]);
      } catch (error) {
        if (!hasCode(error, 'approval_pending')) throw error;
      }
    }
  });
}
