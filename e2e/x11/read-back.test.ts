import { describe, expect, test } from 'vitest';
import { launchFixture } from '../rig/fixtures.ts';
import { signal, workbench } from './workbench.ts';

const bench = workbench();

describe.each(['gtk', 'qt'])('in %s', (toolkit) => {
  test('a text that the application takes out again when it is idle is not read back', async () => {
    const app = await bench.use(launchFixture(bench.rig, 'fickle', [toolkit]));
    const [{ id }, window] = [await app.control('Field'), await app.info()];
    for (const type of ['insertText', 'setText']) {
      for (let round = 0; round < 8; round++) {
        await app.control(({ name, value }) => name === 'Field' && value === '');
        await app.driver.perform(window, id, { type, text: 'Soon gone. '.repeat(10) }, signal);
        expect((await app.driver.text(window, id, { start: 0, count: 200 }, signal)).text, type).toBe('');
      }
    }
  });
});
