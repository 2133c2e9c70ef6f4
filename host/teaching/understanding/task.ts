import type { ControlId, ControlNode } from '../../contract/index.ts';
import { addressIn, enteredAddress, isAddressBar } from './addresses.ts';
import type { Pictures } from './by-picture.ts';
import type { Deed } from './deed.ts';
import type { Edit, Ending } from './edit.ts';
import { editedField, passedThrough } from './edited-field.ts';
import { finalValueStep } from './final-value.ts';
import { looseKeys } from './loose-keys.ts';
import type { OpenMenu } from './open-menu.ts';

/** What the person is in the middle of, which is no step yet. */
export class Task {
  edit?: Edit;
  menu?: OpenMenu;
  /** When they last did something that may have moved the focus. */
  movedAt = 0;
  /** The control that they clicked last, which so has the focus. */
  clicked?: ControlId;
  /** The painted grid that their last Tab stayed in. */
  grid?: ControlNode;
  /** The dialog of a page that they answered last. */
  answered?: ControlId;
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

  /**
   * Ends the edit in hand, by Enter or a suggestion if it is `accepted`. True if its step includes that, as for an
   * address or a cell.
   */
  async leave(ending: Ending, accepted = false): Promise<boolean> {
    const { edit } = this;
    if (!edit) return false;
    this.edit = undefined;
    const field = await editedField(edit, ending.time, this.#left);
    if (field) this.note(...(await passedThrough(edit, ending.time, field, this.#left)));
    this.#left = field?.id;
    if (!field && edit.typed.pieces.length)
      this.#write((await looseKeys(edit, ending, this.#pictures)).deeds);
    const deed = field && (await finalValueStep(edit, field, ending));
    if (field && isAddressBar(edit.before, deed?.control ?? field)) {
      if (accepted && deed?.act.type === 'set_value' && deed.act.value)
        await this.#noteAddress(edit, deed.act.value, ending);
      return true;
    }
    if (deed) this.note(deed);
    return accepted && !!deed?.control?.cell;
  }

  async #noteAddress(
    { watch, before, startedAt: time }: Edit,
    entered: string,
    ending: Ending,
  ): Promise<void> {
    const after = await watch.showing(ending.time, (sight) => addressIn(sight) !== addressIn(before));
    const url = enteredAddress(entered.trim(), addressIn(after));
    if (url)
      this.note({ act: { type: 'browser', action: 'navigate', url }, time, before, after: after ?? before });
  }
}
