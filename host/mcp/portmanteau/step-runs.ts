import { DeskhandError } from '../../contract/index.ts';
import type { ToolCall } from '../tool.ts';
import { failed, isRefusal, type Result } from './define.ts';

const RATE_POLL_MS = 250;

/** Runs work that may outlast its call. The same call again joins it. */
export async function outlasting(
  call: ToolCall,
  args: object,
  what: string,
  work: (call: ToolCall) => Promise<Result>,
): Promise<Result> {
  const key = JSON.stringify([call.tool, args]);
  const joined = await call.session.longCalls.join(call, key, (own) => work({ ...call, ...own }));
  return (
    joined?.result ?? {
      status: 'blocked',
      message: `The ${what} is still running.`,
      data: null,
      recovery_tip: 'Repeat the same call to go on waiting.',
    }
  );
}

/** Runs a step as a call of its own, which counts against the rate. Once under way, a series waits for room there. */
export async function asOwnCall(
  call: ToolCall,
  index: number,
  step: (call: ToolCall) => Promise<Result>,
): Promise<Result> {
  const { session, progress } = call;
  try {
    while (index && session.rate.count() >= (session.context.restrictions.actionsPerMinute ?? Infinity)) {
      progress.log('waiting for the rate limit');
      await progress.pause(RATE_POLL_MS);
    }
    progress.log(`step ${index + 1}`);
    return await step({ ...call, counted: new Set() });
  } catch (error) {
    return failed(DeskhandError.from(error));
  }
}

export const wasRefused = ({ data }: Result): boolean => isRefusal((data as { code?: string } | null)?.code);
