import { z } from 'zod';
import { DeskhandError, isOnScreen, MAX_GRANT_MINUTES } from '../../contract/index.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { askForAccess, release } from '../../session/queries/access.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { Call, StepSession } from '../../session/pipeline/session.ts';
import { firstTouchAbilities } from '../compat/uia-names.ts';
import { defineTool } from '../tool.ts';
import { failed, replyOf } from './define.ts';

/** What the session's count stood at when it was last reset. */
const countedFrom = new WeakMap<StepSession, number>();

/** When the last of the session's grants ends, in epoch seconds; 0 with none, and null under a rule with no end. */
function safeWindowUntil({ access }: StepSession): number | null {
  const remaining = Math.max(0, ...access.live().map((grant) => grant.remainingMs));
  return remaining === Infinity ? null : remaining && (Date.now() + remaining) / 1000;
}

function safetyStatus(session: StepSession) {
  const { killSwitch = false, dryRun = false, actionsPerMinute } = session.context.restrictions;
  return {
    status: 'success',
    snapshot: {
      actions_last_60s: session.rate.count(),
      max_actions_per_minute: actionsPerMinute,
      total_mutations_session: session.rate.total - (countedFrom.get(session) ?? 0),
      kill_switch: killSwitch,
      dry_run: dryRun,
    },
    env: {
      WINDOWS_COMPUTER_USE_MCP_KILL_SWITCH: killSwitch ? '1' : '',
      WINDOWS_COMPUTER_USE_MCP_DRY_RUN: dryRun ? '1' : '',
      WINDOWS_COMPUTER_USE_MCP_MAX_ACTIONS_PER_MINUTE: String(actionsPerMinute),
      WINDOWS_COMPUTER_USE_MCP_ENABLE_FACE: null,
      WINDOWS_COMPUTER_USE_MCP_ENABLE_KEYLOGGER: null,
    },
    face_tool_opt_in: false,
    keylogger_tool_opt_in: false,
    hitl: { safe_window_until: safeWindowUntil(session) },
  };
}

/** The tool names no application, so the operator is asked about the one last worked, or else the topmost. */
async function approve(call: Call, minutes: number): Promise<string> {
  if (!minutes) return `Released ${await release(call)} grants.`;
  const open = (await listWindows(call)).filter((window) => !window.protection && isOnScreen(window));
  const last = [...call.session.touched].at(-1);
  const app = (open.find(({ handle }) => handle === last) ?? open[0])?.process.app;
  if (!app) return 'No application is open to ask about. The operator is asked when you first use one.';
  await askForAccess(call, { task: '', apps: [app], can: firstTouchAbilities, minutes });
  return `The operator allows work in ${app}. Any other application is asked about when you first use it.`;
}

export const approveTool = defineTool({
  name: 'approve_automation',
  harmless: true,
  description:
    'Asks the operator to allow work in the current application for this long. 0 gives all access up.',
  input: z.strictObject({ duration_minutes: z.number().min(0).default(5) }),
  async run(call, { duration_minutes: minutes }) {
    try {
      const message = await approve(call, Math.min(minutes, MAX_GRANT_MINUTES));
      return replyOf({ status: 'success', message, safe_window_until: safeWindowUntil(call.session) });
    } catch (error) {
      return replyOf({
        ...failed(DeskhandError.from(error)),
        safe_window_until: safeWindowUntil(call.session),
      });
    }
  },
});

export const safetyTool = defineTool({
  name: 'automation_safety',
  description:
    'status gives the rate, kill switch and dry run. reset_counters zeroes the total; the rate limit stays.',
  readOnly: true,
  input: z.strictObject({ operation: z.string().trim().toLowerCase().default('status') }),
  run: (call, { operation }) =>
    runStep(call, { verb: 'safety' }, ({ session }) => {
      if (operation === 'status') return Promise.resolve(replyOf(safetyStatus(session)));
      if (operation !== 'reset_counters') {
        return Promise.resolve(
          replyOf({ status: 'error', error: 'operation must be status or reset_counters.' }),
        );
      }
      countedFrom.set(session, session.rate.total);
      const message =
        "The session's total is reset. The last minute's actions still count against the rate limit.";
      return Promise.resolve(
        replyOf({ status: 'success', message, snapshot: safetyStatus(session).snapshot }),
      );
    }),
});
