import { z } from 'zod';
import { DeskhandError, type InputSent } from '../../contract/index.ts';
import { linesWithin } from '../../session/shown/outline.ts';
import { quote } from '../../base/text.ts';
import { defineTool, type Reply, type Tool } from '../tool.ts';
import { window } from './arguments.ts';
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
        throw atStep(error, index, steps.length, [], 'no');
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
      const replies: Reply[] = [];
      let inputSent: InputSent = 'no';
      call.keepsLease = true;
      for (const [index, { tool, run }] of steps.entries()) {
        try {
          replies.push(withQuotedContent(await run(call)));
        } catch (error) {
          throw atStep(error, index, steps.length, replies, inputSent);
        }
        if (!tool.readOnly && !call.session.context.restrictions.dryRun) inputSent = 'yes';
      }
      // Several images would pass the size that clients accept.
      return {
        text: summary(replies, TEXT_BUDGET),
        images: replies.findLast((reply) => reply.images)?.images,
      };
    },
  });
}

/** Among other steps' lines, an application's own could pass for one of them. */
function withQuotedContent(reply: Reply): Reply {
  if (!reply.verbatim) return reply;
  const [heading, ...lines] = reply.text.split('\n');
  return { ...reply, text: [heading, ...lines.map((line) => `  ${quote(line, Infinity)}`)].join('\n') };
}

/** Each step's reply. When they do not all fit, the later ones keep their detail. */
function summary(replies: readonly Reply[], budget: number): string {
  const brief = (text: string) =>
    text
      .split('\n')
      .filter((line, index) => !index || line.startsWith('effect: '))
      .join('; ')
      .slice(0, Math.floor(budget / replies.length / 4) + 30);
  let spare = budget - replies.reduce((bytes, { text }) => bytes + Buffer.byteLength(brief(text)) + 6, 0);
  const texts = replies.toReversed().map(({ text }, fromEnd) => {
    const whole = text.replace(/\nroute: (\w+)\neffect: (\w+)/, '; route: $1; effect: $2');
    const fits = Buffer.byteLength(whole) <= spare;
    const shown = fits
      ? whole
      : fromEnd
        ? brief(text)
        : [...linesWithin(whole.split('\n'), spare), '(cut)'].join('\n');
    spare -= Buffer.byteLength(shown);
    return `${replies.length - fromEnd}. ${shown}`;
  });
  return texts.reverse().join('\n');
}

function atStep(
  thrown: unknown,
  index: number,
  count: number,
  done: readonly Reply[],
  inputSent: InputSent,
): DeskhandError {
  const error = DeskhandError.from(thrown);
  const before = done.length
    ? `\nThese steps were done, so do not repeat them:\n${summary(done, TEXT_BUDGET / 2)}`
    : '';
  return DeskhandError.revive({
    ...error.toJSON(),
    message: `Step ${index + 1} of ${count}: ${error.message}${before}`,
    inputSent: inputSent === 'yes' ? 'yes' : error.inputSent,
  });
}
