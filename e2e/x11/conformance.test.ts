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
