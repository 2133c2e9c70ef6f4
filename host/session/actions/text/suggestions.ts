// What a field offers or adds while it is typed into.
import { DeskhandError, flatten, withLabel } from '../../../contract/index.ts';
import { tap } from '../../../keys/chord.ts';
import type { Actor } from '../../input/actor.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { clickOn } from '../aim.ts';
import { untilQuiet } from '../read-back.ts';
import { textOf } from './entered-text.ts';

const CLOSES_MS = 500;
const OFFERS_MS = 400;
const MAX_POPUP_DEPTH = 4;
/** GTK looks through its suggestions 100 ms after a key, and closes them if none is left. */
const REFILTERS_MS = 200;

export function hasOpenPopup({ family }: Step): boolean {
  return family.some((member) => member.grabsInput);
}

/** Escape is pressed only while a popup is open, since it would otherwise close a dialog. */
export async function closeOwnPopup(step: Step, sender: Sender): Promise<void> {
  const open = () => step.family.filter((member) => member.grabsInput).length;
  for (let depth = 0, count = open(); count && depth < MAX_POPUP_DEPTH; depth++, count = open()) {
    await sender.send(tap({ modifiers: [], key: 'escape' }));
    await step.refresh();
    const stays = new DeskhandError('target_covered', 'A popup is still open.');
    if (await step.until(CLOSES_MS, () => Promise.resolve(open() < count ? undefined : stays))) return;
  }
}

/**
 * Leaves a field with `text` as it was typed: no completion after it, and no popup. A combo box that offers just that
 * text has it chosen, and then gives true.
 */
export async function settleSuggestions(
  step: Step,
  actor: Actor,
  sender: Sender,
  field: Placed,
  text: string,
): Promise<boolean> {
  await untilQuiet(step);
  await step.refresh();
  if (field.control.role === 'combo box' && text && (await chooseOffered(step, actor, sender, text)))
    return true;
  if (hasOpenPopup(step)) {
    // An Escape that came just after the popup had gone by itself would close the dialog.
    await sender.hold(REFILTERS_MS);
    await textOf(step, field);
    await untilQuiet(step);
    await step.refresh();
  }
  await closeOwnPopup(step, sender);
  const [start, end] = (await textOf(step, field))?.selection ?? [];
  if (start === [...text].length && end !== start) await sender.send(tap({ modifiers: [], key: 'delete' }));
  return false;
}

async function chooseOffered(step: Step, actor: Actor, sender: Sender, text: string): Promise<boolean> {
  const before = step.foundIn ? flatten(step.foundIn) : [];
  const known = new Set(before.filter(({ offscreen }) => !offscreen).map(({ id }) => id));
  const option = await step.until(OFFERS_MS, async () => {
    const tree = await new WindowReader(step).tree();
    const offered = tree
      .nodes()
      .filter(({ id, role, offscreen }) => role === 'list item' && !offscreen && !known.has(id));
    const [control] = withLabel(offered, text);
    return control
      ? { control, holder: tree.holderOf(control) }
      : new DeskhandError('not_found', 'No such option shows.');
  });
  if (option instanceof DeskhandError) return false;
  await clickOn(step, actor, sender, option);
  return true;
}
