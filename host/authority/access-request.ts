import {
  abilities,
  DEFAULT_ACTIONS_PER_MINUTE,
  DeskhandError,
  isOnScreen,
  originsWithin,
  sameProcess,
  type Ability,
  type Answer,
  type PromptTarget,
  type WindowInfo,
} from '../contract/index.ts';
import type { Progress } from '../base/progress.ts';
import { word } from '../base/text.ts';
import type { Access } from './access.ts';
import { foldersWithin } from './folders.ts';
import type { Grant, Limits, Scope } from './grant.ts';

interface AccessRequest extends Limits {
  task: string;
  scopes: readonly Scope[];
  /** Facts from the host, shown in the prompt. A request that has any always goes to the operator. */
  details?: readonly string[];
  /** What a denial bars, where that is not the applications. */
  subjects?: readonly string[];
}

const DEFAULT_MINUTES = 15;
const DEFAULT_STEPS = 200;

/** Gives the grants that answer `request`: ones that the session has, a standing rule's, or the operator's. */
export async function requestAccess(
  access: Access,
  request: AccessRequest,
  windows: readonly WindowInfo[],
  progress: Progress,
): Promise<Grant[]> {
  const {
    denials,
    authority: { prompts },
  } = access;
  const { client } = access.requester;
  const { task, scopes, can, minutes, maxSteps, origins, folders, details = [] } = request;
  const key = JSON.stringify([task, scopes, can.toSorted(), minutes, maxSteps, origins, folders, details]);
  const usable = () => access.live().filter((grant) => grant.stepsLeft > 0);
  const answered = () => usable().find((grant) => grant.requestKey === key);

  const existing = answered();
  if (existing) return [existing];
  if (!details.length) {
    const unasked = withoutAsking(access, request, usable());
    if (unasked) return unasked;
  }

  const subjects = request.subjects ?? [...new Set(scopes.map(({ app }) => `app:${app}`))];
  denials.requireNone(client, subjects, can);
  const what = `Access to ${[...new Set(scopes.map(({ app }) => word(app)))].join(', ')} (${can.join(', ')})`;
  const offer = { ...request, minutes: minutes ?? DEFAULT_MINUTES, maxSteps: maxSteps ?? DEFAULT_STEPS };
  const id = prompts.raise(
    key,
    {
      kind: 'access',
      from: access.requester,
      targets: scopes.map((scope) => promptTarget(scope, windows)),
      task,
      can: abilities.filter((ability) => can.includes(ability)),
      origins,
      folders,
      minutes: offer.minutes,
      maxSteps: offer.maxSteps,
      details: [...details],
      forWorkflow: access.workflow && true,
    },
    (answer) => {
      if (answer.decision === 'deny') denials.add({ client, what, subjects, can, note: answer.note });
      else allow(access, offer, answer, key, access.workflow ? {} : request);
    },
  );
  await prompts.awaitAnswer(id, progress);
  const granted = answered();
  if (granted) return [granted];
  denials.requireNone(client, subjects, can);
  throw new DeskhandError('confirmation_cancelled', 'The request was withdrawn before it was answered.');
}

function withoutAsking(access: Access, request: AccessRequest, usable: Grant[]): Grant[] | undefined {
  const { scopes, can, origins, folders } = request;
  const wider = usable.find(
    (grant) =>
      grant.origin === 'prompt' &&
      scopes.every((scope) => grant.includes(scope)) &&
      foldersWithin(folders, grant.folders) &&
      can.every((ability) => grant.can.includes(ability) && originsWithin(origins, grant.originsOf(ability))),
  );
  if (wider) {
    wider.narrow(request);
    wider.scopes = [...scopes];
    // The request that it answered was wider, and must now go to the operator again.
    wider.requestKey = undefined;
    access.changed();
    return [wider];
  }
  // A request that names no origins takes the rule's.
  const byRule = (app: string, ability: Ability) =>
    access.ruleAbilities(app).includes(ability) &&
    originsWithin(origins ?? [], access.ruleOrigins(app, ability));
  if (
    !scopes.every(
      ({ app }) =>
        can.every((ability) => byRule(app, ability)) && foldersWithin(folders, access.ruleFolders(app)),
    )
  ) {
    return undefined;
  }
  const granted = scopes.map((scope) => access.grantByRule(scope, request.task, request));
  return granted.filter((grant) => access.live().includes(grant));
}

function allow(
  access: Access,
  offer: AccessRequest & Required<Omit<Limits, 'origins' | 'folders'>>,
  answer: Answer,
  requestKey: string,
  named: Pick<Limits, 'minutes' | 'maxSteps'>,
): void {
  const can = abilities.filter(
    (ability) => offer.can.includes(ability) && (answer.can?.includes(ability) ?? true),
  );
  if (!can.length)
    throw new DeskhandError('invalid_request', 'Allow at least one of the abilities asked for.');
  const record = answer.record ?? false;
  const always = answer.decision === 'always';
  const apps = [...new Set(offer.scopes.map(({ app }) => app))];
  // A rule has no limits, so with one the task has only those that the agent named or the operator lowered.
  const limitOf = (name: 'minutes' | 'maxSteps') => {
    const given = Math.min(offer[name], answer[name] ?? Infinity);
    return always && given === offer[name] ? named[name] : given;
  };
  const [minutes, maxSteps] = [limitOf('minutes'), limitOf('maxSteps')];
  if (always) {
    const { client } = access.requester;
    if ([client, ...apps].includes('*')) {
      throw new DeskhandError('invalid_request', 'A rule for the name "*" would fit everything.');
    }
    const exact = access.workflow && { workflow: access.workflow.hash, name: access.workflow.name };
    const limit = offer.origins && { origins: [...offer.origins] };
    const files = offer.folders && { folders: offer.folders };
    if (minutes ?? maxSteps) access.holdRuleGrants(apps);
    access.policy.add(
      apps.map((app) => ({ app, can, client, ...limit, ...files, ...exact, ...(record && { record }) })),
    );
  }
  access.add({
    task: offer.task,
    origin: 'prompt',
    scopes: offer.scopes,
    origins: offer.origins,
    folders: offer.folders,
    can,
    minutes,
    maxSteps,
    ruledApps: always ? apps : undefined,
    actionsPerMinute: DEFAULT_ACTIONS_PER_MINUTE,
    record,
    video: answer.video,
    requestKey,
  });
}

export function promptTarget({ app, process, window }: Scope, all: readonly WindowInfo[]): PromptTarget {
  const own = all.filter((other) => process && sameProcess(other.process, process) && other.kind !== 'popup');
  const shown =
    own.find((other) => other.handle === window) ??
    own.find((other) => !other.owner && isOnScreen(other)) ??
    own[0];
  return {
    app,
    process: process && { pid: process.pid, executable: process.executable },
    window: shown && { handle: shown.handle, title: shown.title },
    exact: window !== undefined,
  };
}
