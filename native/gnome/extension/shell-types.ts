// The parts of GNOME Shell that the extension uses. What only some of 43 to 51 have is optional.
import type { Rect } from '../../port/index.ts';

export interface Emitter {
  connect(signal: string, handler: (...values: never[]) => unknown): number;
  disconnect(id: number): void;
}

/** Its other methods are left out: 43 never frees bytes on which one of them has been called. */
interface Bytes {
  toArray(): Uint8Array;
}

/** GIO calls this with a result that the operation's `…_finish` turns into its value, or throws. */
export type Ready = (source: unknown, result: unknown) => void;

export interface Cancellable {
  cancel(): void;
}

export interface OutputStream {
  write_bytes_async(bytes: Bytes, priority: number, cancellable: null, ready: Ready): void;
  write_bytes_finish(result: unknown): number;
  close(cancellable: null): void;
}

export interface Socket {
  get_input_stream(): {
    read_bytes_async(count: number, priority: number, cancellable: null, ready: Ready): void;
    read_bytes_finish(result: unknown): Bytes;
  };
  get_output_stream(): OutputStream;
  get_socket(): {
    get_credentials(): { is_same_user(other: unknown): boolean };
    shutdown(read: true, write: true): void;
  };
  close(cancellable: null): void;
}

export interface Actor extends Emitter {
  add_child(child: Actor): void;
  get_parent(): Actor | null;
  destroy(): void;
  meta_window?: MetaWindow;
}

export interface Pixbuf {
  width: number;
  height: number;
  rowstride: number;
  n_channels: number;
  read_pixel_bytes(): Bytes;
}

export interface Surface {
  getWidth(): number;
  getHeight(): number;
  /** Frees its pixels at once. 43 lacks it. */
  finish?(): void;
}

export interface WindowActor extends Actor {
  meta_window: MetaWindow;
  width: number;
  height: number;
  is_destroyed(): boolean;
  get_texture(): { get_texture(): { get_width(): number } | null } | null;
  /** Up to 50. */
  get_image?(clip: null): Surface | null;
  paint_to_content(clip: null): { get_texture(): unknown } | null;
}

export interface MetaWindow extends Emitter {
  minimized: boolean;
  maximized_horizontally: boolean;
  maximized_vertically: boolean;
  get_stable_sequence(): number;
  get_title(): string | null;
  get_wm_class(): string | null;
  get_pid(): number;
  get_window_type(): number;
  get_client_type(): number;
  get_transient_for(): MetaWindow | null;
  get_frame_rect(): Rect;
  get_buffer_rect(): Rect;
  get_compositor_private(): WindowActor | null;
  get_workspace(): { activate(time: number): void } | null;
  frame_rect_to_client_rect(frame: Rect): Rect;
  located_on_workspace(workspace: unknown): boolean;
  is_override_redirect(): boolean;
  is_attached_dialog(): boolean;
  activate(time: number): void;
  delete(time: number): void;
  minimize(): void;
  unminimize(): void;
  /** They take directions up to 48. */
  maximize(...directions: number[]): void;
  unmaximize(...directions: number[]): void;
  set_maximize_flags?: unknown;
  move_resize_frame(byUser: boolean, x: number, y: number, width: number, height: number): void;
  raise(): void;
}

export interface InputEvent {
  type(): number;
  get_flags(): number;
  get_time(): number;
  get_source_device(): unknown;
  get_coords(): [number, number];
  get_button(): number;
  get_key_code(): number;
  get_key_symbol(): number;
}

export interface VirtualDevice {
  notify_key(time: number, code: number, state: number): void;
  notify_button(time: number, code: number, state: number): void;
  notify_absolute_motion(time: number, x: number, y: number): void;
  notify_discrete_scroll(time: number, direction: number, source: number): void;
}

export interface Seat extends Emitter {
  create_virtual_device(type: number): VirtualDevice;
  get_keymap(): { get_caps_lock_state(): boolean; get_num_lock_state(): boolean };
}

export interface ShellGlobal extends Emitter {
  stage: Actor & {
    /** From 47. */
    context?: { get_backend(): { get_default_seat(): Seat } };
    width: number;
    height: number;
    get_actor_at_pos(mode: number, x: number, y: number): Actor | null;
    schedule_update(): void;
    get_key_focus(): Actor | null;
    get_grab_actor(): Actor | null;
  };
  backend: Emitter & {
    get_core_idle_monitor(): {
      add_user_active_watch(fire: () => void): number;
      remove_watch(id: number): void;
    };
  };
  display: Emitter & {
    focus_window: MetaWindow | null;
    get_current_time_roundtrip(): number;
    sort_windows_by_stacking(windows: MetaWindow[]): MetaWindow[];
    get_selection(): {
      get_mimetypes(kind: number): string[];
      transfer_async(
        kind: number,
        format: string,
        size: number,
        to: unknown,
        cancellable: Cancellable,
        ready: Ready,
      ): void;
      transfer_finish(result: unknown): boolean;
    };
  };
  window_manager: Emitter;
  workspace_manager: { get_active_workspace(): unknown };
  get_window_actors(): WindowActor[];
  get_pointer(): [number, number];
}

/** The Shell's own modules, which 43 and 44 import in another way than the rest. */
export interface ShellUi {
  Main: {
    modalCount: number;
    uiGroup: Actor;
    layoutManager: Emitter & { monitors: Rect[] };
    inputMethod: { currentFocus: unknown; commit(text: string): void };
    pushModal(actor: Actor): unknown;
    popModal(grab: unknown): void;
  };
  keyboard: { getInputSourceManager(): Emitter & { currentSource: { type: string; xkbId: string } | null } };
}

