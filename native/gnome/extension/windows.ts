import type { Point, Rect } from '../../port/index.ts';
import type { ShellWindow } from '../protocol.ts';
import { isToolTip, noteClosed, noteOpened } from './popups.ts';
import { Clutter, coordinate, Handlers, Meta, Refusal, shell, shellHasInput } from './shell.ts';
import type { Actor, MetaWindow, WindowActor } from './shell-types.ts';

const Type = Meta.WindowType;
const menus = [Type.MENU, Type.DROPDOWN_MENU, Type.POPUP_MENU, Type.COMBO];
/** Wayland counts a scale in these parts. */
const SCALE_STEPS = 120;

export const plain = ({ x, y, width, height }: Rect): Rect => ({ x, y, width, height });

/** Topmost first. */
export function stacked(): MetaWindow[] {
  const actors = shell.get_window_actors().filter((actor) => !actor.is_destroyed());
  const shown = actors
    .map((actor) => actor.meta_window)
    .filter((window) => window.get_frame_rect().width > 1);
  return shell.display.sort_windows_by_stacking(shown).reverse();
}

export function find(handle: number): MetaWindow {
  const found = stacked().find((window) => window.get_stable_sequence() === handle);
  if (!found) throw new Refusal('missing_window', `Window ${handle} is gone.`);
  return found;
}

export function describe(window: MetaWindow): ShellWindow {
  const type = window.get_window_type();
  const isX11 = window.get_client_type() === Meta.WindowClientType.X11;
  const [frame, area] = [window.get_frame_rect(), plain(window.get_buffer_rect())];
  const owner = window.get_transient_for();
  const isPopup = window.is_override_redirect() || menus.includes(type) || type === Type.TOOLTIP;
  const isDialog = owner || type === Type.DIALOG || type === Type.MODAL_DIALOG;
  const inner = plain(window.frame_rect_to_client_rect(frame));
  const drawn = window.get_compositor_private()?.get_texture()?.get_texture()?.get_width() ?? area.width;
  const density = Math.round((drawn / area.width) * SCALE_STEPS) / SCALE_STEPS;
  return {
    handle: window.get_stable_sequence(),
    title: window.get_title() ?? '',
    className: window.get_wm_class() ?? '',
    pid: Math.max(0, window.get_pid()),
    kind:
      type === Type.DESKTOP || type === Type.DOCK
        ? 'shell'
        : isPopup
          ? 'popup'
          : isDialog
            ? 'dialog'
            : 'normal',
    owner: owner?.get_stable_sequence(),
    modal: type === Type.MODAL_DIALOG,
    splash: type === Type.SPLASHSCREEN,
    grabsInput: menus.includes(type) && (isX11 || !isToolTip(window)),
    isX11,
    area,
    frame: plain(frame),
    // Where the client draws its own frame, its rectangle takes in the shadow.
    bounds: inner.height < frame.height ? inner : plain(frame),
    density: density > 1 ? density : undefined,
    state: stateOf(window),
    active: window === shell.display.focus_window && !shellHasInput(),
  };
}

function stateOf(window: MetaWindow): ShellWindow['state'] {
  if (window.minimized) return 'minimized';
  if (!window.located_on_workspace(shell.workspace_manager.get_active_workspace())) return 'hidden';
  return window.maximized_horizontally && window.maximized_vertically ? 'maximized' : 'normal';
}

/** Nothing where the Shell itself would take the click. */
export function windowAt({ x, y }: Point): number | null {
  if (shellHasInput()) return null;
  let actor: Actor | null = shell.stage.get_actor_at_pos(
    Clutter.PickMode.REACTIVE,
    coordinate(x),
    coordinate(y),
  );
  while (actor && !actor.meta_window) actor = actor.get_parent();
  return actor?.meta_window?.get_stable_sequence() ?? null;
}

/** Tells, once for each burst, that a window has come, gone or changed. */
export class WindowWatch {
  readonly #handlers = new Handlers();
  readonly #watched = new Map<MetaWindow, Handlers>();
  #timer?: ReturnType<typeof setTimeout>;

  constructor(onChange: () => void) {
    const changed = () => {
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        onChange();
      }, 0);
    };
    const watch = (window: MetaWindow) => {
      const signals = [
        'position-changed',
        'size-changed',
        'notify::title',
        'notify::minimized',
        'notify::window-type',
      ];
      const handlers = new Handlers().on(window, signals, changed).on(window, ['unmanaged'], () => {
        handlers.close();
        this.#watched.delete(window);
        noteClosed(window);
        changed();
      });
      this.#watched.set(window, handlers);
    };
    shell
      .get_window_actors()
      .forEach((actor: WindowActor) => actor.is_destroyed() || watch(actor.meta_window));
    this.#handlers
      .on(shell.display, ['window-created'], (_: unknown, window: MetaWindow) => {
        noteOpened(window, [...this.#watched.keys()]);
        watch(window);
      })
      .on(shell.display, ['restacked', 'notify::focus-window'], changed)
      .on(shell.window_manager, ['map', 'switch-workspace'], changed)
      .on(shell.stage, ['notify::key-focus'], changed);
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const handlers of [this.#handlers, ...this.#watched.values()]) handlers.close();
  }
}
