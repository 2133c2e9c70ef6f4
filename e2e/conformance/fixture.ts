/**
 * The order form: one small application, written for each toolkit with the same labels.
 *
 *     order-form --state FILE [--title TEXT] [--rows N]
 *
 * It opens one resizable window of about 640 x 520 with all its controls in view and the focus in "Customer".
 * The controls, in Tab order, by role and accessible name:
 *
 *     edit "Customer"           empty
 *     edit "Quantity"           "1"
 *     edit "Password"           a password field holding CANARY
 *     check box "Gift wrap"     off
 *     radio button "Standard"   on; one group with
 *     radio button "Express"
 *     combo box "Size"          not editable: Small (chosen), Medium, Large
 *     slider "Discount"         whole numbers from 0 to 100, at 0
 *     button "Submit"           appends {customer, quantity} to `orders` and leaves the fields as they are;
 *                               the status becomes "Submitted N", N being the number of orders
 *     button "Refund"           disabled
 *     button "Reset"            opens the modal dialog
 *     button "Coupon"           destroys itself
 *     edit "Notes"              several lines; empty
 *     table or list "Products"  N rows (200 by default), "Item 1" to "Item N", in one column headed "Product";
 *                               it scrolls, at most 20 rows are in view, and one can be selected (none at first)
 *     text "Ready"              the status: a label whose name is its text
 *
 * The dialog "Confirm" is modal and owned by the window. It has text "Clear the form?", button "Yes" (empties
 * "Customer" and "Notes") and button "No". Either one closes it, and so do Escape and a request to close.
 *
 * The menu bar: File > New, File > Export > As CSV, File > Export > As PDF (disabled), Help > About.
 * Its commands do nothing but add their label to `commands`.
 *
 * Ctrl+A selects all of an edit and Ctrl+V pastes. A request to close the window ends the process.
 *
 * Once the window shows, and after each change, the application writes its `OrderFormState` as UTF-8 JSON to
 * FILE.tmp and renames that to FILE. Tests judge by this file alone.
 */
import { readFile } from 'node:fs/promises';
import type { OrderFormOptions, OrderFormState } from '../../native/port/order-form-spec.ts';

export * from '../../native/port/order-form-spec.ts';

export function fixtureArguments(stateFile: string, { title, rows }: OrderFormOptions = {}): string[] {
  return [
    ...['--state', stateFile],
    ...(title === undefined ? [] : ['--title', title]),
    ...(rows === undefined ? [] : ['--rows', String(rows)]),
  ];
}

export async function readStateFile(stateFile: string): Promise<OrderFormState> {
  return JSON.parse(await readFile(stateFile, 'utf8'));
}
