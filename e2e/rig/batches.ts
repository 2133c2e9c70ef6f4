import { readFileSync } from 'node:fs';
import path from 'node:path';
import { startOrder } from '../../host/workflow/command-line-run.ts';
import { everyday } from './mock-host.ts';
import { at, formWorkflow, step, workflowHost } from './workflows.ts';

export const entry = (more = {}, steps = []) =>
  formWorkflow(
    [
      step({ type: 'SetValue', ...at('Customer'), value: '{param.customer}' }),
      step({ type: 'SetValue', ...at('Quantity'), value: '{param.amount}' }),
      step({ type: 'Invoke', ...at('Submit') }, { once: true }),
      ...steps,
    ],
    { params: [{ name: 'customer' }, { name: 'amount', default: '999' }], ...more },
  );

/** A mock host that enters sheets into the order form. */
export function office(workflow = entry(), can = [...everyday, 'exec']) {
  const host = workflowHost({
    allow: [{ app: 'order-form', can, actions_per_minute: 6000 }],
  });
  const file = host.write('entry.yaml', workflow);
  const cwd = path.dirname(file);
  function begin(text, { name = 'rows.csv', params = {}, ...more } = {}) {
    const each = {
      file: host.write(name, text),
      key: 'no',
      results: path.join(cwd, 'results.csv'),
      start: 'fresh',
      ...more,
    };
    return startOrder(host.engine, { file, params, env: {}, cwd, client: 'cli', each }, () => {});
  }
  return {
    ...host,
    cwd,
    entered: () => host.form.state.orders.map(({ customer, quantity }) => `${customer} ${quantity}`),
    each: async (text, more?) => (await begin(text, more)).done,
    begin,
    results: () => readFileSync(path.join(cwd, 'results.csv'), 'utf8'),
  };
}
