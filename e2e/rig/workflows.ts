import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { loadWorkflow } from '../../host/workflow/format/load.ts';
import { mockHost } from './mock-host.ts';

export const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 5 });

export const always = { type: 'Always' };
export const at = (name) => ({ scope: 'form', selector: `>> [name=${name}]` });
export const step = (action, more = {}) => ({ intent: action.type, action, expect: always, ...more });
export const missing = { type: 'ElementFound', ...at('Nowhere') };

/** A workflow on the order form, with short waits. `steps` is its one phase, unless `more` has phases. */
export function formWorkflow(steps, more = {}) {
  return {
    name: 'test',
    ...more,
    defaults: { timeout: '40ms', ...more.defaults },
    anchors: { form: { type: 'Root', process: 'order-form', selector: '*' }, ...more.anchors },
    phases: more.phases ?? [{ name: 'main', mount: ['form'], steps, ...more.phase }],
    phase: undefined,
  };
}

export const submitSteps = (scope) => [step({ type: 'Invoke', ...at('Submit'), scope })];

/** Presses the order form's Submit button, and is not tried again. JSON is YAML too. */
export const submitWorkflow = JSON.stringify(
  formWorkflow(submitSteps('form'), {
    name: 'submit',
    defaults: { timeout: '200ms', retry: { fixed: { count: 0, delay: '1ms' } } },
  }),
);

/** A mock host that runs workflows as the client "cli". */
export function workflowHost(options?) {
  const host = mockHost(options);
  const write = (name, content) => {
    const file = path.join(host.home, 'files', name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : stringify(content));
    return file;
  };
  const load = (workflow, params?) => loadWorkflow({ file: write('main.yaml', workflow) }, { params });
  const start = (workflow, { params = {}, ...more } = {}) =>
    host.engine.workflows.start({
      loaded: load(workflow, params),
      items: [{ key: '', params }],
      from: { client: 'cli' },
      cwd: path.join(host.home, 'files'),
      ...more,
    });
  return {
    ...host,
    write,
    load,
    start,
    async run(workflow, more?) {
      const run = await start(workflow, more);
      const events = [];
      run.events.subscribe(
        (event) => event.type.startsWith('Phase') && events.push(`${event.type} ${event.phase}`),
      );
      return { ...(await run.done), outputs: run.outputs, events };
    },
    /** Lets prompts be raised, as when a console is open. */
    openConsole: () => host.engine.authority.protection.addConsole([1]),
  };
}
