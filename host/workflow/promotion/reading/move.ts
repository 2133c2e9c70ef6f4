import { z } from 'zod';
import { intents } from '../../../authority/intents.ts';
import { flatten, modifiers, type ControlNode, type RecordedStep } from '../../../contract/index.ts';
import { chordLabel } from '../../../keys/chord.ts';
import { ancestorsOf, parentsIn } from '../../../selector/index.ts';
import { index } from '../../../session/shown/changes.ts';

const Held = z.array(z.enum(modifiers));
const Place = z.union([z.string(), z.number()]);

/** The arguments of any recorded step. A recording may have been imported, so they are checked like any input. */
export const Asked = z
  .object({
    target: z.looseObject({ nth: z.number().optional() }),
    intent: z.enum(intents),
    route: z.string(),
    text: z.string(),
    /** The arguments that the recording does not keep. */
    withheld: z.array(z.string()),
    replace: z.boolean(),
    keystrokes: z.boolean(),
    value: z.union([z.string(), z.number(), z.boolean()]).transform(String),
    values: z.array(z.string()),
    row: Place,
    column: Place,
    chords: z.array(z.object({ modifiers: Held, key: z.string() })),
    button: z.enum(['left', 'middle', 'right']),
    count: z.number(),
    modifiers: Held,
    selectText: z.string(),
    /** What OCR read at the place. */
    seen: z.string(),
    points: z.array(z.object({ x: z.number(), y: z.number() })),
    dx: z.number(),
    dy: z.number(),
    path: z.array(z.string()),
    action: z.string(),
    args: z.array(z.string()),
    selector: z.string(),
    state: z.string(),
    to: z.union([z.string(), z.object({ url: z.string() })]),
    url: z.string(),
    tab: z.string(),
    script: z.string(),
    files: z.array(z.string()),
    n: z.number(),
  })
  .partial();
export type Asked = z.output<typeof Asked>;

/** Something that was done, with its window before it and once it had settled. */
export interface Move {
  step: RecordedStep;
  /** Several steps may have been one gesture, whose verb is then not that of any of them. */
  verb: string;
  asked: Asked;
  /** The top-level window. Its trees hold its dialogs. */
  window?: number;
  /** The dialog of that window which the step was bound to. */
  dialog?: number;
  before?: ControlNode;
  after?: ControlNode;
  control?: ControlNode;
  /** The top-level window was gone afterwards. */
  closed: boolean;
  /** The labels of the fields that were typed into, in their order, where no tree has them. */
  painted?: string[];
  /** Its text is the same in every run, as a sheet's headers are. */
  isFixed?: boolean;
  doubts: string[];
}

/** A step that acted and is not replayed. */
export interface LeftOut {
  step: RecordedStep;
  why: string;
}

export const inTree = (root?: ControlNode, node?: { id: string }): ControlNode | undefined =>
  root && node && index(root).get(node.id);

/** The control once the move was over. */
export const controlAfter = ({ after, control }: Move): ControlNode | undefined => inTree(after, control);

/** The tree in which the move's control is described. */
export const treeOf = ({ before, after, control }: Move): ControlNode | undefined =>
  [before, after].find((root) => inTree(root, control)) ?? before ?? after;

const parents = new WeakMap<ControlNode, Map<ControlNode, ControlNode>>();

/** The controls above one, its parent first. */
export function above(root: ControlNode | undefined, node?: { id: string }): ControlNode[] {
  const found = inTree(root, node);
  if (!root || !found) return [];
  const known = parents.get(root) ?? parentsIn(root);
  parents.set(root, known);
  return ancestorsOf(found, known);
}

/** Its dialogs and popups, at any depth. */
export const windowsIn = (root: ControlNode): ControlNode[] =>
  flatten(root).filter((node) => node !== root && (node.role === 'dialog' || node.window !== undefined));

export function dialogsOnlyIn(root?: ControlNode, other?: ControlNode): ControlNode[] {
  if (!root || !other) return [];
  return windowsIn(root).filter((node) => node.role === 'dialog' && !node.offscreen && !showsIn(other, node));
}

export const showsIn = (root: ControlNode | undefined, node: { id: string }): boolean =>
  inTree(root, node)?.offscreen === false;

export const keysOf = ({ verb, asked }: Move): string[] =>
  verb === 'press' ? (asked.chords ?? []).map(chordLabel) : [];

export const isByPixel = ({ asked: { target = {}, seen } }: Move): boolean =>
  'pixel' in target || 'screen' in target || seen !== undefined;

export const entersValue = ({ verb }: Move): boolean => verb === 'type' || verb === 'set_value';

export const overwrites = ({ verb, asked }: Move): boolean =>
  verb === 'set_value' || (verb === 'type' && !!asked.replace);

/** It only looks, or only brings something into view. */
export const isPassive = ({ verb }: Move): boolean => ['wait_for', 'scroll', 'hover', 'focus'].includes(verb);
