import { readFileSync } from 'node:fs';
import { addToLibrary, ORDER } from './order-workflow.ts';
import { workflowHost } from './workflows.ts';

/** A mock host, worked as the console works it. Its library has `order`. */
export function editorHost(options?) {
  const host = workflowHost(options);
  const call = (name, input = {}) => host.operator.call(name, input);
  const file = addToLibrary(host.home, 'order.yaml', ORDER);
  const ended = async ({ runId }) => {
    await host.engine.workflows.active(runId)?.done;
    return call('readRun', { runId });
  };
  return {
    ...host,
    call,
    file,
    ended,
    textOf: (one = file) => readFileSync(one, 'utf8'),
    runFile: async (params = { customer: 'Ada' }, one = file) =>
      ended(await call('runWorkflow', { file: one, params })),
    /** The control of that name, as a click on the window's picture gives it. */
    async pointAt(name, window = host.form) {
      const { picked } = await call('inspect', { window: window.handle, controlId: window.control(name).id });
      const { id, role } = picked.control;
      return { window: window.handle, id, role, name, selector: picked.selector };
    },
  };
}
