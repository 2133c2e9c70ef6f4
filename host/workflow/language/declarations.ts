import { z } from 'zod';
import { Flag, Name, Text } from './fields.ts';

export const Anchor = z.strictObject({
  type: z.enum(['Root', 'Session', 'Stable', 'Ephemeral', 'Browser', 'Tab']),
  selector: Text.optional(),
  parent: Name.optional(),
  process: Name.optional(),
  pid: Text.optional(),
  or_new: Flag.optional().describe('For a Tab: if none fits, it opens a blank one, which stays open.'),
});
export type Anchor = z.output<typeof Anchor>;

/** It stays mounted for the whole run, and subflows share it. */
export const isLastingAnchor = (anchor?: Pick<Anchor, 'type'>): boolean =>
  ['Root', 'Session', 'Browser'].includes(anchor?.type ?? '');

/** A Stable or Ephemeral anchor with no parent is found among the top-level windows. */
export const isWindowAnchor = (anchor?: Pick<Anchor, 'type' | 'parent'>): boolean =>
  isLastingAnchor(anchor) || (!!anchor && anchor.type !== 'Tab' && anchor.parent === undefined);

export const Param = z.strictObject({
  name: Name,
  description: Text.optional(),
  default: Text.optional().describe('With no default, the parameter is required.'),
  example: Text.optional().describe('A value that the console offers. No run uses it by itself.'),
  secret: Flag.default(false).describe('Its value is kept out of logs, records and recordings.'),
  tick: Flag.optional().describe(
    'It is for a check box. An empty value or cell means unticked, whatever the default.',
  ),
});
export type Param = z.output<typeof Param>;

export const UNTICKED = 'false';

/** A tick as people put it in a sheet. Any other word is left for the check box to judge. */
export function asTick(value: string): string {
  return /^[xy✓✔]$/i.test(value.trim()) ? 'true' : /^n?$/i.test(value.trim()) ? UNTICKED : value;
}

/** As it may be shown. */
export const withoutSecret = (param: Param): Param => ({
  ...param,
  default: param.secret && param.default ? '' : param.default,
  example: param.secret ? undefined : param.example,
});

/** Of params with one name, the last gives the default. It is required or secret if any of them is. */
export function mergeParams(params: Param[]): Param[] {
  const merged = new Map<string, Param>();
  for (const param of params) {
    const earlier = merged.get(param.name);
    // It moves to the last one's place, where the params that its default names have their values.
    merged.delete(param.name);
    merged.set(
      param.name,
      earlier
        ? {
            ...earlier,
            ...param,
            secret: earlier.secret || param.secret,
            default: earlier.default === undefined ? undefined : param.default,
          }
        : param,
    );
  }
  return [...merged.values()];
}

/** What `for_each` names to go through a record's lines. Anything else is the key of a table. */
export const LINES = 'lines';

/** The part of a workflow that its variables come from. */
export interface Declarations {
  params: Param[];
  lines?: Param[];
  outputs?: { name: string }[];
}
