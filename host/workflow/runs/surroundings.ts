import type { Grant } from '../../authority/grant.ts';
import type { WindowInfo } from '../../contract/index.ts';
import type { Session } from '../../session/pipeline/session.ts';
import type { Loaded } from '../format/load.ts';
import type { Surroundings } from '../targets/step-context.ts';
import { workflowHelper } from '../workflow-helper.ts';
import { execAppOf, offerInput } from './permission.ts';
import { ANY_APP, type Plan } from './plan.ts';
import type { RunLog } from './run-log.ts';

type Given = 'env' | 'cwd' | 'ownFolder' | 'templates' | 'locked' | 'log' | 'event' | 'beforeStep';

interface Setting {
  session: Session;
  loaded: Loaded;
  plan: Plan;
  secrets: RunLog;
  /** That of the run's own prompt. */
  grant?: Grant;
}

/** What the engine needs, for rows that run in this session. */
export function surroundingsOf(
  { session, loaded, plan, secrets, grant }: Setting,
  given: Pick<Surroundings, Given>,
): Omit<Surroundings, 'beforeInput' | 'claimFile'> {
  const mayAdopt = ({ process }: WindowInfo) =>
    !!grant && (plan.needs.has(process.app) || plan.needs.has(ANY_APP));
  return {
    ...given,
    execApp: execAppOf(session, plan),
    started: new Set(),
    mayAdopt,
    lacksInputIn: (app) => offerInput(session, loaded, plan, app),
    adopt: (window) => {
      const scope = { app: window.process.app, process: window.process };
      if (!grant || !mayAdopt(window) || grant.includes(scope)) return;
      grant.scopes.push(scope);
      session.access.changed();
    },
    event: (event) => given.event(secrets.hideIn(event)),
    addSecret: (value) => secrets.addSecret(value),
    hideSecrets: secrets.hide,
    formatTable: (format, table, signal) => workflowHelper.call('formatTable', { format, table }, signal),
    holdsSecret: (text) => secrets.hide(text) !== text,
  };
}
