import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** A workflow as a person writes one. It enters an order on the order form. */
export const ORDER = `# Enters one order.
name: order
params:
  - { name: customer, example: Ada }
  - { name: quantity, default: "2" }   # most want two
defaults: { timeout: 40ms, retry: none }
anchors:
  form: { type: Root, process: order-form, selector: "*" }
phases:
  - name: enter
    mount: [form]
    steps:
      - intent: enter the customer
        action: { type: SetValue, scope: form, selector: ">> edit[name=Customer]", value: "{param.customer}" }
        expect: { type: ElementEnabled, scope: form, selector: &submit ">> button[name=Submit]" }
      # The form starts with 1.
      - intent: enter the quantity
        action: { type: SetValue, scope: form, selector: ">> edit[name=Quantity]", value: "{param.quantity}" }
        expect: { type: ElementFound, scope: form, selector: '>> [name="Submit"][role=button]' }
      - intent: send it
        once: true
        action: { type: Invoke, scope: form, selector: *submit }
        expect: { type: ElementFound, scope: form, selector: ">> text[name^=Submitted]" }
`;

export function addToLibrary(home, name, content) {
  const file = path.join(home, 'workflows', name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}
