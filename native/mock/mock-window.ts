import { contains } from '../port/index.ts';
import type {
  ControlAction,
  InputEvent,
  Point,
  ProcessIdentity,
  Rect,
  WindowInfo,
  WindowOperation,
} from '../port/index.ts';
import { MockControl, ROW_HEIGHT } from './mock-control.ts';
import type { Screen } from './screen.ts';

/** Something that reached a window. */
export type Received =
  | { kind: 'input'; route: 'foreground' | 'background'; event: InputEvent }
  | { kind: 'action'; control: string; action: ControlAction }
  | { kind: 'menu'; path: readonly string[] }
  | { kind: 'operation'; operation: WindowOperation };

export interface WindowOptions {
  title?: string;
  app?: string;
  pid?: number;
  /** Give another value with the same pid to play a reused pid. */
  started?: string;
  executable?: string;
  className?: string;
  handle?: number;
  bounds?: Rect;
  kind?: WindowInfo['kind'];
  /** It shares the owner's process unless `pid` is given. */
  owner?: MockWindow;
  modal?: boolean;
  clickThrough?: boolean;
  /** False opens it on top without taking the keyboard. */
  activate?: boolean;
}

export class MockWindow {
  readonly handle: number;
  readonly process: ProcessIdentity;
  readonly className: string;
  readonly kind: WindowInfo['kind'];
  readonly owner?: MockWindow;
  readonly modal: boolean;
  readonly root: MockControl;
  /** All that it has received, oldest first. */
  readonly log: Received[] = [];
  title: string;
  bounds: Rect;
  placement: WindowInfo['state'] = 'normal';
  clickThrough: boolean;
  focus?: MockControl;
  /** Set to play an application that exposes no controls. */
  unavailable?: string;
  /** Set to play an application that ignores a request to close. */
  refusesToClose = false;
  /** For a popup, the control that opened it. */
  opener?: MockControl;
  protected readonly screen: Screen;

  constructor(screen: Screen, options: WindowOptions = {}) {
    const { owner, app = 'mock-app' } = options;
    this.screen = screen;
    this.handle = options.handle ?? screen.nextNumber();
    const pid = options.pid ?? screen.nextNumber();
    this.process =
      owner && options.pid === undefined
        ? owner.process
        : { pid, app, started: options.started ?? '1', executable: options.executable ?? `/usr/bin/${app}` };
    this.title = options.title ?? '';
    this.className = options.className ?? this.process.app;
    this.kind = options.kind ?? (owner ? 'dialog' : 'normal');
    this.owner = owner;
    this.modal = options.modal ?? false;
    this.bounds = options.bounds ?? { x: 100, y: 80, width: 640, height: 520 };
    this.clickThrough = options.clickThrough ?? false;
    const role = this.kind === 'popup' ? 'menu' : this.kind === 'dialog' ? 'dialog' : 'window';
    this.root = new MockControl({ role, name: this.title, box: { ...this.bounds, x: 0, y: 0 } });
    screen.add(this, options.activate ?? this.kind !== 'popup');
  }

  get isOpen(): boolean {
    return this.screen.stack.includes(this);
  }

  get info(): WindowInfo {
    const { handle, title, className, process, kind, modal } = this;
    return {
      handle,
      title,
      className,
      process,
      kind,
      modal,
      owner: this.owner?.handle,
      bounds: { ...this.bounds },
      frame: { ...this.bounds },
      state: this.placement,
      grabsInput: this.opener ? true : undefined,
      active: this.screen.active === this,
    };
  }

  /** Its open dialogs and popups, oldest first. */
  get owned(): MockWindow[] {
    return this.screen.stack.filter((window) => window.owner === this).reverse();
  }

  /** This window and all that it owns, at any depth. */
  get family(): MockWindow[] {
    return [this, ...this.owned.flatMap((window) => window.family)];
  }

  /** The controls that are drawn, in Tab order. */
  showing(from = this.root): MockControl[] {
    return [from, ...from.showing.flatMap((child) => this.showing(child))];
  }

  /** Every control, drawn or not. */
  all(from = this.root): MockControl[] {
    const children = from.rows ? [...from.rows.made.values()] : from.children;
    return [from, ...children.flatMap((child) => this.all(child))];
  }

  hides(control: MockControl): boolean {
    return this.all().some((outer) => outer.hidden && this.all(outer).includes(control));
  }

