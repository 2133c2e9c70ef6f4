// What a run is asked to do, and what follows from that before it starts.
import type { Authority } from '../authority/authority.ts';
import { word } from '../base/text.ts';
import { DeskhandError, type RunSummary, type WindowHandle } from '../contract/index.ts';
import { tightest, type Restrictions } from '../session/pipeline/restrictions.ts';
import type { Session, SessionOptions } from '../session/pipeline/session.ts';
import type { Sessions } from '../session/registry/sessions.ts';
import type { Item } from './batch/rows.ts';
import type { FleetOrder } from './fleet-link.ts';
import type { Loaded } from './format/load.ts';
import { outlineOf } from './format/uses.ts';
import { countsOf } from './ledger/batch-state.ts';
import type { Wish } from './ledger/choose-batch.ts';
import { RUN_FORMAT_VERSION, type StoredRun } from './ledger/run-store.ts';
import { hasStages } from './ledger/trail.ts';
import { lacking } from './runs/permission.ts';
import type { Plan } from './runs/plan.ts';
import { withoutSecrets } from './runs/records.ts';

export interface RunRequest extends Partial<Wish> {
  loaded: Loaded;
  /** One item with an empty key is a single run. */
  items: Item[];
  /** An agent's session, or else the name that rules know this caller by. */
  from: Session | Pick<SessionOptions, 'client' | 'restrictions' | 'policy'>;
  /** Has the rows done there, and not on this host. */
  fleet?: FleetOrder;
  /** Where relative paths start. */
  cwd: string;
  /** The values of `{env.…}`; the host's own by default. */
  env?: NodeJS.ProcessEnv;
  rows?: RunSummary['rows'];
  /** The params, and values of a line, that the rows' columns fill. By default, all. */
  columnParams?: string[];
  /** The params that have one value for all rows. */
  given?: Record<string, string>;
  resultsFile?: string;
  secretsInRows?: boolean;
  /** The key of the one row to run. */
  only?: string;
  /** It pauses after this many rows. */
  pauseAfter?: number;
  /** When it goes on, also runs the items that need review, unless a `once` step would go out again. */
  reviewed?: boolean;
  maxFailures?: number;
  /** Never asks, even with a console open. */
  unattended?: boolean;
  stepByStep?: boolean;
  /** A dialog that it leaves open is reported, and is no failure. */
  mayEndInDialog?: boolean;
  /** Anchors that are locked to a window from the start. */
  locked?: Record<string, WindowHandle>;
}

export function restrictionsOf({ from }: RunRequest, ofHost: Restrictions): Restrictions {
  return 'access' in from ? from.context.restrictions : tightest(ofHost, from.restrictions ?? {});
}

/**
 * An agent's own session where that allows the run already. Else a session for the run alone: what the operator
 * allows a workflow must not become the agent's to use.
 */
export function sessionFor(
  { authority, sessions }: { authority: Authority; sessions: Sessions },
  { from, loaded }: RunRequest,
  plan: Plan,
  unattended: boolean,
): Session {
  const workflow = { name: loaded.flow.workflow.name, hash: loaded.hash };
  if (!('access' in from)) {
    const status = authority.holds.statusOf(from.client);
    if (status === 'taken_over' || (status === 'paused' && unattended)) {
      const [held, way] = status === 'paused' ? ['paused', 'Continue'] : ['taken over from', 'Hand back'];
      throw new DeskhandError('user_active', `The operator has ${held} the client ${word(from.client)}.`, {
        hint: `Choose ${way} on the console's Live page, and run it again.`,
      });
    }
    return sessions.open({ ...from, toolSet: 'workflow', workflow, operatorsOwn: true });
  }
  const { client, restrictions, confine, desktop } = from.options;
  const obstacle = from.obstacle();
  if (obstacle) throw obstacle;
  const revoked = plan.apps.find(
    (app) => from.access.wasRevoked({ app }) && !from.access.wouldAllow({ app }, 'see'),
  );
  if (revoked) throw from.access.refusal({ app: revoked }, ['see']);
  const hasOwnRule = authority.policy.allowsWorkflow(client, loaded.hash);
  const suffices = !hasOwnRule && !lacking(from, plan, from.desktop.known, !unattended).length;
  if (suffices) return from;
  return sessions.open({
    client,
    restrictions,
    confine,
    desktop,
    toolSet: 'workflow',
    workflow,
  });
}

/** The phases that a record can go on from. A single run has them only if it has lines or checkpoints. */
export function placesOf({ loaded, rows }: RunRequest): RunSummary['phases'] {
  const phases = loaded.flow.workflow.phases.map(outlineOf);
  return rows || hasStages(phases) ? phases : undefined;
}

export function storedRun(
  request: RunRequest,
  dryRun: boolean | undefined,
  id: string,
  earlier?: StoredRun,
): StoredRun {
  const { loaded, cwd, rows, secretsInRows, from, fleet, given = {} } = request;
  const { workflow, file } = loaded.flow;
  return {
    version: RUN_FORMAT_VERSION,
    id,
    name: workflow.name,
    file,
    hash: loaded.hash,
    cwd,
    rows,
    dryRun,
    secretsInRows,
    phases: placesOf(request),
    batch: earlier?.batch,
    given: rows && withoutSecrets(loaded.flow, { key: '', params: given }).params,
    resultsFile: dryRun ? undefined : request.resultsFile,
    client: 'access' in from ? from.options.client : from.client,
    fleet: fleet && { address: fleet.address, pool: fleet.pool },
    status: 'running',
    startedAt: earlier?.startedAt ?? Date.now(),
    activeMs: earlier?.activeMs,
    counts: countsOf([]),
    secretParams: workflow.params.filter(({ secret }) => secret).map(({ name }) => name),
  };
}
