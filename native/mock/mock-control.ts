import { VALUE_PREVIEW_LENGTH } from '../port/index.ts';
import type { Capability, Control, Rect, Role } from '../port/index.ts';
import { productName } from '../port/order-form-spec.ts';
import type { TextBuffer } from './text-buffer.ts';

export const ROW_HEIGHT = 20;

export type ControlSpec = Pick<MockControl, 'role' | 'name' | 'box'> & Partial<MockControl>;

let nextId = 1;

/** One control. Tests change it through `MockWindow.change`, which also raises the event. */
export class MockControl {
  readonly id = `mock-${nextId++}`;
  role!: Role;
  name!: string;
  /** Relative to its window. */
  box!: Rect;
  automationId?: string;
  enabled = true;
  /** The application has hidden it, with all that is inside it. */
  hidden?: boolean;
  password?: boolean;
  multiline?: boolean;
  toldLate?: boolean;
  buffer?: TextBuffer;
  /** What Enter does in this field, in place of any line break. */
  onEnter?: () => void;
  checked?: boolean;
  selected?: boolean;
  range?: { min: number; max: number };
  /** A slider's number or a combo box's option. */
  value?: string;
  /** Set on what opens a popup. Its children show only there. */
  expanded?: boolean;
  rows?: Rows;
  cell?: { row: number; column: number };
  onInvoke?: () => void;
  /** The mock's applications hear every route alike, unless a test says otherwise. */
  faithful: Control['faithful'] = ['click', 'type', 'set_value'];
  children: MockControl[] = [];

  constructor(spec: ControlSpec) {
    Object.assign(this, spec);
  }

  get focusable(): boolean {
    const passive: Role[] = ['text', 'pane', 'window', 'dialog', 'menu', 'menu bar', 'menu item', 'list'];
    return this.enabled && !this.cell && !passive.includes(this.role);
  }

  /** What is drawn inside it now. */
  get showing(): MockControl[] {
    if (this.rows) return this.rows.inView();
    return this.expanded === undefined ? this.children.filter((child) => !child.hidden) : [];
  }

  get text(): string | undefined {
    return this.password ? undefined : (this.buffer?.text ?? this.value);
  }

  describe(bounds: Rect | undefined, focused: boolean): Control {
    const { id, role, name, automationId, enabled, password, checked, selected, expanded, range, cell } =
      this;
    const characters = this.text === undefined ? undefined : [...this.text];
    return {
      id,
      role,
      name,
      automationId,
      enabled,
      password,
      checked,
      selected,
      expanded,
      range,
      cell,
      multiline: this.multiline,
      toldLate: this.toldLate,
      faithful: this.faithful,
      nativeRole: role === 'button' ? 'push button' : role,
      value: characters?.slice(0, VALUE_PREVIEW_LENGTH).join(''),
      valueCut: characters && characters.length > VALUE_PREVIEW_LENGTH ? true : undefined,
      grid: this.rows && { rows: this.rows.count, columns: 1 },
      bounds,
      focused,
      offscreen: !bounds,
      can: this.capabilities(),
    };
  }

  capabilities(): Capability[] {
    const has: Record<Capability, unknown> = {
      invoke: this.onInvoke ?? this.expanded !== undefined,
      toggle: this.role === 'check box',
      select: this.role === 'radio button' || this.selected !== undefined,
      expand: this.expanded !== undefined,
      text: this.buffer,
      range: this.range,
      scroll: this.rows,
      focus: this.focusable,
    };
    return (Object.keys(has) as Capability[]).filter((capability) => has[capability]);
  }
}

/** The rows of a virtualised table: a row gets a control only once something asks for it. */
export class Rows {
  readonly made = new Map<number, MockControl>();
  readonly count: number;
  readonly #box: Rect;
  readonly #perPage: number;
  #first = 0;

  constructor(count: number, box: Rect) {
    this.count = count;
    this.#box = box;
    this.#perPage = Math.floor(box.height / ROW_HEIGHT);
  }

  at(row: number): MockControl {
    const box = { ...this.#box, y: this.#box.y + (row - this.#first) * ROW_HEIGHT, height: ROW_HEIGHT };
    const control: MockControl =
      this.made.get(row) ??
      new MockControl({
        role: 'data item',
        name: productName(row),
        box,
        cell: { row, column: 0 },
        selected: false,
        onInvoke: () => this.made.forEach((other) => (other.selected = other === control)),
      });
    this.made.set(row, control);
    return Object.assign(control, { box });
  }

  named(name: string): MockControl | undefined {
    const row = Number(name.split(' ')[1]) - 1;
    return row >= 0 && row < this.count && productName(row) === name ? this.at(row) : undefined;
  }

  inView(): MockControl[] {
    const length = Math.min(this.#perPage, this.count - this.#first);
    return Array.from({ length }, (_, offset) => this.at(this.#first + offset));
  }

  scrollTo(row: number): void {
    this.#first = Math.max(0, Math.min(row, this.count - this.#perPage));
  }

  scrollBy(notches: number): void {
    this.scrollTo(this.#first + notches * 3);
  }
}
