import type { ControlId } from '../../contract/index.ts';
import type { Chord } from '../../keys/chord.ts';
import { isWorked } from '../hit.ts';
import { passwordFieldsIn } from '../seeing/sight.ts';
import { addressIn, enteredAddress, isAddressBar } from './addresses.ts';
import type { Pictures } from './by-picture.ts';
import { plainClick, type Act, type Deed } from './deed.ts';
import type { Edit, Ending } from './edit.ts';
import { newlyChosen } from './fields.ts';
import type { OpenMenu } from './open-menu.ts';

/** What the person is in the middle of, which is no step yet. */
export class Task {
  edit?: Edit;
  menu?: OpenMenu;
  /** When they last did something that may have moved the focus. */
  movedAt = 0;
  readonly #pictures: Pictures;
  readonly #write: (deeds: Promise<Deed[]>) => void;
  /** The field of the last edit. */
  #left?: ControlId;

  /** Reading a picture takes seconds, so steps are handed to `write` in their order, and before they are ready. */
  constructor(pictures: Pictures, write: (deeds: Promise<Deed[]>) => void) {
    this.#pictures = pictures;
    this.#write = write;
  }

  note(...deeds: Deed[]): void {
    this.#write(Promise.all(deeds.map((deed) => this.#pictures.aimed(deed))));
  }

  /** Ends the edit in hand. True if it was an address, for which the key or click that ended it is no step. */
  async leave(ending: Ending, goes = false): Promise<boolean> {
    const { edit } = this;
    if (!edit) return false;
    this.edit = undefined;
    const field = await edit.field(ending, this.#left);
    if (field) this.note(...(await edit.passedThrough(ending, [field.id, this.#left])));
    this.#left = field?.id;
    if (!field) {
      await this.#noteKeys(edit, ending);
      return false;
    }
    const deed = await edit.deed(field, ending);
    if (!isAddressBar(edit.before, deed?.control ?? field)) {
      if (deed) this.note(deed);
      return false;
    }
    if (goes && deed?.act.type === 'set_value') {
      const was = addressIn(edit.before);
      const after = await edit.watch.showing(ending.time, (sight) => addressIn(sight) !== was);
      const url = enteredAddress(deed.act.value.trim(), addressIn(after));
      const act = url ? ({ type: 'browser', action: 'navigate', url } as const) : undefined;
      if (act) this.note({ act, time: deed.time, before: edit.before, after: after ?? edit.before });
    }
    return true;
  }

  /** Keys that no field took: they chose a row or an option, or they went to something that has no tree. */
  async #noteKeys(edit: Edit, { time: end, commits }: Ending): Promise<void> {
    const { watch, before, typed, startedAt: time } = edit;
    if (!typed.pieces.length) return;
    const focus = edit.focusBy(end);
    const settled = await watch.after(end);
    const last = watch.sights.between(edit.lastAt, end).at(-1);
    const after = last ?? (commits ? watch.before(end) : settled);
    const [chosen] = [last, settled].flatMap((sight) =>
      sight ? newlyChosen(before, sight).slice(0, 1) : [],
    );
    if (chosen && chosen.role !== 'check box') {
      const seenIn = [before, last].find((sight) => sight?.tree.find(chosen.id)) ?? settled ?? before;
      return this.note({ act: plainClick(), time, before: seenIn, after, control: chosen });
    }
    const [secret] = passwordFieldsIn(before);
    if (secret && typed.hasText && !focus)
      return this.note({ act: { type: 'secret' }, time, before, after, control: secret });

    const texts = typed.pieces.filter((piece) => typeof piece === 'string');
    const isHarmless = !secret && !!focus && isWorked(focus);
    const actOf = (piece: string | Chord, kept: boolean): Act => {
      if (typeof piece !== 'string') return { type: 'press', chords: [piece] };
      return kept ? { type: 'type', text: piece } : { type: 'type', withheld: ['text'] };
    };
    const deeds = async () => {
      const kept = !texts.length || isHarmless || (await this.#pictures.show(texts, [last, settled]));
      // Even the keys between the parts of a password tell something of it.
      const pieces = kept ? typed.pieces : typed.pieces.slice(0, typed.pieces.indexOf(texts[0] ?? '') + 1);
      return pieces.map((piece) => ({ act: actOf(piece, kept), time, before, after, fragile: true }));
    };
    this.#write(deeds());
  }
}
