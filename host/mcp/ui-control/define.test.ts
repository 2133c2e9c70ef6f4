import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { controlBy } from '../../../e2e/rig/ui-control.ts';

test("a hint that names one of Deskhand's own tools is put in this set's words", async () => {
  const host = mockHost();
  const control = controlBy(await host.agent({ tools: 'ui-control' }));
  const scope = { process_id: host.form.process.pid };
  await control.ok('snapshot', scope);
  host.form.close();
  expect(await control.call('snapshot', scope)).toMatchObject({
    error: 'missing_window',
    prompt: 'Stop the session, then take a new snapshot; the operator decides.',
  });
});
