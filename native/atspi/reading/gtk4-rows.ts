import { DeskhandError, type Span, type TablePage } from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import { namingInGtk4 } from '../objects/gtk4.ts';
import { roleOf } from '../objects/vocabulary.ts';
import { lengthOf } from './text.ts';

/** GTK 4 makes objects for about this many rows around those in view. */
const ROWS_MADE = 200;

async function childWith(node: Accessible, role: string): Promise<Accessible | undefined> {
  for (const child of await node.children()) if ((await child.role()) === role) return child;
  return undefined;
}

/** Also of a cell that has not been laid out, and so does not show. */
async function wordsIn(node: Accessible): Promise<string> {
  const [role, states] = await Promise.all([node.role(), node.states()]);
  if (!states.has('visible') || role === 'password text') return '';
  if (role === 'label') return namingInGtk4(await node.name(), 'text').name;
  if (role === 'check box') return String(states.has('checked'));
  if (roleOf(role) === 'edit') return node.ask('Text', 'GetText', 'ii', 0, await lengthOf(node));
  return (await Promise.all((await node.children()).map(wordsIn))).filter(Boolean).join(' ');
}

/** GTK 4's list or column view, with the rows that have not yet been in view, and so are in no tree. */
export async function pageInGtk4(node: Accessible, { start, count }: Span): Promise<TablePage | undefined> {
  const isList = (await node.role()) === 'list';
  const rows = await (isList ? node : await childWith(node, 'list'))?.children();
  if (!rows) return undefined;
  if (rows.length >= ROWS_MADE) {
    throw new DeskhandError(
      'target_unavailable',
      `GTK 4 tells of only about ${ROWS_MADE} rows of a list, and not where they are in it.`,
      { hint: 'Filter it to fewer rows first.' },
    );
  }
  // A list box keeps the rows that its filter hides.
  const shown = await Promise.all(
    rows.map(
      async (row) =>
        !isList || (await row.name()) === 'GtkListItemWidget' || (await row.states()).has('showing'),
    ),
  );
  const all = rows.filter((_, at) => shown[at]);
  const textsOf = async (row: Accessible | undefined) =>
    row ? Promise.all((isList ? [row] : await row.children()).map(wordsIn)) : [];
  return {
    headers: isList ? [] : await textsOf(await childWith(node, 'table row')),
    rows: await Promise.all(all.slice(start, start + count).map(textsOf)),
    totalRows: all.length,
  };
}
