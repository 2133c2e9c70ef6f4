import { z } from 'zod';
import type { ErrorCode, Failure, Rect } from '../../native/port/index.ts';

/** A failure for someone who has never seen the file. Each part is a whole sentence, or completes its name. */
export interface PlainFailure {
  problem: string;
  /** `Press the button “Save”` */
  tried?: string;
  /** `the button “Save” is enabled` */
  waitedFor?: string;
  instead?: string;
}

/** Every selector of `scope` that begins with `from` is to begin with `to`. With `ofAnchor`, it is that anchor's own. */
export const Mend = z.strictObject({
  scope: z.string(),
  ofAnchor: z.boolean().optional(),
  from: z.string(),
  to: z.string(),
});
export type Mend = z.infer<typeof Mend>;

/** What a selector that found nothing may have meant. No run uses one: a person chooses. */
export interface Offer {
  /** `the button “Send”` */
  label: string;
  /** On the screen. */
  bounds?: Rect;
  mend: Mend;
}

export interface RunFailure extends Failure {
  /** The workflow or subflow that `phase` is in. Absent for YAML text. */
  file?: string;
  phase?: string;
  /** From 1, in a phase with `for_each`. */
  line?: number;
  /** From 1, within its phase. */
  step?: number;
  intent?: string;
  expected?: string;
  found?: string;
  plain?: PlainFailure;
  /** Selectors of the controls most like the one that was not found. */
  nearest?: string[];
  /** The control that was not found, in words, and what may have taken its place, the likeliest first. */
  lost?: {
    label: string;
    offers: Offer[];
    /** No step works it. The workflow only goes by it to know that a step has worked. */
    isEvidence?: boolean;
  };
  /** The file that shows the window as it was, and the part of the screen that is in it. */
  frame?: string;
  frameRect?: Rect;
  /** The application's own words: a dialog, or a text that appeared. */
  said?: string;
  /** The fault lies with the row's values, and not with the desktop. */
  rejected?: boolean;
}

/** Somebody ended it, or did not let it go on. Nothing is wrong with the workflow. */
export type Halt = 'stopped' | 'denied' | 'not_allowed' | 'cancelled';

const halts: Partial<Record<ErrorCode, Halt>> = {
  user_interrupted: 'stopped',
  denied: 'denied',
  confirmation_denied: 'denied',
  confirmation_cancelled: 'cancelled',
  cancelled: 'cancelled',
  approval_required: 'not_allowed',
  hard_denied: 'not_allowed',
  permission_denied: 'not_allowed',
  policy_disabled: 'not_allowed',
};

export const haltOf = (failure?: Pick<Failure, 'code'>): Halt | undefined => failure && halts[failure.code];
