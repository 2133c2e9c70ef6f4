import { z } from 'zod';
import { returning } from './command.ts';
import type { Download } from './recordings.ts';

/** One line of the audit log. Its field names are public. */
export const AuditEntry = z.object({
  v: z.literal(1),
  time: z.iso.datetime(),
  kind: z.enum(['call', 'decision']),
  event: z.string(),
  /** `ok`, or an error code. Decisions have none. */
  outcome: z.string().optional(),
  session: z.string().optional(),
  client: z.string().optional(),
  grant: z.string().optional(),
  app: z.string().optional(),
  window: z.number().optional(),
  detail: z.string().optional(),
  route: z.string().optional(),
  effect: z.string().optional(),
  input_sent: z.string().optional(),
  duration_ms: z.number().optional(),
  /** The arguments that were left out. */
  redacted: z.array(z.string()).optional(),
  /** Who decided, and by which console. */
  by: z.string().optional(),
  /** In place of `app`, where there are several. */
  apps: z.array(z.string()).optional(),
  /** Every grant that a call drew on, where there were several. */
  grants: z.array(z.string()).optional(),
  recording: z.string().optional(),
  /** The last hash of that recording. */
  hash: z.string().optional(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

const name = z.string().max(300).optional();

/** `text` finds parts of words. The names must fit whole. */
export const AuditFilter = z.strictObject({
  text: z.string().max(200).optional(),
  show: z.enum(['all', 'calls', 'failures', 'decisions']).optional(),
  client: name,
  app: name,
  grant: name,
  outcome: name,
  from: z.number().optional(),
  to: z.number().optional(),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

/** A place between two lines. */
const AuditPlace = z.strictObject({ file: z.string(), offset: z.int().min(0) });
export type AuditPlace = z.infer<typeof AuditPlace>;

export const MAX_AUDIT_PAGE = 5000;

export const AuditQuery = AuditFilter.extend({
  limit: z.int().min(1).max(MAX_AUDIT_PAGE),
  /** Only lines between these places. */
  before: AuditPlace.optional(),
  after: AuditPlace.optional(),
  /** Answer after about this long, with what has been found by then. */
  withinMs: z.number().min(0).optional(),
});
export type AuditQuery = z.infer<typeof AuditQuery>;

export interface AuditPage {
  /** The latest first. */
  entries: AuditEntry[];
  /** Where the search began: later lines are `after` it. */
  top?: AuditPlace;
  /** Set if there is more to search, `before` it. */
  next?: AuditPlace;
  /** The share of the log, within the filter's days, that is later than `next`. */
  searched: number;
  /** Why lines are missing. */
  problem?: string;
}

export type AuditNames = Record<'client' | 'app' | 'outcome', string[]>;

export const auditCommands = {
  readAudit: returning<AuditPage>()(AuditQuery),
  /** The names that the log holds, to filter by. */
  auditNames: returning<AuditNames>()(z.strictObject({})),
  /** The decisions about a grant, the oldest first, led by the changes of rules that made it possible. */
  explainGrant: returning<AuditEntry[]>()(z.strictObject({ grant: z.string().max(100) })),
  exportAudit: returning<Download>()(AuditFilter.extend({ format: z.enum(['jsonl', 'csv']) })),
};
