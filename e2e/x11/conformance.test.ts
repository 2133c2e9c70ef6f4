import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { EditorTrial } from '../../native/conformance/editor-cases.ts';
import { runTrials } from '../../native/conformance/trials.ts';
import { openDesktop } from '../../native/index.ts';
import { describeConformance } from '../conformance/suite.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';

for (const toolkit of ['gtk', 'qt'] as const) {
  describeConformance(`X11 with ${toolkit}`, async () => {
    const rig = await startTestDesktop();
    const desktop = await openDesktop({ env: rig.env });
    return {
      desktop,
      open: (options) => launchOrderForm(rig, toolkit, options),
      async close() {
        await desktop.close();
        await rig.close();
      },
    };
  });
}

test("the self-test's cases pass on Mousepad, but for posted keys, which GTK drops", async () => {
  const rig = await startTestDesktop();
  const desktop = await openDesktop({ env: rig.env });
  onTestFinished(() => desktop.close().finally(() => rig.close()));
  const file = `${rig.home}/scratch-file.txt`;
  writeFileSync(file, '');
  const trial = new EditorTrial(desktop, { app: 'mousepad', label: 'Mousepad', emptyFile: '' }, file);
  const cases = await runTrials(trial.cases(), new AbortController().signal);
  expect(cases.filter(({ status }) => status !== 'ok')).toMatchObject([
    { name: 'Posted keys', status: 'absent' },
  ]);
  expect(cases.at(-1).name).toBe('Close');
});
