// Java makes new objects for the cells of a table and the rows of a list at each reading, so they go by their places.
import type { Accessible } from '../objects/accessible.ts';

export function knownByPlace<Item extends Accessible | undefined>(
  parent: Accessible,
  item: Item,
  ...place: number[]
) {
  return item && parent.app.toolkit === 'java' ? item.knownAs(`${parent.id}@${place.join()}`) : item;
}

/** `address` is an index among the children, or a row and a column. */
export async function itemAt(parent: Accessible, address: string): Promise<Accessible | undefined> {
  if (!/^\d{1,9}(,\d{1,9})?$/.test(address)) return undefined;
  const place = address.split(',').map(Number);
  const item = await (place.length > 1
    ? parent.find('Table', 'GetAccessibleAt', 'ii', ...place)
    : parent.find('Accessible', 'GetChildAtIndex', 'i', ...place));
  return knownByPlace(parent, parent.adopt(item), ...place);
}
