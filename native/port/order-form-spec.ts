/** The order form's words and state, shared by the mock and the conformance cases. e2e/conformance/fixture.ts has the rest. */

export const ORDER_FORM_TITLE = 'Order Form';
export const CONFIRM_TITLE = 'Confirm';
export const DEFAULT_ROW_COUNT = 200;

/** What the password field holds at the start. It must appear in no result, log or recording. */
export const CANARY = 'canary-7f3a-secret';

export const sizes = ['Small', 'Medium', 'Large'] as const;

/** The name of a row of "Products", counted from 0: `Item 1` is the first. */
export const productName = (row: number): string => `Item ${row + 1}`;

export interface OrderFormOptions {
  title?: string;
  rows?: number;
}

export interface Order {
  customer: string;
  quantity: string;
}

export interface OrderFormState {
  customer: string;
  quantity: string;
  /** Only the length of what "Password" holds. */
  passwordLength: number;
  giftWrap: boolean;
  shipping: 'Standard' | 'Express';
  size: (typeof sizes)[number];
  discount: number;
  /** With "\n" between lines. */
  notes: string;
  /** The selected row's name, or "". */
  product: string;
  /** The text of the status label. */
  status: string;
  /** One for each press of "Submit". */
  orders: Order[];
  /** "Coupon" is still there. */
  coupon: boolean;
  dialogOpen: boolean;
  /** The label of each push button and menu command that has fired, oldest first. */
  commands: string[];
}
