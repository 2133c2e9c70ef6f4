import type { Control } from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import type { StableFacts } from '../objects/application.ts';
import type { States } from '../objects/vocabulary.ts';
import { Grid } from './grid.ts';
import { isBrowser } from './pages.ts';
import { Sheet } from './sheet.ts';

/** What a list that takes several has selected. */
export async function readSelection(
  node: Accessible,
  { role, interfaces }: StableFacts,
  states: States,
): Promise<Pick<Control, 'multiple' | 'selectedCount' | 'selectedCells'>> {
  // A list of GTK's or Qt's may take several and not say so.
  if (!states.has('multiselectable'))
    return isBrowser(node) && role === 'list box' ? { multiple: false } : {};
  if (interfaces.includes('Table')) {
    const sheet = Sheet.of(await Grid.of(node));
    if (sheet) return { selectedCells: await sheet.selected() };
    // Qt counts only rows of which every cell is selected.
    const rows = await node.get<number>('Table', 'NSelectedRows');
    return { multiple: true, selectedCount: rows || undefined };
  }
  const hasCount = interfaces.includes('Selection');
  return {
    multiple: true,
    selectedCount: hasCount ? await node.get<number>('Selection', 'NSelectedChildren') : undefined,
  };
}
