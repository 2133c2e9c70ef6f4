import type { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import type { Session } from '../../session/pipeline/session.ts';
import { defineTool, type Reply, type Tool, type ToolCall, type ToolDescription } from '../tool.ts';
import { TOOL_PREFIX, WordedError, wordFailure } from './wording.ts';
import { sortArguments } from './given-arguments.ts';
import { recorded } from '../compat/refusals.ts';

export type Fields = Record<string, unknown> & { images?: Reply['images'] };

interface Definition<Input extends z.ZodObject> extends ToolDescription<Input> {
  run(call: ToolCall, args: z.output<Input>): Promise<Fields>;
}

const callCounts = new WeakMap<Session, number>();
const ignoredNotes = new WeakMap<ToolCall, string | undefined>();

export function desktopTool<Input extends z.ZodObject>({ name, run, ...rest }: Definition<Input>): Tool {
  const tool = defineTool({
    ...rest,
    // One that only reads may still be asked to bring its window forward first.
    harmless: rest.readOnly && 'activate' in rest.input.shape,
    name: TOOL_PREFIX + name,
    async run(call, args) {
      const { session } = call;
      const id = (callCounts.get(session) ?? 0) + 1;
      callCounts.set(session, id);
      const ignored = ignoredNotes.get(call);
      try {
        const { images, ...fields } = await run(call, args);
        const notices = [...(ignored ? [ignored] : []), ...session.takeNotices()];
        const result = { ok: true, ...fields, ...(notices.length > 0 && { warnings: notices }), id };
        return { text: JSON.stringify(result, undefined, 2), images };
      } catch (thrown) {
        let error = DeskhandError.from(thrown);
        if (error instanceof WordedError) {
          const reported = await recorded(call, error);
          if (reported.code !== error.code) error = reported;
        }
        return { text: [wordFailure(error, args), ignored].filter(Boolean).join(' '), isError: true };
      }
    },
  });
  return {
    ...tool,
    prepare(given) {
      const { args, note } = sortArguments(tool, given);
      const prepared = tool.prepare(args);
      return (call) => {
        ignoredNotes.set(call, note);
        return prepared(call);
      };
    },
  };
}

export function misuse(message: string): WordedError {
  return new WordedError('invalid_request', message);
}

/** What every acting tool's result has. */
export function acted(action: string, { effect, notes }: Pick<Outcome, 'effect' | 'notes'>): Fields {
  return {
    action,
    effect,
    ...(effect === 'skipped' && { dryRun: true }),
    ...(notes.length > 0 && { note: notes.join(' ') }),
  };
}
