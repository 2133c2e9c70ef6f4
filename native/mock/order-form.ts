import type { Rect } from '../port/index.ts';
import { MockControl, Rows, type ControlSpec } from './mock-control.ts';
import { MockWindow, type WindowOptions } from './mock-window.ts';
import {
  CANARY,
  CONFIRM_TITLE,
  DEFAULT_ROW_COUNT,
  ORDER_FORM_TITLE,
  sizes,
  type Order,
  type OrderFormState,
} from '../port/order-form-spec.ts';
import type { Screen } from './screen.ts';
import { TextBuffer } from './text-buffer.ts';

export const ORDER_FORM_APP = 'order-form';

export interface OrderFormOptions extends WindowOptions {
  rows?: number;
}

const line = (row: number, x = 20, width = 280): Rect => ({ x, y: 40 + row * 36, width, height: 28 });
const control = (spec: ControlSpec) => new MockControl(spec);
const edit = (name: string, box: Rect, text = '', more: Partial<MockControl> = {}) =>
  control({ role: 'edit', name, box, buffer: new TextBuffer(text), ...more });

/** The fixture application of e2e/conformance/fixture.ts. */
export class MockOrderForm extends MockWindow {
  readonly #orders: Order[] = [];
  readonly #commands: string[] = [];
  readonly #customer = edit('Customer', line(0));
  readonly #quantity = edit('Quantity', line(1), '1');
  readonly #password = edit('Password', line(2), CANARY, { password: true });
  readonly #notes = edit('Notes', { ...line(9), height: 100 }, '', { multiline: true });
  readonly #status = control({ role: 'text', name: 'Ready', box: line(12) });
  readonly #giftWrap: MockControl = control({
    role: 'check box',
    name: 'Gift wrap',
    box: line(3),
    checked: false,
    onInvoke: () => (this.#giftWrap.checked = !this.#giftWrap.checked),
  });
  readonly #shipping: MockControl[] = ['Standard', 'Express'].map((name, index) =>
    control({
      role: 'radio button',
      name,
      box: line(4, 20 + index * 145, 135),
      checked: index === 0,
      onInvoke: () => this.#shipping.forEach((radio, other) => (radio.checked = other === index)),
    }),
  );
  readonly #size: MockControl = control({
    role: 'combo box',
    name: 'Size',
    box: line(5),
    value: sizes[0],
    expanded: false,
    children: sizes.map((name) =>
      control({ role: 'list item', name, box: line(0), onInvoke: () => (this.#size.value = name) }),
    ),
  });
  readonly #discount = control({
    role: 'slider',
    name: 'Discount',
    box: line(6),
    value: '0',
    range: { min: 0, max: 100 },
  });
  readonly #coupon: MockControl = this.#button('Coupon', line(8, 165, 135), () =>
    this.remove(this.#coupon.name),
  );
  readonly #products: Rows;

  constructor(screen: Screen, options: OrderFormOptions = {}) {
    super(screen, {
      ...options,
      app: options.app ?? ORDER_FORM_APP,
      title: options.title ?? ORDER_FORM_TITLE,
    });
    const table = { x: 330, y: 40, width: 290, height: 400 };
    this.#products = new Rows(options.rows ?? DEFAULT_ROW_COUNT, table);
    const fields = [this.#customer, this.#quantity, this.#password, this.#giftWrap, ...this.#shipping];
    this.add(
      this.#menuBar(),
      control({ role: 'pane', name: '', box: { ...line(0), height: 172 }, children: fields }),
      this.#size,
      this.#discount,
      this.#button('Submit', line(7, 20, 135), () => this.#submit()),
      Object.assign(this.#button('Refund', line(7, 165, 135)), { enabled: false }),
      this.#button('Reset', line(8, 20, 135), () => this.#confirmReset()),
      this.#coupon,
      this.#notes,
      control({ role: 'table', name: 'Products', box: table, rows: this.#products }),
      this.#status,
    );
    this.focus = this.#customer;
  }

  /** The application's own account of itself. */
  get state(): OrderFormState {
    return {
      ...this.#order(),
      passwordLength: [...(this.#password.buffer?.text ?? '')].length,
      giftWrap: this.#giftWrap.checked === true,
      shipping: this.#shipping[0]?.checked ? 'Standard' : 'Express',
      size: this.#size.value as OrderFormState['size'],
      discount: Number(this.#discount.value),
      notes: this.#notes.text ?? '',
      product: [...this.#products.made.values()].find((row) => row.selected)?.name ?? '',
      status: this.#status.name,
      orders: [...this.#orders],
      coupon: this.all().includes(this.#coupon),
      dialogOpen: this.owned.some((window) => window.title === CONFIRM_TITLE),
      commands: [...this.#commands],
    };
  }

  #order(): Order {
    return { customer: this.#customer.text ?? '', quantity: this.#quantity.text ?? '' };
  }

  #submit(): void {
    this.#status.name = `Submitted ${this.#orders.push(this.#order())}`;
  }

  #confirmReset(): void {
    this.openDialog(CONFIRM_TITLE, 'Clear the form?', {
      Yes: this.#command('Yes', () => [this.#customer, this.#notes].forEach((e) => e.buffer?.replace(''))),
      No: this.#command('No'),
    });
  }

  #command(name: string, run?: () => void): () => void {
    return () => {
      this.#commands.push(name);
      run?.();
    };
  }

  #button(name: string, box: Rect, run?: () => void): MockControl {
    return control({ role: 'button', name, box, onInvoke: this.#command(name, run) });
  }

  #menuBar(): MockControl {
    const box = (index: number) => ({ x: index * 60, y: 0, width: 60, height: 24 });
    const item = (name: string, enabled = true) =>
      control({ role: 'menu item', name, box: box(0), enabled, onInvoke: this.#command(name) });
    const menu = (name: string, index: number, ...children: MockControl[]) =>
      control({ role: 'menu item', name, box: box(index), expanded: false, children });
    const children = [
      menu('File', 0, item('New'), menu('Export', 0, item('As CSV'), item('As PDF', false))),
      menu('Help', 1, item('About')),
    ];
    return control({ role: 'menu bar', name: '', box: { ...box(0), width: 640 }, children });
  }
}