export interface Variant {
  recursiveUnpack(): unknown[];
}

type Enumeration<Name extends string> = Record<Name, number>;
type Made<Thing> = new (properties?: object) => Thing;
type DBusCall = [
  name: string,
  path: string,
  face: string,
  method: string,
  values: Variant | null,
  reply: null,
  flags: number,
  timeoutMs: number,
];

export interface Libraries {
  GLib: {
    Bytes: new (data: Uint8Array) => Bytes;
    Variant: new (signature: string, value: unknown) => Variant;
    idle_add(priority: number, work: () => false): number;
    get_user_runtime_dir(): string;
    get_monotonic_time(): number;
    uuid_string_random(): string;
    mkdir_with_parents(path: string, mode: number): number;
    file_get_contents(path: string): [boolean, Uint8Array];
    file_set_contents(path: string, text: string): void;
    unlink(path: string): number;
  };
  Gio: {
    Cancellable: Made<Cancellable>;
    Credentials: Made<{ get_unix_pid(): number }>;
    Settings: Made<{ get_strv(key: string): string[] }>;
    SocketService: Made<
      Emitter & {
        add_address(address: unknown, stream: 1, protocol: 0, source: null): void;
        stop(): void;
        close(): void;
      }
    >;
    UnixSocketAddress: Made<unknown>;
    MemoryOutputStream: { new_resizable(): OutputStream & { steal_as_bytes(): Bytes } };
    /** In `GioUnix` from GLib 2.80. */
    UnixOutputStream: Made<OutputStream>;
    DBus: {
      session: {
        call_with_unix_fd_list(
          ...call: [...DBusCall, descriptors: null, cancellable: null, ready: Ready]
        ): void;
        call_with_unix_fd_list_finish(result: unknown): [Variant, { steal_fds(): number[] } | null];
        signal_subscribe(
          name: null,
          face: string,
          signal: null,
          path: string,
          first: null,
          flags: number,
          hear: (
            bus: unknown,
            sender: string,
            path: string,
            face: string,
            signal: string,
            values: Variant,
          ) => void,
        ): number;
        signal_unsubscribe(id: number): void;
      };
    };
  };
  GObject: { signal_lookup(name: string, type: unknown): number };
  GioUnix: { OutputStream: Made<OutputStream> };
  Gdk: {
    pixbuf_get_from_surface(surface: Surface, x: 0, y: 0, width: number, height: number): Pixbuf | null;
  };
  Clutter: {
    EventType: Enumeration<
      | 'KEY_PRESS'
      | 'KEY_RELEASE'
      | 'BUTTON_PRESS'
      | 'BUTTON_RELEASE'
      | 'MOTION'
      | 'SCROLL'
      | 'TOUCH_BEGIN'
      | 'TOUCH_UPDATE'
      | 'TOUCH_END'
      | 'TOUCH_CANCEL'
    >;
    InputDeviceType: Enumeration<'POINTER_DEVICE' | 'KEYBOARD_DEVICE'>;
    ScrollDirection: Enumeration<'UP' | 'DOWN' | 'LEFT' | 'RIGHT'>;
    ScrollSource: Enumeration<'WHEEL'>;
    PickMode: Enumeration<'REACTIVE'>;
    ActorAlign: Enumeration<'CENTER'>;
    KEY_Escape: number;
    Clone: Made<Actor>;
    /** Up to 50. */
    get_default_backend(): { get_default_seat(): Seat };
    get_current_event(): InputEvent | null;
    keysym_to_unicode(keysym: number): number;
  };
  Meta: {
    WindowType: Enumeration<
      | 'NORMAL'
      | 'DESKTOP'
      | 'DOCK'
      | 'DIALOG'
      | 'MODAL_DIALOG'
      | 'MENU'
      | 'SPLASHSCREEN'
      | 'DROPDOWN_MENU'
      | 'POPUP_MENU'
      | 'TOOLTIP'
      | 'COMBO'
    >;
    WindowClientType: Enumeration<'X11'>;
    MaximizeFlags: Enumeration<'BOTH'>;
    SelectionType: Enumeration<'SELECTION_CLIPBOARD'>;
  };
  Shell: {
    util_set_hidden_from_pick(actor: Actor, hidden: boolean): void;
    Screenshot: {
      composite_to_stream(
        texture: unknown,
        x: 0,
        y: 0,
        width: -1,
        height: -1,
        scale: 1,
        cursor: null,
        cursorX: 0,
        cursorY: 0,
        cursorScale: 1,
        to: OutputStream,
        ready: Ready,
      ): void;
      composite_to_stream_finish(result: unknown): Pixbuf;
    };
  };
  St: {
    Widget: Made<Actor>;
    BoxLayout: Made<Actor>;
    Label: Made<Actor>;
    ThemeContext: { get_for_stage(stage: unknown): { scale_factor: number } };
  };
}

export interface Imports {
  gi: Libraries;
  system: { gc(): void };
  /** How GJS itself connects a class's `vfunc_…` methods. */
  _gi: { gobject_prototype_symbol: symbol; hook_up_vfunc_symbol: symbol };
  ui: { main: ShellUi['Main']; status: { keyboard: ShellUi['keyboard'] } };
}
