import { DeskhandError, type Monitor, type WindowOperation } from '../../../port/index.ts';
import { ifRefused } from '../protocol/connection.ts';
import type { Display } from '../protocol/display.ts';
import { core, longs, pack, readRect } from '../protocol/protocol.ts';
import type { WindowFacts } from './window-facts.ts';

/** Requests from a pager speak for the person, so focus-stealing prevention lets them through. */
const ALL_WORKSPACES = 0xffffffff;
const FROM_PAGER = 2;
const ICONIC = 3;
const STATIC_GRAVITY = 10;
const PLACE_AND_SIZE = 0xf;
const STACK_MODE = 0x40;
const SIBLING = 0x20;
const [ABOVE, BELOW] = [0, 1];
const REVERT_TO_PARENT = 2;

export async function windowManagerName(display: Display): Promise<string | undefined> {
  const [check] = await display.numbers(display.x.root, '_NET_SUPPORTING_WM_CHECK');
  if (!check) return undefined;
  // The root's property outlives a window manager, and another client may have got that id since.
  const [itself] = (await display.numbers(check, '_NET_SUPPORTING_WM_CHECK').catch(ifRefused)) ?? [];
  return itself === check ? display.text(check, '_NET_WM_NAME').catch(ifRefused) : undefined;
}

export async function operate(
  display: Display,
  facts: WindowFacts,
  operation: WindowOperation,
): Promise<void> {
  const { x, atoms } = display;
  const { handle, bounds, state } = facts.info;
  const managed = (await windowManagerName(display)) !== undefined;
  const time = await display.time();
  const activate = () => display.tellWindowManager(handle, '_NET_ACTIVE_WINDOW', FROM_PAGER, time);
  const setMaximized = (on: boolean) => {
    const both = [atoms._NET_WM_STATE_MAXIMIZED_VERT, atoms._NET_WM_STATE_MAXIMIZED_HORZ];
    display.tellWindowManager(handle, '_NET_WM_STATE', Number(on), ...both, FROM_PAGER);
  };

  if (operation.type === 'close') {
    // _NET_CLOSE_WINDOW would let the window manager kill an application that does not answer.
    if (!(await display.numbers(handle, 'WM_PROTOCOLS')).includes(atoms.WM_DELETE_WINDOW)) {
      throw new DeskhandError('unsupported_action', 'This window takes no request to close.');
    }
    display.tellClient(handle, 'WM_DELETE_WINDOW', time);
  } else if (operation.type === 'frame') {
    const wanted = (['x', 'y', 'width', 'height'] as const).map(
      (side) => operation.bounds[side] + facts.area[side] - bounds[side],
    );
    if (managed) {
      const flags = STATIC_GRAVITY | (PLACE_AND_SIZE << 8) | (FROM_PAGER << 12);
      if (state === 'maximized') setMaximized(false);
      display.tellWindowManager(handle, '_NET_MOVERESIZE_WINDOW', flags, ...wanted);
    } else x.tell([core.configureWindow, 0], pack('lwwllll', handle, PLACE_AND_SIZE, 0, ...wanted));
  } else if (operation.type === 'activate') {
    if (managed) {
      // A window manager may refuse to activate a window on another workspace.
      const [workspace = ALL_WORKSPACES] =
        state === 'hidden' ? await display.numbers(handle, '_NET_WM_DESKTOP') : [];
      if (workspace !== ALL_WORKSPACES)
        display.tellWindowManager(x.root, '_NET_CURRENT_DESKTOP', workspace, time);
      activate();
    } else {
      x.tell([core.configureWindow, 0], pack('lwwl', handle, STACK_MODE));
      x.tell([core.setInputFocus, REVERT_TO_PARENT], longs(handle, time));
    }
  } else if (!managed) {
    throw new DeskhandError(
      'unsupported_action',
      `There is no window manager to ${operation.type} a window.`,
    );
  } else if (operation.type === 'minimize') {
    display.tellWindowManager(handle, 'WM_CHANGE_STATE', ICONIC);
  } else {
    if (state === 'minimized') activate();
    setMaximized(operation.type === 'maximize');
  }
  await display.sync();
}

export async function restack(display: Display, window: number, below?: number): Promise<void> {
  const manager = await windowManagerName(display);
  if (manager !== undefined) {
    if (
      !(await display.numbers(display.x.root, '_NET_SUPPORTED')).includes(display.atoms._NET_RESTACK_WINDOW)
    ) {
      throw new DeskhandError(
        'unsupported_action',
        `The window manager, ${manager}, cannot restack a window.`,
        {
          hint: 'A snapshot without raising shows a covered window too.',
        },
      );
    }
    display.tellWindowManager(window, '_NET_RESTACK_WINDOW', FROM_PAGER, below ?? 0, below ? BELOW : ABOVE);
  } else {
    const request = below
      ? pack('lwwll', window, SIBLING | STACK_MODE, 0, below, BELOW)
      : pack('lwwl', window, STACK_MODE, 0, ABOVE);
    display.x.tell([core.configureWindow, 0], request);
  }
  await display.sync();
}

export async function monitors(display: Display): Promise<Monitor[]> {
  const GET_MONITORS = 42;
  const { x, extensions } = display;
  const dpi = /^Xft\.dpi:\s*([\d.]+)/m.exec(await display.text(x.root, 'RESOURCE_MANAGER'))?.[1];
  const scale = Number(dpi ?? 96) / 96;
  const reply = extensions.randr.present
    ? await x.ask(extensions.randr.op(GET_MONITORS), longs(x.root, 1)).catch(ifRefused)
    : undefined;
  const found: Monitor[] = [];
  for (let offset = 32; reply && offset < reply.length; offset += 24 + 4 * reply.readUInt16LE(offset + 6)) {
    found.push({ bounds: readRect(reply, offset + 8), scale });
  }
  return found.length ? found : [{ bounds: (await display.place(x.root)).area, scale }];
}
