import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startWine, windowsPath } from './rig/wine.ts';

test("a stand-in browser's pipe outlives the host that started it, and a later host reaches it", async () => {
  const wine = await startWine({ uia: 'wine' });
  onTestFinished(() => wine.close());
  const folder = windowsPath(path.join(wine.display.home, 'keepers'));
  const run = (role) => wine.runNode('test-results/inside-wine/kept-browser.js', [role, folder]);
  const started = await run('start');
  expect(started).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\s*$/) });
  expect(await run('take-up')).toMatchObject({ code: 0, stdout: started.stdout });
});
