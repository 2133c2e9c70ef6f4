import { z } from 'zod';
import { Flag, Name, Text } from './fields.ts';

export const Anchor = z.strictObject({
  type: z.enum(['Root', 'Session', 'Stable', 'Ephemeral', 'Browser', 'Tab']),
  selector: Text.optional(),
  parent: Name.optional(),
  process: Name.optional(),
  pid: Text.optional(),
});
export type Anchor = z.output<typeof Anchor>;

export const isWindowAnchor = (anchor?: Pick<Anchor, 'type'>): boolean =>
  ['Root', 'Session', 'Browser'].includes(anchor?.type ?? '');

export const Param = z.strictObject({
  name: Name,
  description: Text.optional(),
  default: Text.optional().describe('With no default, the parameter is required.'),
  example: Text.optional().describe('A value that the console offers. No run uses it by itself.'),
  secret: Flag.default(false).describe('Its value is kept out of logs, records and recordings.'),
});
export type Param = z.output<typeof Param>;

/** The part of a workflow that its variables come from. */
export interface Declarations {
  params: Param[];
  outputs?: { name: string }[];
}
