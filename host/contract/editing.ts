import { z } from 'zod';
import { roles } from '../../native/port/index.ts';
import { returning } from './command.ts';
import { Mend } from './failures.ts';
import type { PhaseOutline } from './records.ts';
import type { Finding, LibraryEntry } from './workflows.ts';

export const MAX_WORKFLOW_LENGTH = 1024 * 1024;

export interface WorkflowFile {
  file: string;
  /** Its id in the library, or else the file's name. */
  id: string;
  /** With "\n" line ends and no byte order mark. Saving puts back those of the file. */
  text: string;
  /** It is in the operator's own folder, so it can be renamed and deleted. */
  own: boolean;
  /** Why it cannot be saved, if it cannot. */
  readOnly?: string;
}

/** Both count from 0. */
export const StepPlace = z.strictObject({
  list: z.enum(['phases', 'verify']),
  phase: z.int().min(0),
  step: z.int().min(0),
});
export type StepPlace = z.infer<typeof StepPlace>;

export interface OutlinedStep {
  place: StepPlace;
  /** Its first and last line, from 1. */
  lines: [number, number];
  /** As the file has it. The next four are in plain words. */
  intent: string;
  title: string;
  does?: string;
  waitsFor?: string;
  onlyIf?: string;
  once: boolean;
  /** It aims at a place, and not at a control. */
  fragile: boolean;
  doubt?: string;
  /** Without the warning that its doubt gives. */
  findings: Finding[];
}

export interface OutlinedPhase extends PhaseOutline {
  line: number;
  /** It runs also after a failure, or it looks the record up afterwards. */
  role?: 'finally' | 'verify';
  /** Which subflow it runs, or where it may jump. */
  leadsTo?: string;
  steps: OutlinedStep[];
}

export interface Outline extends Pick<LibraryEntry, 'name' | 'description' | 'params' | 'lines'> {
  phases: OutlinedPhase[];
  anchors: string[];
  handlers: string[];
  /** The outputs and locals that its steps set. */
  keys: string[];
}

export interface DraftCheck {
  findings: Finding[];
  hash: string;
  /** Absent while the text does not have the shape of a workflow. */
  outline?: Outline;
}

/** A control that the operator has pointed at. `selector` finds it in `window`. */
export const PointedControl = z.strictObject({
  window: z.int().positive(),
  id: z.string(),
  role: z.enum(roles),
  name: z.string(),
  selector: z.string().max(10_000),
});
export type PointedControl = z.infer<typeof PointedControl>;

export const StepKind = z.enum(['press', 'set', 'tick', 'untick', 'read', 'wait']);
export type StepKind = z.infer<typeof StepKind>;

/** A change that leaves all the rest of the text as it is. */
export const Edit = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('mend'), mend: Mend }),
  /** `doubt` and `intent` are those that the operator saw there. */
  z.strictObject({ type: z.literal('dismissDoubt'), place: StepPlace, doubt: z.string() }),
  z.strictObject({ type: z.literal('removeStep'), place: StepPlace, intent: z.string() }),
  /** Gives the action or condition at that offset its scope and selector. */
  z.strictObject({ type: z.literal('aim'), offset: z.int().min(0), control: PointedControl }),
  /** After the step at that offset, or else at the end of its phase, or of the work. */
  z.strictObject({
    type: z.literal('addStep'),
    offset: z.int().min(0),
    control: PointedControl,
    kind: StepKind,
  }),
]);
export type Edit = z.infer<typeof Edit>;

/** Both the operator and someone else have changed these lines. */
export interface Conflict {
  places: { mine: string; theirs: string }[];
  /** The file as it is now. */
  onDisk: string;
  /** All other changes of both, with one side's lines at each of those places. */
  withMine: string;
  withTheirs: string;
}

export interface Saved {
  /** What the file held just before, and holds now. That has any changes that were made elsewhere. */
  before: string;
  text: string;
  /** The workflows whose standing rules matched before, and no longer do. */
  outdated: string[];
}

export interface DeletedWorkflow {
  key: string;
  id: string;
  deletedAt: number;
}

const file = z.string();
const text = z.string().max(MAX_WORKFLOW_LENGTH);
const name = z.string().max(200);
const values = z.record(z.string(), z.string());

export const editingCommands = {
  openWorkflow: returning<WorkflowFile>()(z.strictObject({ file })),
  /** Without `text`, the file as it is saved. */
  checkDraft: returning<DraftCheck>()(z.strictObject({ file, text: text.optional() })),
  /** The format's JSON Schema. */
  workflowSchema: returning<object>()(z.strictObject({})),
  /** The workflows whose standing rules would no longer match if this file changed. */
  rulesOnWorkflow: returning<string[]>()(z.strictObject({ file })),
  /** `base` is the text that the edit began from. After a conflict, nothing has been written. */
  saveWorkflow: returning<{ saved: Saved } | { conflict: Conflict }>()(
    z.strictObject({ file, text, base: text }),
  ),
  /** `line` is where the change is. Nothing is written. */
  editDraft: returning<{ text: string; line: number }>()(z.strictObject({ text, edit: Edit })),
  editWorkflow: returning<Saved>()(z.strictObject({ file, edit: Edit })),
  /** With `copyOf`, it has that file's text, or `text` in its place. */
  createWorkflow: returning<{ file: string }>()(
    z.strictObject({ name, copyOf: file.optional(), text: text.optional() }),
  ),
  renameWorkflow: returning<{ file: string }>()(z.strictObject({ file, name })),
  deleteWorkflow: returning<DeletedWorkflow>()(z.strictObject({ file })),
  /** The latest first. */
  listDeletedWorkflows: returning<DeletedWorkflow[]>()(z.strictObject({})),
  restoreWorkflow: returning<{ file: string }>()(z.strictObject({ key: z.string() })),
  /** Runs that one step of a draft, or all that come before it. It leaves the application as it then is. */
  tryDraft: returning<{ runId: string }>()(
    z.strictObject({
      file,
      text,
      place: StepPlace,
      extent: z.enum(['step', 'before']),
      params: values,
      line: values.default({}),
    }),
  ),
};
