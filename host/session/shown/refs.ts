import {
  DeskhandError,
  sameRect,
  type Control,
  type ControlId,
  type ProcessIdentity,
  type Rect,
  type Role,
  type WindowHandle,
  type WindowInfo,
} from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';
import { moved } from '../../vision/grey.ts';
import type { PictureMatch } from './picture-match.ts';
import type { Row } from './rows.ts';
import { treeOf } from './window-tree.ts';

/** A control as the agent knows it. */
export interface KnownControl {
  id: ControlId;
  role: Role;
  name: string;
  /** The top-level window, dialog or popup that it is in. */
  holder: WindowHandle;
  process: ProcessIdentity;
  /** The record that it stood for. */
  row?: Row;
}

/** Something that the agent was shown in a picture. */
export interface KnownPictureMatch
  extends Pick<PictureMatch, 'text' | 'match'>, Pick<KnownControl, 'holder' | 'process'> {
  /** Within its window. */
  place: Rect;
}

const MAX_REFS = 50_000;
const MAX_SIGHTINGS = 2000;

/** For these the name is what they show, not what they are. */
const namedByContent = new Set<Role>(['window', 'dialog', 'document', 'text', 'status bar', 'combo box']);

export function isSameControl(known: Pick<Control, 'role' | 'name'>, now: Control): boolean {
  return known.role === now.role && (known.name === now.name || namedByContent.has(now.role));
}

/** One session's short names for controls. A control that becomes something else gets a new one. */
export class Refs {
  readonly #controls = new Map<string, KnownControl>();
  readonly #refs = new Map<string, string>();
  readonly #pictureMatches = new Map<string, KnownPictureMatch>();
  #count = 0;

  refOf(control: Control, holder: WindowInfo): string {
    const { id, role, name } = control;
    const current: KnownControl = { id, role, name, holder: holder.handle, process: holder.process };
    const key = keyOf(current);
    const old = this.#refs.get(key);
    const known = old === undefined ? undefined : this.#controls.get(old);
    const tree = treeOf(control);
    const isSame =
      !!known && isSameControl(known, control) && !(known.row && tree?.showsAnother(id, known.row));
    const ref = old && isSame ? old : `e${++this.#count}`;
    current.row = tree?.rowOf(id) ?? (isSame ? known.row : undefined);
    // Re-inserted, so that the least recently shown is the first to go.
    this.#controls.delete(ref);
    this.#controls.set(ref, current);
    this.#refs.set(key, ref);
    if (this.#controls.size > MAX_REFS) this.#dropOldest();
    return ref;
  }

  /** The same text at the same place keeps its ref. */
  refOfPictureMatch({ box, holder: { handle, process, bounds }, text, match }: PictureMatch): string {
    const place = moved(box, -bounds.x, -bounds.y);
    const isSame = (old: KnownPictureMatch) =>
      text !== undefined && old.text === text && old.holder === handle && sameRect(old.place, place);
    const ref = [...this.#pictureMatches].find(([, old]) => isSame(old))?.[0] ?? `e${++this.#count}`;
    this.#pictureMatches.delete(ref);
    this.#pictureMatches.set(ref, { holder: handle, process, place, text, match });
    const [oldest] = this.#pictureMatches.keys();
    if (oldest && this.#pictureMatches.size > MAX_SIGHTINGS) this.#pictureMatches.delete(oldest);
    return ref;
  }

  pictureMatchOf(ref: string): KnownPictureMatch | undefined {
    return this.#pictureMatches.get(ref);
  }

  lookUp(ref: string): KnownControl {
    const known = this.#controls.get(ref);
    if (known) return known;
    throw new DeskhandError('stale_observation', `This session has no ref ${quote(ref, 40)}.`, {
      hint: 'Take a snapshot, and use a ref from it, such as e7.',
    });
  }

  #dropOldest(): void {
    const [oldest] = this.#controls;
    if (!oldest) return;
    const [ref, known] = oldest;
    this.#controls.delete(ref);
    if (this.#refs.get(keyOf(known)) === ref) this.#refs.delete(keyOf(known));
  }
}

function keyOf({ process, id }: KnownControl): string {
  return `${process.pid}/${process.started}/${id}`;
}
