import { z } from 'zod';
import { intents, type Intent } from '../../authority/intents.ts';
import { DeskhandError } from '../../contract/index.ts';
import { parseSelector } from '../../selector/index.ts';
import type { Target } from '../../session/targets/targets.ts';

export const window = z.int().positive();
export const selector = z.string();

export const target = {
  ref: z.string().optional(),
  selector: selector.optional(),
  x: z.number().optional(),
  y: z.number().optional(),
  observation: z.string().optional(),
};

const shortIntents = 'delete, send, upload, install, sign_in, captcha, pay';

export const intent = z
  .string()
  .refine(
    (name): name is Intent => (intents as string[]).includes(name),
    `must be one of ${shortIntents}, or left out`,
  )
  .optional();

export const acting = { intent, image: z.boolean().optional() };
export const changes = z
  .boolean()
  .optional()
  .describe('false: read it back, but do not look for other changes');
export const route = z.enum(['auto', 'semantic', 'foreground', 'background']).optional();
export const rawRoute = z.enum(['auto', 'foreground', 'background']).optional();
export const button = z.enum(['left', 'right', 'middle']).optional();
export const modifiers = z.array(z.enum(['ctrl', 'alt', 'shift'])).optional();

type TargetArguments = z.output<z.ZodObject<typeof target>>;

export function optionalTarget({ ref, selector, x, y, observation }: TargetArguments): Target | undefined {
  const byPoint = x !== undefined || y !== undefined;
  if ([ref !== undefined, selector !== undefined, byPoint].filter(Boolean).length > 1) {
    throw new DeskhandError('invalid_request', 'Give only one target: ref, selector, or x and y.');
  }
  if (ref !== undefined) return { ref };
  if (selector !== undefined) {
    parseSelector(selector);
    return { selector };
  }
  if (!byPoint) return undefined;
  if (x === undefined || y === undefined || observation === undefined) {
    throw new DeskhandError(
      'invalid_request',
      'A point needs x, y and the observation whose image they are in.',
    );
  }
  return { pixel: { x, y }, observation };
}

export function requiredTarget(args: TargetArguments): Target {
  const found = optionalTarget(args);
  if (found) return found;
  throw new DeskhandError('invalid_request', 'Give a target: ref, selector, or x and y with observation.');
}

/** What every action takes from its arguments. */
export function common(args: {
  window: number;
  intent?: Intent;
  image?: boolean;
  changes?: boolean;
  route?: z.output<typeof route>;
}) {
  const { window, intent, image, route } = args;
  return { window, intent, image, route, thorough: true, unwatched: args.changes === false && !image };
}
