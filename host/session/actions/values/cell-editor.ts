import { centre, DeskhandError, flatten, type Control, type Rect } from '../../../contract/index.ts';
import { controlLabel, quote } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import type { Sender } from '../../input/foreground.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { clickOn, isSheetCell, markIn } from '../aim.ts';
import { byRoute, type Job } from '../by-route.ts';
import { readBackValue, untilQuiet, type Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { enterText } from '../text/enter-text.ts';
import { textOf } from '../text/entered-text.ts';
import { exactDecimal, isSameValue } from '../text/same-value.ts';
import { settleSuggestions } from '../text/suggestions.ts';
import { requireOneLine, TypedText, type TextPart } from '../text/text-runs.ts';
import { keyTarget, typeKeys } from '../text/typing.ts';
import { chooseInPopup } from './drop-down.ts';

/** A spreadsheet rounds a number that has more. */
const CELL_DIGITS = 15;
const GLANCE_MS = 60;
const EDITOR_OPENS_MS = 1000;
const editors = new Set<Control['role']>(['edit', 'spinner', 'combo box']);

/** A cell whose text is changed in a field that opens over it. */
export function isEditedInPlace(control: Control): boolean {
  const { role, cell, can } = control;
  return (role === 'data item' || !!cell) && !isSheetCell(control) && !can.includes('text');
}

/** Opens a cell's editor, enters the text, and ends the edit with Enter. */
export async function editCell(job: Job<Placed>, given: string, replace: boolean): Promise<Acted> {
  const { step, actor, target } = job;
  requireOneLine(target.control, given);
  const { text } = new TypedText(given);
  let wanted = text;
  let isTicked = false;
  async function raw(sender: Sender): Promise<void> {
    const press = (key: string, ...modifiers: 'ctrl'[]) => sender.send(tap({ modifiers, key }));
    if (replace && text === 'true' && (isTicked = await tick(job, sender))) return;
    const shown = await shownIn(job);
    const control = await openEditor(job, sender, shown);
    const editor = control && { control, holder: target.holder };
    try {
      if (editor?.control.role === 'combo box' && !editor.control.can.includes('text')) {
        wanted = await chooseInPopup({ ...job, target: editor }, sender, text, false);
        await untilQuiet(step);
      } else {
        if (!replace) wanted = ((editor && (await textOf(step, editor))?.text) ?? shown) + text;
        await (replace ? press('a', 'ctrl') : press('end'));
        await (text ? typeKeys(step, actor, sender, target.holder, text) : press('backspace'));
        if (editor) await settleSuggestions(step, actor, sender, editor, wanted, { inCell: true });
      }
      // Without the editor, Enter would open the row.
      if (!editor || (await editorOf(job))) await press('enter');
    } catch (error) {
      step.progress.log("the edit was not finished: the cell's editor may still be open");
      throw error;
    }
  }
  return byRoute(job, 'set_value', {
    raw,
    movesFocus: true,
    verify: () => (isTicked ? verifyTick(job) : verifyCell(job, wanted)),
  });
}

/** A cell may tell of its check box only once that is ticked. Where it has none, the click only makes it current. */
async function tick({ step, actor, target }: Job<Placed>, sender: Sender): Promise<boolean> {
  await clickOn(step, actor, sender, target, { aimAt: markIn });
  await untilQuiet(step);
  return (await new WindowReader(step).read(target.holder, target.control.id)).checked === true;
}

function verifyTick({ step, target }: Job<Placed>): Promise<Verdict> {
  const read = () => new WindowReader(step).read(target.holder, target.control.id);
  return readBackValue(step, async () => ((await read()).checked ? undefined : 'false'));
}

async function editorOf({ step, target }: Job<Placed>): Promise<Control | undefined> {
  const { control, holder } = target;
  const focused = await keyTarget(step, holder);
  if (!focused?.bounds || !editors.has(focused.role)) return undefined;
  const { bounds } = await new WindowReader(step).read(holder, control.id).catch(() => control);
  const { y } = centre(focused.bounds);
  return bounds && y >= bounds.y - bounds.height / 2 && y <= bounds.y + 1.5 * bounds.height
    ? focused
    : undefined;
}

/**
 * Never by a double click or Enter, which open the row where the cell has no editor. Gives nothing for an editor that
 * tells nothing of itself, and is known only by having taken the place of the cell's text.
 */
async function openEditor(job: Job<Placed>, sender: Sender, shown: string): Promise<Control | undefined> {
  const { step, actor, target } = job;
  const at = (share: number) => (box: Rect) => ({ ...centre(box), x: Math.round(box.x + box.width * share) });
  const tries = [
    () => clickOn(step, actor, sender, target, { aimAt: at(0.8) }),
    () => sender.send(tap({ modifiers: [], key: 'f2' })),
    () => clickOn(step, actor, sender, target, { aimAt: at(0.4) }),
  ];
  const none = new DeskhandError('unsupported_action', `${controlLabel(target.control)} opened no editor.`, {
    hint: 'It may be read-only, or be changed in a dialog that a double click opens.',
  });
  const windows = step.family.length;
  const look = async () => (await editorOf(job)) ?? (shown && !(await shownIn(job)) ? undefined : none);
  let editor = await look();
  for (const open of tries) {
    if (editor !== none || step.family.length > windows) break;
    await open();
    editor = await step.until(open === tries.at(-1) ? EDITOR_OPENS_MS : GLANCE_MS, look);
  }
  return orThrow(editor);
}

/** Typing replaces a spreadsheet's cell. */
export async function setSheetCell(job: Job<Placed>, value: string): Promise<Acted> {
  const text: TextPart[] = value
    ? [
        { kind: 'value', text: value },
        { kind: 'literal', text: '\n' },
      ]
    : [];
  const request = { ...job.request, text, replace: true };
  return enterText({ ...job, request }, { isAimed: true, verify: () => verifyCell(job, value) });
}

async function verifyCell(job: Job<Placed>, value: string): Promise<Verdict> {
  const { step } = job;
  let shown = '';
  const verdict = await readBackValue(step, async () => {
    shown = await shownIn(job);
    // A cell takes "007" for the number 7, and the zeros are lost.
    const isSame = isSameValue(value, shown, /^\s*0\d/.test(value) ? 'text' : 'number');
    // An editor that stays open has not handed its text over.
    return isSame && (isSheetCell(job.target.control) || !(await editorOf(job))) ? undefined : shown;
  });
  const unread = 'What the cell holds could not be read back.';
  if (verdict.evidence === 'changes') return { evidence: 'not read back', note: unread };
  if (!verdict.mismatch || !mayShowOtherwise(value, shown)) return verdict;
  return {
    evidence: 'not read back',
    note: `${unread}${step.may('see') ? ` It shows ${quote(shown)}.` : ''}`,
  };
}

async function shownIn({ step, target }: Job<Placed>): Promise<string> {
  const reader = new WindowReader(step);
  const now = await reader.read(target.holder, target.control.id);
  if (now.valueCut) return (await textOf(step, target))?.text ?? '';
  if (now.value !== undefined || now.name) return now.value ?? now.name;
  const { root } = await reader.tree({ root: now.id }, target.holder);
  return flatten(root).find(({ name }) => name)?.name ?? '';
}

/** A cell shows a formula's result, and a number only to as many places as its format has. */
function mayShowOtherwise(value: string, shown: string): boolean {
  if (value.startsWith('=') || /^#+$/.test(shown)) return true;
  const digits = exactDecimal(value)?.replace(/^-|e.*/g, '').length ?? Infinity;
  if (digits > CELL_DIGITS || /^\s*0\d/.test(value)) return false;
  const rounded = Array.from({ length: CELL_DIGITS }, (_, places) => Number(value).toFixed(places));
  return rounded.some((one) => isSameValue(one, shown, 'number'));
}
