// Which steps store or send something. Doing one of those twice is the harm, so in doubt a step is taken for one.
import { flatten, plainLabel, type ControlNode } from '../../../contract/index.ts';
import { isField } from '../../targets/put-back.ts';
import { backsOut } from '../reading/detours.ts';
import { dialogsOnlyIn, inTree, keysOf, showsIn, windowsIn, type Move } from '../reading/move.ts';

const STORES =
  /\b(save|ok|apply|submit|add|create|send|post|pay|order|book|delete|remove|confirm|finish|done|yes|replace|rename|export|import|print|publish|write|overwrite|commit|update|insert|approve|reject)\b/;
const LOOKS =
  /^(find|search|filter|select|browse|previous|back|view|show|open|refresh|reload|zoom|go|copy|help|expand|more|preview|edit|pick|choose|details)\b/;
const LOOKING_MENUS = /^(view|go|help|window)$/;
const FILE_IS_READ = /^(open|choose|select|import|load)\b/;
const pressed = new Set([
  undefined,
  'button',
  'split button',
  'hyperlink',
  'menu item',
  'text',
  'image',
  'group',
  'pane',
  'custom',
  'window',
]);

/** It only brought up a menu, or more to fill in, and all that had been entered is still there. */
function opensMore({ before, after, control }: Move, entered: Move[]): boolean {
  if (!before || !after || dialogsOnlyIn(before, after).length) return false;
  const heldIn = (root: ControlNode, entry: Move) =>
    String([inTree(root, entry.control)].map((node) => node && [node.value, node.checked]));
  if (entered.some((entry) => heldIn(before, entry) !== heldIn(after, entry))) return false;
  const isNew = (node: ControlNode) => !node.offscreen && !showsIn(before, node);
  const isForm = (root: ControlNode) => flatten(root).some((node) => isField(node) && isNew(node));
  if (
    windowsIn(after).some(
      (node) => isNew(node) && (isForm(node) || flatten(node).some(({ role }) => role === 'menu item')),
    )
  )
    return true;
  // A page that has been sent may come back as a new form. Its button is then another too.
  const stays = !control || control.role === 'menu item' || !!inTree(after, control);
  const label = plainLabel(control?.role === 'button' ? control.name : '');
  return stays && isForm(after) && (!entered.length || !STORES.test(label) || /^(add|insert)\b/.test(label));
}

/** `entered` are the moves that have given values since the last step that committed. */
export function commits(move: Move, entered: Move[]): boolean {
  const { verb, asked, control } = move;
  if (asked.intent || /^browser (script|upload|download|accept)$/.test(verb)) return true;
  if (verb === 'set_value') return control?.role === 'dialog' && !FILE_IS_READ.test(plainLabel(control.name));
  const sendsByEnter = !control?.multiline && !control?.dropsTextWhenLeft && control?.inputType !== 'search';
  if (verb === 'type') return !!asked.text?.endsWith('\n') && sendsByEnter;
  if (verb === 'press') {
    const stores = (key: string) =>
      key === 'enter'
        ? sendsByEnter
        : /^ctrl\+(shift\+)?(s|enter)$|^shift\+delete$/.test(key) ||
          (key === 'delete' && control?.value === undefined) ||
          (entered.length > 0 && /^alt\+|^f\d+$/.test(key));
    return keysOf(move).some(stores) && !opensMore(move, entered);
  }
  if (verb !== 'menu' && !(['click', 'invoke'].includes(verb) && pressed.has(control?.role))) return false;
  const labels = (asked.path ?? [control?.name ?? asked.seen ?? '']).map(plainLabel);
  const label = labels.at(-1) ?? '';
  // A dialog with no OK stores its values as it is closed.
  if (backsOut(move)) return label === 'close' && entered.length > 0;
  if (opensMore(move, entered)) return false;
  if (STORES.test(label)) return true;
  return (
    !LOOKS.test(label) &&
    !LOOKING_MENUS.test(labels[0] ?? '') &&
    (entered.length > 0 || verb === 'menu' || control?.role === 'button')
  );
}
