import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { checkOrRefuse } from '../compat/refusals.ts';
import type { Tool, ToolCall } from '../tool.ts';
import { epochSeconds, flatTool, resultOf, success, type Result } from './define.ts';
import { MacroFiles, MacroName, MacroStep, MAX_MACRO_STEPS } from './macro-files.ts';
import { recordings } from './macro-recording.ts';
import { reaimed } from './macro-windows.ts';
import { checked } from './mission-files.ts';
import { checkEach, toolOf } from './mission-plan.ts';
import { asOwnCall, outlasting, wasRefused } from './step-runs.ts';
import { operationIn } from './unused-arguments.ts';

const input = z.strictObject({
  operation: z.enum(['record', 'stop', 'list', 'replay', 'replay_with_verify']),
  name: MacroName.optional(),
  steps: z
    .array(z.looseObject({}))
    .max(MAX_MACRO_STEPS)
    .optional()
    .describe('To replay: each is {tool, params}'),
  record_video: z.boolean().default(false),
});
type Args = z.output<typeof input>;

/** `tools` are the ones that a step may name. */
export function macroTool(tools: readonly Tool[]): Tool {
  return flatTool({
    name: 'automation_macro',
    description:
      'Saves your own calls between record and stop, and replays them. A replay ends at the first step that fails.',
    input,
    onlyLooks: operationIn(['list']),
    inert: ['record_video'],
    async run(call, args) {
      const { operation, name = 'unnamed' } = args;
      const files = new MacroFiles(call.services.home);
      if (!operation.startsWith('replay')) {
        const spec = { verb: 'macro', arguments: { action: operation } };
        return runStep(call, spec, () => Promise.resolve(manage(call, args, files)));
      }
      const steps = await checkOrRefuse(call, () => {
        const given = args.steps ? checked(z.array(MacroStep), args.steps, 'steps') : files.read(name);
        if (!given.length) throw new DeskhandError('invalid_request', 'There are no steps to replay.');
        checkEach(given, (step) => toolOf(tools, step).prepare(step.params));
        return given;
      });
      return outlasting(call, args, 'macro', (own) => replay(own, tools, { ...args, name }, steps));
    },
  });
}

function manage({ session }: ToolCall, args: Args, files: MacroFiles): Result {
  if (args.operation === 'list') return success('Listed the macros.', { macros: files.list() });
  const recording = recordings.get(session);
  if (args.operation === 'record') {
    if (recording)
      throw new DeskhandError('invalid_request', `Already recording ${recording.name}. Call stop first.`);
    const { name = `macro_${randomBytes(4).toString('hex')}` } = args;
    recordings.set(session, { name, started: epochSeconds(), steps: [] });
    return success('Your calls are being recorded. Call stop to save them.', { macro_id: name });
  }
  if (!recording) throw new DeskhandError('invalid_request', 'Not recording. Call record first.');
  const { name, steps, started } = recording;
  const kept = steps.slice(0, MAX_MACRO_STEPS);
  const earlier = kept.length ? undefined : files.find(name);
  const path = earlier ?? files.write(name, kept);
  recordings.delete(session);
  const data = {
    macro_id: name,
    steps: kept.length,
    duration_s: Number((epochSeconds() - started).toFixed(1)),
    path,
  };
  if (steps.length > kept.length)
    return {
      ...success(`Only the first ${kept.length} steps were saved: a macro holds no more.`, data),
      status: 'error',
    };
  return success(
    earlier ? 'Nothing was recorded, so the earlier macro stays.' : `Saved ${kept.length} steps.`,
    data,
  );
}

async function replay(
  call: ToolCall,
  tools: readonly Tool[],
  args: Args,
  steps: MacroStep[],
): Promise<Result> {
  const results = [];
  let failure: Result | undefined;
  for (const [index, step] of steps.entries()) {
    const { label = step.tool, outcome } = step;
    const tool = toolOf(tools, step);
    const result = await asOwnCall(call, index, async (own) =>
      resultOf(own, tool, await reaimed(own, tool.name, step)),
    );
    const passed = result.status === 'success';
    const compared = args.operation === 'replay_with_verify' &&
      outcome && {
        recorded_match: passed === (outcome.status === 'success'),
        recorded_status: outcome.status,
      };
    results.push({
      step: index + 1,
      label,
      tool: step.tool,
      success: passed,
      message: result.message,
      ...compared,
    });
    // The steps after it count on what it did, unless it ended in the same way when it was recorded.
    const endedAlike = result.status === outcome?.status && !wasRefused(result);
    if (passed || endedAlike) continue;
    failure = result;
    break;
  }
  const succeeded = results.filter((one) => one.success).length;
  const refusal = failure && wasRefused(failure) && (failure.data as object);
  return {
    status: succeeded === steps.length ? 'success' : 'blocked',
    message: [failure?.message, `${succeeded} of ${steps.length} steps succeeded.`].filter(Boolean).join(' '),
    data: { ...refusal, macro_id: args.name, results, total: steps.length, succeeded },
    recovery_tip: failure?.recovery_tip ?? null,
  };
}
