import { z } from 'zod';

const Enveloped = z.object({
  params: z.object({ _meta: z.object({ 'io.modelcontextprotocol/protocolVersion': z.string() }) }),
});

/** Revisions are dates, and from this one on there is no handshake and no session. */
const FIRST_STATELESS_REVISION = '2026-07-28';

/** Whether a message is for the stateless adapter: it names its revision itself, or its HTTP header names such a one. */
export function isStateless(message: unknown, header = ''): boolean {
  return (
    Enveloped.safeParse(message).success || (/^\d{4}-/.test(header) && header >= FIRST_STATELESS_REVISION)
  );
}
