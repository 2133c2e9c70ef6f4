// What a person would call a field.
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { withoutDirectionMarks } from '../../../base/text.ts';
import { isSheetCell } from '../../../session/actions/aim.ts';
import { above } from '../reading/move.ts';
import type { SteadyNames } from './steady-names.ts';

const MAX_LABEL = 60;

/** `base`, made fit for a name and unlike any in `taken`. */
export function freshName(base: string, fallback: string, taken: Iterable<string>): string {
  const plain =
    base
      .toLowerCase()
      .replace(/[&_](?=\p{L})(?<![\p{L}\p{N}][&_])/gu, '')
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, '_')
      .slice(0, 40)
      .replace(/^[_\d]+|_+$/g, '') || fallback;
  const used = new Set(taken);
  let name = plain;
  for (let count = 2; used.has(name); count++) name = `${plain}_${count}`;
  return name;
}

const tidy = (label: string) =>
  withoutDirectionMarks(label)
    .replace(/[\s:*]+$/, '')
    .trim();

/** The field's label, and that of the group or dialog around it. */
export function labelsOf(
  root: ControlNode | undefined,
  node: ControlNode | undefined,
  names: SteadyNames,
): { label: string; group: string } {
  if (!node) return { label: '', group: '' };
  const chain = above(root, node);
  const steady = ({ id, name }: ControlNode) => tidy(names.ofLandmark({ id, name })?.text ?? '');
  const around = chain.filter(({ role, name }) => name && (role === 'group' || role === 'dialog'));
  const group = around.map(steady).find(Boolean) ?? '';
  if (node.cell && isSheetCell(node)) return { label: headerOfCell(chain[0], node.cell), group };
  const [holder] = chain;
  const owner = holder?.role === 'combo box' && node.role === 'edit' ? holder : node;
  // An editor is often named after its document.
  const isDocument = node.multiline && !node.label && !!root?.name.includes(node.name);
  const own = names.ofTarget(owner)?.operator === '=' && !isDocument ? owner.name : '';
  const isOnlyField =
    !!around[0] &&
    flatten(around[0]).filter(({ role, offscreen }) => role === node.role && !offscreen).length === 1;
  const candidates = [owner.label, own, node.label, node.help, isOnlyField && !node.multiline ? group : ''];
  return {
    label:
      candidates
        .map((text) => tidy(text ?? ''))
        .find((text) => /\p{L}/u.test(text) && text.length <= MAX_LABEL) ?? '',
    group,
  };
}

/** The text at the top of its column, or else at the start of its row. */
export function headerOfCell(
  sheet: ControlNode | undefined,
  { row, column }: { row: number; column: number },
): string {
  const textAt = (down: number, across: number) =>
    sheet?.children.find(({ cell }) => cell?.row === down && cell.column === across)?.value ?? '';
  const found = [row ? textAt(0, column) : '', textAt(row, column - 1)].find((text) => /\p{L}/u.test(text));
  return found ?? `Column ${column + 1}`;
}
