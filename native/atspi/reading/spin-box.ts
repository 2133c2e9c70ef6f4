import type { Control } from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import { lengthOf, preview } from './text.ts';

/**
 * What a spin box shows beside the number that it keeps. One that keeps its number in other units, as a zoom keeps a
 * logarithm, is taken for a field of text.
 */
export async function asShown(node: Accessible, control: Control, kept: Partial<Control>) {
  const value = (await preview(node, await lengthOf(node))).value?.trim() ?? '';
  const { boxesInOtherUnits } = node.app;
  // While it has the focus, its text may be one that it has yet to take.
  if (!control.focused && showsAnotherNumber(value, Number(kept.value))) boxesInOtherUnits.add(node.path);
  if (boxesInOtherUnits.has(node.path)) return { value, can: control.can.filter((can) => can !== 'range') };
  return value && value !== kept.value ? { ...kept, valueShown: value } : kept;
}

/** Its last mark may part thousands or decimals. A word that stands for a number, such as "Auto", is not another. */
export function showsAnotherNumber(text: string, kept: number): boolean {
  const written = /\d[\d.,'\s]*/.exec(text)?.[0].replace(/\D+$/, '');
  if (written === undefined || (kept === 0 && !/[1-9]/.test(written))) return false;
  const digits = Number(written.replace(/\D/g, ''));
  const places = /[.,](\d+)$/.exec(written)?.[1]?.length ?? 0;
  return [0, places].every((decimals) => Math.abs(Math.abs(kept) * 10 ** decimals - digits) > 1);
}
