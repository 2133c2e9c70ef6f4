import { z } from 'zod';
import type { Outcome } from '../../session/actions/run-action.ts';
import type { WindowMatch } from '../../session/queries/choose-window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { defineTool, type Reply, type Tool, type ToolCall } from '../tool.ts';
import { refuse } from '../compat/refusals.ts';

export const hwnd = z
  .string()
  .regex(/^(0x[\da-f]{1,12}|\d{1,15})$/i, 'must be a handle such as "0x2f04"')
  .transform(Number)
  .optional();

export const hex = (handle: number): string => `0x${handle.toString(16)}`;

export const windowFields = {
  hwnd,
  process: z.string().optional(),
  pid: z.int().optional(),
  title: z.string().optional(),
};

export function matchOf({
  hwnd: handle,
  process: app,
  pid,
  title,
}: z.output<z.ZodObject<typeof windowFields>>): WindowMatch {
  return { handle, app, pid, title };
}

export function json(value: unknown): Reply {
  return { text: JSON.stringify(value, undefined, 1) };
}

export function acted(
  { route, effect, notes }: Pick<Outcome, 'route' | 'effect' | 'notes'>,
  more: object = {},
): Reply {
  return json({ ok: true, route, effect, ...(notes.length > 0 && { note: notes.join(' ') }), ...more });
}

/** For work on no window, which gives nothing in a dry run. */
export function changed(done: unknown, more: object = {}): Reply {
  return acted({ effect: done ? 'confirmed' : 'skipped', notes: [] }, more);
}

/** An argument that this action must have been given. */
export async function given<Args, Key extends keyof Args & string>(
  call: Call,
  args: Args,
  key: Key,
): Promise<NonNullable<Args[Key]>> {
  return args[key] ?? refuse(call, `This action needs ${key}.`);
}

type Run<Shape extends z.ZodRawShape> = (
  call: ToolCall,
  args: z.output<z.ZodObject<Shape>>,
) => Promise<Reply>;

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  readOnly?: boolean;
  fields: Shape;
  actions: Record<string, Run<Shape>>;
  /** The action when none is named. */
  usual?: string;
}

/** A tool whose `action` picks the operation. */
export function actionTool<Shape extends z.ZodRawShape>({
  fields,
  actions,
  usual,
  ...rest
}: Definition<Shape>): Tool {
  const action = z.enum(Object.keys(actions));
  return defineTool({
    ...rest,
    input: z.strictObject({ action: usual ? action.default(usual) : action, ...fields }),
    run(call, parsed) {
      const args = parsed as z.output<z.ZodObject<Shape>> & { action: string };
      return (actions[args.action] as Run<Shape>)(call, args);
    },
  });
}
