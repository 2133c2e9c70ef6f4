import { z } from 'zod';
import { command, returning } from './command.ts';
import type { ControlledWindow } from './state.ts';

export interface LessonStep {
  /** Its number in the recording. */
  n: number;
  /** `Click button "Save"` */
  text: string;
  /** A `fragile` step goes by text or place. A `missed` one could not be made out, and is in no workflow. */
  doubt?: 'fragile' | 'missed';
}

const Pointing = z.enum(['expect', 'read']);
/** What the person's next click says of a control: that it must show, or that it is to be read out. */
export type Pointing = z.infer<typeof Pointing>;

/** `abandoned`: the command that started it has gone, or every console has. */
export type LessonEnding = 'finished' | 'stopped' | 'abandoned' | 'host';

export interface LessonView {
  /** Its recording's. */
  id: string;
  name: string;
  apps: string[];
  /** Once it has `ended`, all of its recording is on the disk. */
  status: 'starting' | 'listening' | 'ending' | 'ended';
  ending?: LessonEnding;
  /** Those that stand. */
  steps: LessonStep[];
  /** The field that the person is in, which becomes a step when they leave it. */
  editing?: string;
  pointing?: Pointing;
  /** Those in which it listens. */
  windows: ControlledWindow[];
  notices: string[];
}

const LessonRequest = z.strictObject({
  apps: z.array(z.string().trim().min(1).max(300)).max(20),
  /** The task, after which its workflow is named. */
  name: z.string().trim().max(200).optional(),
  /** A page to open first, in the browser that workflows use. That browser is then one of the applications. */
  url: z
    .url({ protocol: /^https?$/, error: 'Give an address that begins with http:// or https://' })
    .optional(),
  /** The process id of the command that starts it, with which it ends. */
  endsWith: z.int().positive().optional(),
});
export type LessonRequest = z.infer<typeof LessonRequest>;

const nothing = z.strictObject({});

export const teachingCommands = {
  /** Answers once it listens. */
  startLesson: returning<{ id: string }>()(LessonRequest),
  dropLessonStep: command(nothing),
  /** Answers once the person has pointed, or that has been called off as `pickControl` can be. */
  pointInLesson: command(z.strictObject({ purpose: Pointing })),
  /** Answers once its recording is on the disk, from which `promoteRecording` makes the workflow. */
  finishLesson: command(nothing),
  /** Ends it if it runs, and deletes its recording. */
  discardLesson: command(nothing),
};
