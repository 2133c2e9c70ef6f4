import { DeskhandError, pickByLabel, withLabel } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { doAction } from './actions.ts';
import { hidesItself } from '../reading/hiding.ts';
import { clickAction } from '../reading/meanings.ts';
import type { MatchedWindow } from '../reading/window-family.ts';
import { search } from '../reading/search.ts';

interface Item {
  node: Accessible;
  name: string;
  usable: boolean;
}

/** Runs the command without opening a menu, but for one that is filled, or brought up to date, only as it opens. */
export async function runMenu(match: MatchedWindow | undefined, path: readonly string[]): Promise<void> {
  if (!path.length) throw new DeskhandError('invalid_request', 'A menu path needs at least one label.');
  const bar =
    match &&
    (await search(
      match.top,
      async (node, states) =>
        (await node.stableFacts(states)).role === 'menu bar' &&
        !(await node.isUnplaced(states)) &&
        !(await hidesItself(node, states)),
    ));
  if (!match || !bar) throw pointerOnly('The window shows no menu bar to accessibility.');
  if (bar.app.toolkit === 'gtk4') throw pointerOnly('The items of its menus exist only while they show.');
  // LibreOffice leaves its commands disabled after a dialog, until their menu opens.
  const updatesOnOpening = match.window.process.app.startsWith('soffice');
  const trail: Item[] = [];
  let opened = false;
  try {
    let items = await itemsOf(bar);
    for (const label of path) {
      const item = pickByLabel(items, label, trail.length ? `the menu ${quote(trail)}` : 'the menu bar');
      trail.push(item);
      if (!item.usable) throw new DeskhandError('target_unavailable', `${quote(trail)} is disabled.`);
      items = await itemsOf(item.node);
      const next = path[trail.length];
      const mayBeStale = updatesOnOpening && withLabel(items, next ?? '').some(({ usable }) => !usable);
      if ((!items.length || mayBeStale) && next !== undefined && (await isMenu(item.node))) {
        opened = true;
        for (const { node } of trail) if (!(await isOpen(node))) await press(node);
        items = await itemsOf(item.node);
      }
    }
    const command = trail.at(-1)?.node;
    if (!command || (await isMenu(command))) {
      throw new DeskhandError('invalid_request', `${quote(trail)} is a menu, not a command.`, {
        hint: `It has ${items.map(({ name }) => JSON.stringify(name)).join(', ')}.`,
      });
    }
    if (!(await press(command))) throw pointerOnly(`${quote(trail)} cannot be run through accessibility.`);
  } finally {
    if (opened) await close(bar, trail).catch(ifUnanswered);
  }
}

function quote(trail: Item[]): string {
  return JSON.stringify(trail.map(({ name }) => name).join(' > '));
}

function pointerOnly(cause: string): DeskhandError {
  return new DeskhandError('unsupported_action', cause, { hint: 'Open the menu with a click.' });
}

/** GTK's items are children of the item that opens them; Qt has a popup menu in between. */
async function holderOf(node: Accessible): Promise<Accessible> {
  if (node.app.itemsAreMenus) return node;
  const [only, ...others] = await node.children();
  return only && !others.length && /^(popup )?menu$/.test(await only.role()) ? only : node;
}

async function isMenu(node: Accessible): Promise<boolean> {
  return (await node.role()) === 'menu' || (await holderOf(node)) !== node;
}

async function isOpen(node: Accessible): Promise<boolean> {
  const holder = await holderOf(node);
  return (await holder.states()).has(holder === node ? 'selected' : 'showing');
}

async function itemsOf(menu: Accessible): Promise<Item[]> {
  const read = async (node: Accessible) => {
    const [name, states] = await Promise.all([node.name(), node.states()]);
    return name.trim() && !(await hidesItself(node, states))
      ? [{ node, name: name.trim(), usable: states.usable }]
      : [];
  };
  return (await Promise.all((await (await holderOf(menu)).children()).map(read))).flat();
}

async function press(node: Accessible): Promise<boolean> {
  return doAction(node, clickAction('menu item', await node.rereadStableFacts()));
}

async function close(bar: Accessible, trail: Item[]): Promise<void> {
  if (bar.app.toolkit === 'gtk3') return void (await bar.act('Selection', 'ClearSelection'));
  for (const { node } of trail.toReversed())
    if ((await isMenu(node)) && (await isOpen(node))) await press(node);
}
