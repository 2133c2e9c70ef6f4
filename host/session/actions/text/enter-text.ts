import { DeskhandError, type Control, type Route } from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';
import type { Sender } from '../../input/foreground.ts';
import { chooseRoute, mayUseTextInterface, type RouteRequest } from '../../input/routes.ts';
import { requireNoPassword, WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { byRoute, type Job } from '../by-route.ts';
import { untilQuiet, type Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { NOT_READ_BACK, textOf, verifyEntry } from './entered-text.ts';
import { leaveAndReturn, noteOpenEdit } from './leaving.ts';
import { editorOver, gridAround } from './painted-grid.ts';
import { awaitSuggestions, settleSuggestions, undoCompletion } from './suggestions.ts';
import { TypedText, type TextPart } from './text-runs.ts';
import { focusTarget, tryField } from './typing.ts';
import { isInGrid, requireTextControl, Typist, type TypingOptions } from './typist.ts';

export interface EntryRequest extends RouteRequest, TypingOptions {
  /** A plain string is one literal part. */
  text: string | readonly TextPart[];
  /** The target gets the keyboard focus also where the text needs none. */
  focusFirst?: boolean;
  /** A whole edit ends without leaving the field, since a key is pressed there next. */
  staysInField?: boolean;
}

type Entering = Job & { request: EntryRequest };
type Verify = () => Promise<Verdict>;

export interface Manner {
  /** The caller named the target, which may not have the focus. */
  isAimed: boolean;
  /** The field is left afterwards, so that the application takes the text, and is then read back. */
  isWholeEdit?: boolean;
  /** In place of typing the text as it is, once the field has the focus. */
  keys?(sender: Sender): Promise<void>;
  /** In place of reading the text back. */
  verify?: Verify;
}

export async function enterText(job: Entering, manner: Manner): Promise<Acted> {
  const { step, actor, target, request } = job;
  const { control, holder, point } = target;
  const { replace = false, paste = false, keystrokes } = request;
  const { isAimed, isWholeEdit } = manner;
  const typed = new TypedText(request.text, keystrokes);
  requireNoPassword(control);
  if (control?.readOnly && control.role === 'edit' && !point && !keystrokes)
    throw new DeskhandError('target_unavailable', `${controlLabel(control)} is read-only.`);
  if (control && replace && !isAimed && !keystrokes) requireTextControl(control);

  const action = isWholeEdit ? 'set_value' : 'type';
  const byInterface = mayUseTextInterface(step, target, { route: request.route, paste, isAimed });
  const kept = {
    tab: !byInterface && !paste,
    lastLineBreak: step.may('input') && request.route !== 'semantic',
  };
  // What the target is known not to take is refused before anything is sent.
  if (isInGrid(control) || (!control && point))
    typed.requireAllKeys(0, control ? controlLabel(control) : 'a window that shows no controls');
  const first = control && isField(control) ? typed.runAt(0, control, kept) : undefined;
  if (paste) await step.need('clipboard');

  let verify: Verify = () => Promise.resolve(NOT_READ_BACK);
  async function semantic(): Promise<Route | undefined> {
    if (!control) return undefined;
    const placed = { control, holder };
    const isReady =
      !request.focusFirst ||
      control.focused ||
      (await actor.tryPerform(placed, { type: 'focus', keepCaret: true }));
    if (!isReady && step.may('input')) return undefined;
    const entered = await enterSemantically(job, placed, typed.text, isWholeEdit && !request.staysInField);
    verify = manner.verify ?? entered.verify;
    if (entered.route && chooseRoute(step, control, action, request) === 'faithful')
      noteOpenEdit(step, isWholeEdit ? { holder } : placed);
    return entered.route;
  }
  async function raw(sender: Sender): Promise<void> {
    if (isAimed) await focusTarget(step, actor, sender, target);
    const typist = new Typist(step, actor, sender, holder, { ...request, byInterface });
    try {
      if (manner.keys) await manner.keys(sender);
      else verify = await typist.enter(typed, kept, control);
      verify = manner.verify ?? verify;
      noteOpenEdit(step, { control: typist.lastField ?? control, holder });
      if (isWholeEdit) verify = await finishEdit(job, sender, typed.text, verify);
    } catch (error) {
      if (isWholeEdit && step.inputSent !== 'no')
        step.progress.log(
          'the edit was not finished: the field may hold a part of the value, and was not left',
        );
      throw error;
    }
  }
  const hasInterface = byInterface && !!first && !first.key;
  return byRoute(job, action, {
    semantic: hasInterface ? semantic : undefined,
    raw,
    movesFocus: true,
    verify: () => verify(),
  });
}

/** Anything else may pass the focus on to a part of itself. */
function isField({ role, can, cell }: Control): boolean {
  return can.includes('text') || (!cell && (role === 'edit' || role === 'spinner'));
}

async function enterSemantically(
  { step, actor, request: { replace } }: Entering,
  placed: Placed,
  text: string,
  endsEdit?: boolean,
): Promise<{ route?: Route; verify: Verify }> {
  const { control } = placed;
  const setText = (trial = '') => actor.tryPerform(placed, { type: 'setText', text: trial });
  await tryField(step, placed, text, setText, setText);
  const isEmpty = control.value === '' && !control.maybePassword;
  const before = replace || isEmpty ? { text: '' } : await textOf(step, placed);
  const route = await actor.tryPerform(
    placed,
    replace ? { type: 'setText', text, endsEdit } : { type: 'insertText', text },
  );
  return {
    route,
    verify: async () => (before ? verifyEntry(step, { placed, before, text }) : NOT_READ_BACK),
  };
}

/** Ends an edit as a person would. The field is read back while it is left, which is when it shows what was taken. */
async function finishEdit(
  { step, actor, target, request }: Entering,
  sender: Sender,
  text: string,
  verify: Verify,
) {
  const { holder } = target;
  const control = await new WindowReader(step).focused(holder);
  const isEditor = target.control && gridAround(step, target.control);
  const editor = isEditor ? target.control : control && (await editorOver(step, { control, holder }));
  if (editor) {
    // A painted grid takes the text as its cursor moves on, which is for the next key to do.
    await untilQuiet(step);
    await undoCompletion(step, actor, sender, { control: editor, holder }, text);
    return verify;
  }
  if (!control || control.cell || control.paragraph || !isField(control)) return verify;
  if (control.dropsTextWhenLeft) return verify;
  const field = { control, holder };
  // An agent is shown what comes late, but a workflow has no second look.
  if (request.onlyFaithful && control.suggestsLate && text) await awaitSuggestions(step, field);
  const wasChosen = !control.multiline && (await settleSuggestions(step, actor, sender, field, text));
  if (request.staysInField) return verify;
  let verdict: Verdict | undefined;
  const readBack = async () => void (verdict = await verify());
  if (await leaveAndReturn(step, actor, field, sender, readBack)) noteOpenEdit(step, { holder });
  // A box that takes several options empties its text as each is chosen.
  if (wasChosen && verdict?.mismatch?.holds === '') verdict = { evidence: 'changes' };
  return async () => verdict ?? verify();
}
