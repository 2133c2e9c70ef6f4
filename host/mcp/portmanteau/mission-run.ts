import { DeskhandError } from '../../contract/index.ts';
import type { Tool, ToolCall } from '../tool.ts';
import { epochSeconds, failed, isRefusal, resultOf, type Result } from './define.ts';
import { requestOf, toolOf, type MissionStep } from './mission-plan.ts';

const MAX_FAILURES_IN_A_ROW = 5;

export interface Mission {
  mission_id: string;
  status: 'planned' | 'running' | 'complete' | 'cancelled';
  goal: string;
  steps: MissionStep[];
  results: { success: boolean }[];
  started: number | null;
  ended: number | null;
}

function fieldOf(data: unknown, field: string): unknown {
  const stored = (data ?? {}) as Record<string, unknown>;
  return stored[field] ?? data;
}

/** Runs each step once: delivered input is never repeated unasked. A refusal ends the mission at once. */
export async function runMission(call: ToolCall, tools: readonly Tool[], mission: Mission): Promise<Result> {
  const { mission_id, steps, results } = Object.assign(mission, {
    status: 'running',
    results: [],
    started: epochSeconds(),
  }) as Mission;
  const store = new Map<string, unknown>();
  let refusal: Result | undefined;
  for (const [index, step] of steps.entries()) {
    const losing =
      results.length >= MAX_FAILURES_IN_A_ROW &&
      !results.slice(-MAX_FAILURES_IN_A_ROW).some(({ success }) => success);
    if (mission.status === 'cancelled' || refusal || losing || call.progress.signal.aborted) break;
    const { label = step.tool, store_as } = step;
    call.progress.log(`step ${index + 1} of ${steps.length}`);
    const result = await runOne(call, tools, step, store);
    const success = result.status === 'success';
    if (success && store_as) store.set(store_as, result.data);
    if (isRefusal(fieldOf(result.data, 'code'))) refusal = result;
    const record = {
      step: index + 1,
      label,
      tool: step.tool,
      success,
      strategy_used: 'direct',
      attempts: 1,
      message: result.message,
    };
    results.push({ ...record, ...(success && store_as && { stored: store_as }) });
  }
  mission.ended = epochSeconds();
  const total = steps.length;
  if (mission.status === 'cancelled') {
    return {
      status: 'blocked',
      message: 'The mission was cancelled.',
      data: { mission_id, completed: results.length, total },
      recovery_tip: null,
    };
  }
  mission.status = 'complete';
  const succeeded = results.filter(({ success }) => success).length;
  return {
    status: succeeded === total ? 'success' : 'blocked',
    message: [refusal?.message, `${succeeded} of ${total} steps succeeded.`].filter(Boolean).join(' '),
    data: { ...(refusal?.data as object), mission_id, total, succeeded, steps: results },
    recovery_tip: refusal?.recovery_tip ?? null,
  };
}

async function runOne(
  call: ToolCall,
  tools: readonly Tool[],
  step: MissionStep,
  store: Map<string, unknown>,
): Promise<Result> {
  try {
    const tool = toolOf(tools, step);
    const request = requestOf(step, tool, (key, field) => {
      if (store.has(key)) return fieldOf(store.get(key), field);
      throw new DeskhandError('not_found', `The step that stores "${key}" failed.`);
    });
    return await resultOf(call, tool, request);
  } catch (error) {
    return failed(DeskhandError.from(error));
  }
}
