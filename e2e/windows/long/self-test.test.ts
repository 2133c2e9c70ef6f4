// `npm run test:self-test`: the self-test's cases and twins, on the Win32 fixtures in the place of its WinForms ones.
import { expect, onTestFinished, test } from 'vitest';
import { formCases } from '../../../native/conformance/form-cases.ts';
import { widgetCases } from '../../../native/conformance/twins/widget-cases.ts';
import { namesWith, selfTestOn } from '../rig/self-test.ts';
import { startWine } from '../rig/wine.ts';

test('every case and twin is run, and only what Wine lacks fails', async () => {
  const wine = await startWine({ uia: 'double', powerShell: 'double' });
  onTestFinished(() => wine.close());
  const parts = ['winforms-cases', 'winforms-twins', 'wpf-twins'];
  const { checks } = await selfTestOn(
    wine,
    parts.flatMap((part) => ['--only', part]),
  );
  expect(namesWith(checks, 'failed'), JSON.stringify(checks, null, 1)).toEqual([
    'winforms-cases: a covered window is captured as itself',
    'wpf-twins: Build',
  ]);
  expect(namesWith(checks, 'ok').length).toBe(formCases.length + widgetCases('win32').length + 1);
}, 900_000);