  control(name: string): MockControl {
    const control = this.all().findLast((candidate) => candidate.name === name);
    if (!control) throw new Error(`"${this.title}" has no control "${name}".`);
    return control;
  }

  /** Where a control, or the one of this name, is on the screen. */
  boundsOf(control: MockControl | string): Rect {
    if (control === this.root) return { ...this.bounds };
    const { box } = typeof control === 'string' ? this.control(control) : control;
    return { ...box, x: box.x + this.bounds.x, y: box.y + this.bounds.y };
  }

  controlAt(point: Point): MockControl | undefined {
    return this.showing().findLast((control) => contains(this.boundsOf(control), point));
  }

  add(...controls: MockControl[]): void {
    this.root.children.push(...controls);
    this.focus ??= this.showing().find((control) => control.focusable);
    this.changed('structure');
  }

  /** Renames, disables, hides, moves or otherwise alters a control. */
  change(name: string, changes: Partial<MockControl>): void {
    Object.assign(this.control(name), changes);
    this.changed('state');
  }

  remove(name: string): void {
    const control = this.control(name);
    for (const parent of this.all()) parent.children = parent.children.filter((child) => child !== control);
    if (this.focus === control) this.focus = undefined;
    this.changed('structure');
  }

  focusOn(control: MockControl | string): void {
    this.focus = typeof control === 'string' ? this.control(control) : control;
    this.changed('focus');
  }

  changed(change: 'focus' | 'structure' | 'state' | 'value'): void {
    this.screen.events.emit({ type: 'controls', pid: this.process.pid, change });
  }

  /** Moves or resizes it. */
  move(bounds: Partial<Rect>): void {
    this.bounds = { ...this.bounds, ...bounds };
    this.screen.windowsChanged();
  }

  retitle(title: string): void {
    this.title = this.root.name = title;
    this.screen.windowsChanged();
  }

  /** Brings it to the front and gives it the keyboard. */
  raise(): void {
    this.screen.activate(this);
  }

  close(): void {
    for (const window of this.owned) window.close();
    if (this.opener) this.opener.expanded = false;
    this.screen.remove(this);
    this.changed('structure');
  }

  /** Opens a modal dialog. Each button runs its function, then closes it. */
  openDialog(title: string, message: string, buttons: Record<string, () => void>): MockWindow {
    const bounds = { x: this.bounds.x + 160, y: this.bounds.y + 180, width: 320, height: 120 };
    const dialog = new MockWindow(this.screen, { title, owner: this, modal: true, bounds });
    const controls = Object.entries(buttons).map(([name, run], index) => {
      const box = { x: 20 + index * 100, y: 70, width: 90, height: 30 };
      const onInvoke = () => {
        run();
        dialog.close();
      };
      return new MockControl({ role: 'button', name, box, onInvoke });
    });
    const box = { x: 20, y: 20, width: 280, height: 24 };
    dialog.add(new MockControl({ role: 'text', name: message, box }), ...controls);
    return dialog;
  }

  /** Does what a click on the control does. */
  activateControl(control: MockControl): void {
    if (!control.enabled) return;
    if (control.expanded !== undefined) return this.expand(control, !control.expanded);
    if (this.kind === 'popup') this.closePopups();
    control.onInvoke?.();
    this.changed('state');
  }

  expand(control: MockControl, expanded: boolean): void {
    for (const window of this.owned) if (window.kind === 'popup') window.close();
    if (!expanded) return;
    const at = this.boundsOf(control);
    const corner = this.kind === 'popup' ? { x: at.x + at.width, y: at.y } : { x: at.x, y: at.y + at.height };
    const bounds = { ...corner, width: 140, height: control.children.length * ROW_HEIGHT };
    const popup = new MockWindow(this.screen, { kind: 'popup', owner: this, bounds });
    popup.opener = control;
    control.expanded = true;
    control.children.forEach((item, index) => {
      item.box = { x: 0, y: index * ROW_HEIGHT, width: bounds.width, height: ROW_HEIGHT };
    });
    popup.add(...control.children);
  }

  /** Closes the whole chain of menus that this window opened or is part of. */
  closePopups(): void {
    if (this.kind === 'popup' && this.owner) return this.owner.closePopups();
    for (const window of this.owned) if (window.kind === 'popup') window.close();
  }
}
