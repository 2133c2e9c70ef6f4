// What a field offers or adds while it is typed into.
import { DeskhandError, flatten, hasCode, withLabel, type Control } from '../../../contract/index.ts';
import { quote } from '../../../base/text.ts';
import { keysDown, keysUp, tap } from '../../../keys/chord.ts';
import type { Actor } from '../../input/actor.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { clickOn } from '../aim.ts';
import { untilQuiet } from '../read-back.ts';
import { allRows } from '../values/cell-address.ts';
import { fieldKind, textOf } from './entered-text.ts';
import { isSameValue } from './same-value.ts';
import { selectAll, typeKeys } from './typing.ts';

const CLOSES_MS = 500;
const OFFERS_MS = 400;
const MAX_POPUP_DEPTH = 4;
const MAX_LISTED = 8;
/** No entry begins with it. */
const END_MARK = '`';
/** GTK looks through its suggestions 100 ms after a key, and closes them if none is left. */
const REFILTERS_MS = 200;
const SUGGESTS_MS = 120;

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
 * Leaves a field with `text` as it was typed: no completion after it, and no popup. If the field offers just that text,
 * it is chosen, since the application may keep a record behind it. That gives true.
 */
export async function settleSuggestions(
  step: Step,
  actor: Actor,
  sender: Sender,
  field: Placed,
  text: string,
  { inCell = false } = {},
): Promise<boolean> {
  await untilQuiet(step);
  await step.refresh();
  const isDropDown = field.control.role === 'combo box';
  // A click on the suggestions of a cell's editor can end the edit, and lose it.
  const offered = text && (isDropDown || !inCell) ? await offeredEntry(step, text, isDropDown) : undefined;
  if (offered && 'control' in offered) {
    await clickOn(step, actor, sender, offered);
    return true;
  }
  await closeSuggestions(step, sender, field);
  await undoCompletion(step, actor, sender, field, text);
  if (offered) throw offered;
  return false;
}

export async function awaitSuggestions(step: Step, field: Placed): Promise<void> {
  await untilQuiet(step);
  await step.progress.pause(SUGGESTS_MS);
  // A busy application answers this only after it has shown them.
  await textOf(step, field);
}

async function closeSuggestions(step: Step, sender: Sender, field: Placed): Promise<void> {
  if (!hasOpenPopup(step)) return;
  // An Escape that came just after the popup had gone by itself would close the dialog.
  await sender.hold(REFILTERS_MS);
  await textOf(step, field);
  await untilQuiet(step);
  await step.refresh();
  await closeOwnPopup(step, sender);
  // The popup had the keyboard, so a field that listens for keys coming up has heard of none.
  await sender.send([...keysDown(['shift']), ...keysUp(['shift'])]);
}

/** Takes away what the field has added to `text`, and the letter case that it took from an older entry. */
export async function undoCompletion(
  step: Step,
  actor: Actor,
  sender: Sender,
  field: Placed,
  text: string,
): Promise<void> {
  const press = (key: string, ...modifiers: 'ctrl'[]) => sender.send(tap({ modifiers, key }));
  const isCompleted = (held = '') =>
    held.toLowerCase().startsWith(text.toLowerCase()) && !isSameValue(text, held, fieldKind(field.control));
  let now = await textOf(step, field);
  const [start, end] = now?.selection ?? [];
  if (start === [...text].length && end !== start) {
    await press('delete');
    await untilQuiet(step);
    now = await textOf(step, field);
  }
  if (!text || field.control.role === 'spinner' || !isCompleted(now?.text)) return;
  // A field completes only what is typed at its end, so the text goes in before a mark, which is then deleted.
  await selectAll(step, actor, sender, field);
  await typeKeys(step, actor, sender, field.holder, END_MARK);
  await press('home');
  await typeKeys(step, actor, sender, field.holder, text);
  await press('delete');
  await untilQuiet(step);
  await step.refresh();
  await closeSuggestions(step, sender, field);
}

/** The one entry with this text among those that have just been offered, however far down its list it is. */
async function offeredEntry(
  step: Step,
  text: string,
  isDropDown: boolean,
): Promise<Placed | DeskhandError | undefined> {
  const before = step.foundIn ? flatten(step.foundIn) : [];
  // To choose a file's name may open it.
  if (
    !isDropDown &&
    (!hasOpenPopup(step) || /^([a-z]:)?[\\/~]/i.test(text) || before.some(({ choosesFile }) => choosesFile))
  )
    return undefined;
  // The list may be that of an earlier key.
  if (!isDropDown) await step.progress.pause(REFILTERS_MS);
  await step.refresh();
  const known = new Set(before.filter(({ offscreen }) => !offscreen).map(({ id }) => id));
  const reader = new WindowReader(step);
  const named = <Entry extends { name: string }>(entries: Entry[]) =>
    isDropDown ? withLabel(entries, text) : entries.filter(({ name }) => name === text);
  const none = new DeskhandError('not_found', 'No such option shows.');

  async function inList(
    list: Placed,
  ): Promise<{ found: Placed | DeskhandError | undefined } | DeskhandError> {
    const { rows, columns, parts = rows } = await allRows(step, list);
    const [hit, ...others] = named(
      parts.flatMap((cells, row) => [...new Set(cells)].map((name) => ({ name, row, cells }))),
    );
    if (!hit) return none;
    // Equal entries are one to a person too, as in a list of what was typed before.
    if (others.some(({ cells }) => cells.join() !== hit.cells.join()))
      return {
        found: severalEntries(
          text,
          [hit, ...others].map(({ cells }) => cells.join(' | ')),
        ),
      };
    const column = Math.max(0, rows[hit.row]?.indexOf(hit.name) ?? 0);
    const control =
      (await reader.cellAt(list, { row: hit.row, column: columns?.[column] ?? column })) ??
      (await reader.findItem(list, hit.name));
    return { found: control && { control, holder: list.holder } };
  }
  const offered = await step
    .until(isDropDown ? OFFERS_MS : 0, async () => {
      const tree = await reader.tree();
      const isNew = ({ id, offscreen }: Control) => !offscreen && !known.has(id);
      const list = tree
        .nodes()
        .find((node) => node.grid && tree.holderOf(node).grabsInput && !node.offscreen);
      if (list) return inList({ control: list, holder: tree.holderOf(list) });
      const [control] = named(tree.nodes().filter((node) => node.role === 'list item' && isNew(node)));
      return control ? { found: { control, holder: tree.holderOf(control) } } : none;
    })
    .catch((error: unknown) => {
      // The list may go while it is read.
      if (!hasCode(error, 'stale_observation', 'unsupported_action')) throw error;
      return none;
    });
  return offered instanceof DeskhandError ? undefined : offered.found;
}

export function severalEntries(text: string, entries: string[]): DeskhandError {
  const listed = entries.slice(0, MAX_LISTED).map((entry) => `\n  - ${quote(entry)}`);
  return new DeskhandError(
    'ambiguous',
    `${entries.length} suggestions are ${quote(text)}:${listed.join('')}`,
    {
      hint: 'Type the text, and click the one that is meant.',
    },
  );
}
