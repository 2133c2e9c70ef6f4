import { z } from 'zod';
import { DeskhandError, type InputSent } from '../../contract/index.ts';
import { defineTool, type Tool } from '../tool.ts';
import { window } from './arguments.ts';
import { batchSummary, type DoneStep } from './batch-summary.ts';
import { TEXT_BUDGET } from './replies.ts';

export const MAX_BATCH_STEPS = 100;

const input = z.strictObject({
  steps: z
    .array(z.looseObject({ tool: z.string() }))
    .min(1)
    .max(MAX_BATCH_STEPS),
  window: window.optional().describe('For steps that name none'),
});

/** `tools` are the ones that a step may name. */
export function batchTool(tools: readonly Tool[]): Tool {
  const prepareAll = ({ steps, window }: z.output<typeof input>) =>
    steps.map(({ tool: name, ...args }, index) => {
      try {
        const tool = tools.find((one) => one.name === name);
        if (!tool)
          throw new DeskhandError(
            'invalid_request',
            `tool must be one of ${tools.map((one) => one.name).join(', ')}.`,
          );
        const takesWindow = !!tool.inputSchema.properties?.window;
        return { tool, run: tool.prepare(takesWindow ? { window, ...args } : args) };
      } catch (error) {
        throw atStep(error, index, steps.length, '', 'no');
      }
    });

  return defineTool({
    name: 'batch',
    description:
      'Runs several steps in one call, in order, stopping at the first failure. Each step is {"tool": name, …its arguments}.',
    input,
    check: prepareAll,
    async run(call, args) {
      const steps = prepareAll(args);
      const done: DoneStep[] = [];
      let inputSent: InputSent = 'no';
      call.keepsLease = true;
      for (const [index, { tool, run }] of steps.entries()) {
        try {
          done.push({ tool: tool.name, reply: await run(call) });
        } catch (error) {
          const told = batchSummary(done, call.session.refs, TEXT_BUDGET / 2);
          throw atStep(error, index, steps.length, told, inputSent);
        }
        if (!tool.readOnly && !call.session.context.restrictions.dryRun) inputSent = 'yes';
      }
      // Several images would pass the size that clients accept.
      return {
        text: batchSummary(done, call.session.refs, TEXT_BUDGET),
        images: done.findLast(({ reply }) => reply.images)?.reply.images,
      };
    },
  });
}

function atStep(
  thrown: unknown,
  index: number,
  count: number,
  done: string,
  inputSent: InputSent,
): DeskhandError {
  const error = DeskhandError.from(thrown);
  const before = done && `\nThese steps were done, so do not repeat them:\n${done}`;
  return DeskhandError.revive({
    ...error.toJSON(),
    message: `Step ${index + 1} of ${count}: ${error.message}${before}`,
    inputSent: inputSent === 'yes' ? 'yes' : error.inputSent,
  });
}
