import { isSwitchedOn, restrictionsFrom } from '../../session/pipeline/restrictions.ts';
import type { Session, SessionOptions } from '../../session/pipeline/session.ts';
import { firstTouchAbilities } from '../compat/uia-names.ts';

const DEFAULT_ACTIONS_PER_MINUTE = 20;

export function sessionOptions(env: Record<string, string>): Partial<SessionOptions> {
  const actionsPerMinute = restrictionsFrom(env).actionsPerMinute ?? DEFAULT_ACTIONS_PER_MINUTE;
  return {
    askOnFirstTouch: firstTouchAbilities,
    restrictions: { actionsPerMinute, dryRun: isSwitchedOn(env.DRY_RUN) },
  };
}

export function defaultDispatch({ options }: Session): 'foreground' | 'background' {
  return options.env?.WINDOWS_COMPUTER_USE_MCP_DISPATCH?.trim().toLowerCase() === 'background'
    ? 'background'
    : 'foreground';
}
