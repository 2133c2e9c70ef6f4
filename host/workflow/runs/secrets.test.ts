import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { at, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';

const long = Array.from({ length: 27 }, (_, index) => `zq${index + 10}`).join('');

test.each([
  ['of 108 characters', long, ''],
  ['with a last line break', `${long.slice(0, 20)}\n`, ''],
  ['of two lines', `${long.slice(0, 20)}\n${long.slice(20, 40)}`, ''],
  ['after 250 other characters', long, '-'.repeat(250)],
  ['far into a text', long, '-'.repeat(5000)],
])(
  'a secret %s that the application shows is in nothing that a failed run leaves',
  async (_, key, before) => {
    const { run, form, home, operator } = workflowHost();
    form.control('Notes').buffer.replace(before + key.trim());
    if (!before) form.change('Ready', { name: `Bad key ${key.trim()}` });
    const shows = (name) => ({ type: 'ElementHasText', ...at(name), pattern: { exact: 'Welcome' } });
    const steps = [
      step({ type: 'Extract', key: 'seen', ...at('Notes'), attribute: 'text' }),
      step({ type: 'Click', ...at('"Bad key"') }, { on_failure: 'continue', retry: 'none' }),
      step({ type: 'NoOp' }, { expect: shows('Notes'), retry: 'none' }),
    ];
    const workflow = formWorkflow(steps, { params: [{ name: 'key', secret: true }] });
    const { id, failure, items, log } = await run(workflow, { params: { key } });
    expect(failure.found).toBeDefined();
    const folder = path.join(home, 'runs', id);
    expect(readdirSync(folder).filter((name) => name.endsWith('.png'))).toEqual([]);
    const kept = readdirSync(folder).map((name) => readFileSync(path.join(folder, name), 'utf8'));
    expect(JSON.stringify([kept, failure, items, log, operator.state])).not.toMatch(/zq\d\d/);
  },
);
