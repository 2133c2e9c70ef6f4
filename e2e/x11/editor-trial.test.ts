// `npm run test:wayland` runs this on GNOME too.
import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { EditorTrial } from '../../native/conformance/editor-cases.ts';
import { runTrials } from '../../native/conformance/trials.ts';
import { openDesktop } from '../../native/index.ts';
import { startTestDesktop } from '../rig/desktop.ts';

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
