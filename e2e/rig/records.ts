import { office } from './batches.ts';
import { at, formWorkflow, step } from './workflows.ts';

/** Sends one text by the form's Submit button, which stands for storing something. */
export const storing = (text) => [
  step({ type: 'SetValue', ...at('Customer'), value: text }),
  step({ type: 'Invoke', ...at('Submit') }, { once: true }),
];
export const computing = (key, expr, more = {}) => step({ type: 'Eval', key, expr, ...more });

/** An invoice's head, its lines and its posting. `phases` changes them by name. */
export function invoices({ phases = {}, ...more } = {}) {
  const all = {
    head: {
      mount: ['form'],
      checkpoint: true,
      steps: [
        ...storing('head {param.no} {param.customer}'),
        computing('id', "'#{param.no}'", { output: 'id' }),
      ],
    },
    lines: {
      for_each: 'lines',
      checkpoint: true,
      steps: [
        ...storing('line {output.id} {line.item} {line.count}'),
        computing('items', "items + line.item + ';'"),
      ],
    },
    post: { steps: storing('post {output.id} {output.items} {param.note}') },
  };
  return formWorkflow([], {
    params: [{ name: 'no' }, { name: 'customer' }, { name: 'note', default: 'ok' }],
    lines: [{ name: 'item' }, { name: 'count', default: '1' }],
    defaults: { timeout: '20s', retry: 'none' },
    ...more,
    phases: Object.entries(all).map(([name, phase]) => ({ name, ...phase, ...phases[name] })),
  });
}

/** Has the form turn down, by a dialog, every text with "bad" in it. Gives the texts that it has stored. */
export function bookIn(form, onStored = () => {}) {
  const stored = [];
  form.control('Submit').onInvoke = () => {
    const { customer } = form.state;
    if (customer.includes('bad')) return void form.openDialog('Error', 'That will not do.', { OK() {} });
    stored.push(customer);
    onStored();
  };
  return stored;
}

export function invoiceOffice(workflow = invoices()) {
  const host = office(workflow);
  return {
    ...host,
    stored: bookIn(host.form),
    sheet: (rows, more?) => host.each(['no,customer,item,count,note', ...rows].join('\n'), more),
    rerun: ({ id }, key, from?) =>
      host.operator.call('decideRow', { runId: id, key, decision: 'rerun', from }),
  };
}
