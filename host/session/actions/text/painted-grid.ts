// A grid that a program paints itself has no text of its own. What is typed shows in an editor over the current cell.
import { flatten, type Control, type ControlNode } from '../../../contract/index.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Step } from '../../pipeline/step.ts';
import type { Placed } from '../../shown/window-tree.ts';
import type { Entry } from './entered-text.ts';

export function isPainted({ role, can, multiline, holdsParagraphs }: Control): boolean {
  const isArea = role === 'group' || role === 'pane' || role === 'custom';
  return isArea && !can.includes('text') && !multiline && !holdsParagraphs;
}

/** The editor that is open already, in a grid that keeps the focus and passes the keys on. */
export async function editorOver(step: Step, { control, holder }: Placed): Promise<Control | undefined> {
  if (!isPainted(control)) return undefined;
  const { root } = await new WindowReader(step).tree({ root: control.id }, holder);
  const [editor, another] = flatten(root).filter(({ role, offscreen }) => role === 'edit' && !offscreen);
  return another || editor?.password ? undefined : editor;
}

/** The grid that takes the keys for this control, if it is the editor of one. */
export function gridAround({ foundIn }: Step, { id, role, can }: Control): ControlNode | undefined {
  if (role !== 'edit' || can.includes('focus') || !foundIn) return undefined;
  // While it offers entries, their list has the focus.
  const takesKeys = (node: ControlNode) =>
    node.can.includes('focus') || node.children.some(({ grid, focused }) => grid && focused);
  return flatten(foundIn).findLast(
    (node) => isPainted(node) && node.children.some((child) => child.id === id) && takesKeys(node),
  );
}

/** The entry, in the editor that its first key has opened and given the focus. */
export async function inEditorOpened(step: Step, { placed, text }: Entry): Promise<Entry | undefined> {
  if (!isPainted(placed.control) || !step.record.before) return undefined;
  const editor = await new WindowReader(step).focused(placed.holder);
  if (editor?.role !== 'edit' || editor.password) return undefined;
  const held = flatten(step.record.before).find(({ id }) => id === editor.id)?.value ?? '';
  return { placed: { ...placed, control: editor }, before: { text: held }, text };
}
