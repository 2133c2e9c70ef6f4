// The few things that UI Automation cannot do, or does badly, to Windows' own controls.
import { DeskhandError, type Control } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { askWindow, postMessage, words } from '../system/messages.ts';
import { classOf, descendantWindows, rootOf, styleOf } from '../system/window-facts.ts';
import { windowsLines } from '../text.ts';

/** Windows' own classes, and the names under which WinForms, Delphi and Visual Basic reuse them. */
const EDIT =
  /^(Edit|RichEdit\w*|WindowsForms\d+\.(Edit|RichEdit\w*)\..*|TEdit|TMemo|TRichEdit|ThunderRT6TextBox)$/i;
const COMBO_BOX = /^(ComboBox|WindowsForms\d+\.ComboBox\..*|TComboBox)$/i;
const LIST_BOX = /^(ListBox|WindowsForms\d+\.ListBox\..*|TListBox)$/i;
const EDIT_TIMEOUT_MS = 15_000;

export function editTraits(
  window: number,
): Required<Pick<Control, 'password' | 'multiline' | 'readOnly'>> | undefined {
  if (!window || !EDIT.test(classOf(window))) return undefined;
  const style = styleOf(window);
  return {
    password: (style & C.ES_PASSWORD) !== 0,
    multiline: (style & C.ES_MULTILINE) !== 0,
    readOnly: (style & C.ES_READONLY) !== 0,
  };
}

/** The native edit that holds a control's text: itself, or the field of a combo box. 0 if there is none. */
export function editOf(window: number): number {
  if (editTraits(window)) return window;
  return (window && COMBO_BOX.test(classOf(window)) && descendantWindows(window).find(editTraits)) || 0;
}

export function isClosedDropDown(window: number): boolean {
  return (
    !!window &&
    COMBO_BOX.test(classOf(window)) &&
    (styleOf(window) & C.CBS_DROPDOWNLIST) === C.CBS_DROPDOWNLIST
  );
}

/** A control that its application has hidden, itself or with a parent. A minimised window's controls stay visible. */
export function isHiddenWindow(window: number): boolean {
  return (
    window !== 0 && rootOf(window) !== window && !user32.IsWindowVisible(window) && !isListOfComboBox(window)
  );
}

function isListOfComboBox(window: number): boolean {
  return classOf(window) === 'ComboLBox';
}

export function passwordRefused(): DeskhandError {
  return new DeskhandError('hard_denied', 'A password field is never read or typed into.', {
    hint: 'Ask the person to fill it in.',
  });
}

/** Unlike setting its value, this tells the application of the change, and can be undone. */
export async function replaceSelection(edit: number, text: string, { all }: { all: boolean }): Promise<void> {
  const [UNDOABLE, TO_THE_END] = [1, -1];
  const selected =
    !all || (await askWindow(edit, [C.EM_SETSEL, 0, TO_THE_END], EDIT_TIMEOUT_MS)) !== undefined;
  if (
    !selected ||
    (await askWindow(edit, [C.EM_REPLACESEL, UNDOABLE, windowsLines(text)], EDIT_TIMEOUT_MS)) === undefined
  ) {
    throw new DeskhandError('completion_unknown', 'The field did not answer.', {
      hint: 'Read it before you type again.',
      inputSent: 'unknown',
    });
  }
}

/** A native combo or list box tells its parent only of what the person chooses, so the application would miss ours. */
export function announceChoice(box: number): void {
  const className = box ? classOf(box) : '';
  const codes = COMBO_BOX.test(className)
    ? [C.CBN_SELENDOK, C.CBN_SELCHANGE]
    : LIST_BOX.test(className)
      ? [C.LBN_SELCHANGE]
      : [];
  for (const code of codes) {
    postMessage(
      user32.GetAncestor(box, C.GA_PARENT),
      C.WM_COMMAND,
      words(user32.GetDlgCtrlID(box), code),
      box,
    );
  }
}
