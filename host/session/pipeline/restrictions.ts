import { DeskhandError } from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';

/** Limits from environment variables. They can only take away. */
export interface Restrictions {
  killSwitch?: boolean;
  dryRun?: boolean;
  actionsPerMinute?: number;
}

const prefixes = ['DESKHAND_', 'WINDOWS_COMPUTER_USE_MCP_'];

/** Anything but a plain "no" turns a safeguard on: a misspelt "yes" must not leave it off. */
export function isSwitchedOn(value: string | undefined): boolean {
  return !['', '0', 'false', 'no', 'off'].includes(value?.trim().toLowerCase() ?? '');
}

export function restrictionsFrom(env: Record<string, string | undefined>): Restrictions {
  return tightest(
    ...prefixes.map((prefix) => ({
      killSwitch: isSwitchedOn(env[`${prefix}KILL_SWITCH`]),
      dryRun: isSwitchedOn(env[`${prefix}DRY_RUN`]),
      actionsPerMinute: rateFrom(env, `${prefix}MAX_ACTIONS_PER_MINUTE`),
    })),
  );
}

export function tightest(...all: Restrictions[]): Restrictions {
  const rates = all.flatMap((one) => one.actionsPerMinute ?? []);
  return {
    killSwitch: all.some((one) => one.killSwitch),
    dryRun: all.some((one) => one.dryRun),
    actionsPerMinute: rates.length ? Math.min(...rates) : undefined,
  };
}

function rateFrom(env: Record<string, string | undefined>, name: string): number | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new DeskhandError(
    'invalid_request',
    `${name} must be a whole number above 0, not ${quote(value, 40)}.`,
  );
}
