import { z } from 'zod';
import type { Check, Tree, WindowInfo } from '../../native/port/index.ts';
import { MAX_GRANT_MINUTES, MAX_GRANT_STEPS } from './access.ts';
import { command, returning } from './command.ts';
import { Answer } from './prompts.ts';
import type { Picture } from './state.ts';

const nothing = z.strictObject({});
const session = z.strictObject({ sessionId: z.string() });
const handle = z.int().positive();

export const liveCommands = {
  stop: command(z.strictObject({ cause: z.enum(['button', 'tray', 'command']) })),
  resume: command(nothing),
  answerPrompt: command(Answer),
  /** These three act on the session's client, with all its other sessions and runs. */
  pauseSession: command(session),
  takeOver: command(session),
  /** Ends a take-over, or else a pause. */
  continueSession: command(session),
  endHold: command(z.strictObject({ client: z.string().optional(), kind: z.enum(['pause', 'take_over']) })),
  liftDenial: command(z.strictObject({ id: z.string() })),
  extendGrant: command(
    z.strictObject({
      grantId: z.string(),
      minutes: z.number().positive().max(MAX_GRANT_MINUTES).optional(),
      steps: z.int().positive().max(MAX_GRANT_STEPS).optional(),
    }),
  ),
  revokeGrant: command(z.strictObject({ grantId: z.string() })),
  answerPolicyEdit: command(z.strictObject({ digest: z.string(), accept: z.boolean() })),
  /** Brings into force the edit that a guard's notice names. */
  acceptEdit: command(z.strictObject({ digest: z.string() })),
  /** A window as it is now. Handles are those of the session's desktop, or with none, of the first. */
  windowPicture: returning<Picture>()(
    z.strictObject({ window: handle, sessionId: z.string().optional(), maxWidth: z.int().min(16).max(4096) }),
  ),
  /** Every window but popups, topmost first. */
  listWindows: returning<(WindowInfo & { protection?: string })[]>()(nothing),
  windowTree: returning<Tree>()(
    z.strictObject({
      window: handle,
      view: z.enum(['control', 'content', 'raw']).optional(),
      hidden: z.boolean().optional(),
    }),
  ),
  markOverlay: command(z.strictObject({ window: handle })),
  startDemo: command(nothing),
  startSelfTest: command(nothing),
  diagnose: returning<Check[]>()(nothing),
};
