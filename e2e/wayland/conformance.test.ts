import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { EditorTrial } from '../../native/conformance/editor-cases.ts';
import { runTrials } from '../../native/conformance/trials.ts';
import { openDesktop } from '../../native/index.ts';
import { describeConformance } from '../conformance/suite.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';

const POSTED = 'In Qt it takes posted input, which Wayland lacks. The twin test does it by the pointer.';
const forms = {
  'GTK 3': ['gtk'],
  'Qt 5': ['qt', {}, { 'drop-downs': POSTED, 'offscreen rows': POSTED }],
  'GTK 3 under XWayland': ['gtk', { GDK_BACKEND: 'x11' }],
};

for (const [name, [toolkit, env, lacks]] of Object.entries(forms)) {
  describeConformance(
    `GNOME with ${name}`,
    async () => {
      const rig = await startTestDesktop();
      const desktop = await openDesktop({ env: rig.env });
      return {
        desktop,
        open: (options) => launchOrderForm(rig, toolkit, { ...options, env }),
        async close() {
          await desktop.close();
          await rig.close();
        },
      };
    },
    { lacks },
  );
}

test("the self-test's cases pass on Mousepad, but for posted keys", async () => {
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
