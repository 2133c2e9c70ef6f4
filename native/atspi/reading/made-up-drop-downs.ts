// LibreOffice hides GTK's combo box, and puts a toggle button and a list of its own in its place.
import type { Control } from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import type { States } from '../objects/vocabulary.ts';

/** What such a button is, if this is one. Its choice is known once its list has been open. */
export async function asDropDown(node: Accessible, states: States): Promise<Partial<Control> | undefined> {
  const siblings = (await (await node.parent())?.children()) ?? [];
  if (siblings.length !== 3) return undefined;
  const [field, box] = siblings;
  if ((await box?.stableFacts())?.role !== 'combo box' || (await box?.states())?.has('visible'))
    return undefined;
  // With a field beside it, it is only the arrow.
  if ((await field?.states())?.has('visible')) return undefined;
  const { app } = node;
  const expanded = states.has('checked');
  const focused = expanded && app.lastFocused ? node.at(app.lastFocused) : undefined;
  for (const list of [focused, await focused?.parent()])
    if ((await list?.stableFacts())?.role.endsWith('table') && list)
      app.listsOfButtons.set(node.path, list.path);
  const path = app.listsOfButtons.get(node.path);
  const can = ['invoke' as const, 'focus' as const];
  const value = path === undefined ? undefined : await chosenIn(node.at(path));
  return {
    role: 'combo box',
    checked: undefined,
    releasesItself: undefined,
    expanded,
    can,
    value,
    faithful: [],
  };
}

async function chosenIn(list: Accessible): Promise<string | undefined> {
  const [row] = await list.ask<number[]>('Table', 'GetSelectedRows');
  const cell = row === undefined ? undefined : await list.find('Table', 'GetAccessibleAt', 'ii', row, 0);
  const names = await Promise.all(
    [cell, ...((await cell?.children()) ?? [])].map(async (part) => part?.name()),
  );
  return names.find(Boolean);
}
