import { DeskhandError, flatten, pickByLabel, type Control, type ControlAction } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { addressOf, user32 } from '../api/ffi.ts';
import { fieldsOf, sizeOf, struct, textBuffer, textIn } from '../api/memory.ts';
import { askWindow, postMessage } from '../system/messages.ts';
import type { Controls } from './controls.ts';
import { waitFor } from '../wait-for.ts';

const LABEL_UNITS = 256;
const UPDATE_MS = 3000;
const OPEN_MS = 3000;

type Deed = () => Promise<unknown>;
type NativeCommand = Record<'menu' | 'position' | 'id', number>;

function pick<Item extends { name: string; enabled: boolean }>(
  items: Item[],
  path: readonly string[],
  depth: number,
  opens: (item: Item) => boolean,
): Item {
  const where = depth ? `the menu ${JSON.stringify(path[depth - 1])}` : 'the menu bar';
  const item = pickByLabel(items, path[depth] ?? '', where);
  const label = JSON.stringify(path[depth]);
  if (!item.enabled) throw new DeskhandError('invalid_target', `${label} is disabled.`);
  const isLast = depth === path.length - 1;
  if (isLast === opens(item)) {
    throw new DeskhandError(
      'invalid_request',
      isLast ? `${label} is a menu, not a command.` : `${label} is a command, with no menu below it.`,
    );
  }
  return item;
}

function nativeItems(menu: number) {
  return Array.from({ length: Math.max(user32.GetMenuItemCount(menu), 0) }, (_, position) => {
    const label = textBuffer(LABEL_UNITS);
    const fMask = C.MIIM_FTYPE | C.MIIM_STATE | C.MIIM_ID | C.MIIM_SUBMENU | C.MIIM_STRING;
    const info = struct('MENUITEMINFOW', {
      cbSize: sizeOf('MENUITEMINFOW'),
      fMask,
      dwTypeData: addressOf(label),
      cch: LABEL_UNITS,
    });
    user32.GetMenuItemInfoW(menu, position, 1, info);
    const { fType, fState, wID, hSubMenu } = fieldsOf('MENUITEMINFOW', info);
    const name = textIn(label);
    return {
      name,
      position,
      id: wID,
      submenu: hSubMenu,
      enabled: !(fState & C.MFS_DISABLED),
      unlabelled: !name && (fType & C.MFT_OWNERDRAW) !== 0,
    };
  });
}

function notifiesByPosition(bar: number): boolean {
  const info = struct('MENUINFO', { cbSize: sizeOf('MENUINFO'), fMask: C.MIM_STYLE });
  user32.GetMenuInfo(bar, info);
  return (fieldsOf('MENUINFO', info).dwStyle & C.MNS_NOTIFYBYPOS) !== 0;
}

/** Applications fill, enable and disable their items when told that a menu opens, and tidy up when told that it closed. */
async function findCommand(
  window: number,
  menu: number,
  path: readonly string[],
  depth = 0,
): Promise<NativeCommand | undefined> {
  const items = nativeItems(menu);
  if (items.some(({ unlabelled }) => unlabelled)) return undefined;
  const { submenu, position, id } = pick(items, path, depth, (item) => item.submenu !== 0);
  if (!submenu) return { menu, position, id };
  await askWindow(window, [C.WM_INITMENUPOPUP, submenu, position], UPDATE_MS);
  try {
    return await findCommand(window, submenu, path, depth + 1);
  } finally {
    await askWindow(window, [C.WM_UNINITMENUPOPUP, submenu], UPDATE_MS);
  }
}

/** Posts the command of a Win32 menu without opening it. False where the menus or their labels cannot be read. */
export async function runNativeMenu(
  window: number,
  path: readonly string[],
  signal: AbortSignal,
): Promise<boolean> {
  const bar = user32.GetMenu(window);
  if (!bar || user32.GetMenuItemCount(bar) <= 0) return false;
  await askWindow(window, [C.WM_INITMENU, bar], UPDATE_MS);
  const command = await findCommand(window, bar, path);
  if (!command) return false;
  signal.throwIfAborted();
  if (notifiesByPosition(bar)) postMessage(window, C.WM_MENUCOMMAND, command.position, command.menu);
  else postMessage(window, C.WM_COMMAND, command.id & 0xffff);
  return true;
}

/** Opens a toolkit's own menus down to the command, and gives the function that runs it. */
export async function openMenus(
  controls: Controls,
  path: readonly string[],
  signal: AbortSignal,
): Promise<Deed> {
  const prepare = ({ id }: Control, action: ControlAction) => controls.source(id).prepare(id, action);
  const isItem = ({ role }: Control) => role === 'menu item';
  const nodes = flatten((await controls.tree()).root);
  const systemMenu = new Set(nodes.filter(({ role }) => role === 'title bar').flatMap(flatten));
  let items = nodes
    .filter((node) => node.role === 'menu bar' && !systemMenu.has(node))
    .flatMap((bar) => bar.children.filter(isItem));
  if (!items.some(({ can }) => can.includes('expand') || path.length === 1)) {
    throw new DeskhandError(
      'unsupported_action',
      'This window has no menu bar that can be opened without the pointer.',
      {
        hint: 'Open the menu with the pointer, or use the keys of the command.',
      },
    );
  }
  const seen = new Set(nodes.map(({ id }) => id));
  const opened: Control[] = [];
  try {
    for (let depth = 0; ; depth++) {
      const item = pick(items, path, depth, ({ can }) => can.includes('expand'));
      if (depth === path.length - 1) return await prepare(item, { type: 'invoke' });
      await (
        await prepare(item, { type: 'expand', expanded: true })
      )();
      opened.unshift(item);
      const appeared = await waitFor(OPEN_MS, signal, async () => {
        const fresh = flatten((await controls.tree()).root).filter(
          (node) => isItem(node) && !seen.has(node.id),
        );
        return fresh.length ? fresh : undefined;
      });
      items = appeared ?? [];
      for (const { id } of items) seen.add(id);
    }
  } catch (error) {
    for (const item of opened) {
      await prepare(item, { type: 'expand', expanded: false })
        .then((close) => close())
        .catch(() => undefined);
    }
    throw error;
  }
}
