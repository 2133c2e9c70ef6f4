// `npm run test:self-test`: what the self-test says of an awkward machine, and how it ends early.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { programs } from '../rig/programs.ts';
import { selfTestOn } from '../rig/self-test.ts';
import { startWine, windowsPath, type Wine } from '../rig/wine.ts';

test("it names a client's job, its stripped environment, and a scanner", async () => {
  const wine = await startWine({ uia: 'wine' });
  onTestFinished(() => wine.close());
  const temporary = windowsPath(wine.display.home);
  onTestFinished(wine.start(programs.standIns, temporary, 'saved.json').end);
  await wine.setAccountVariables({ TEMP: temporary });
  const { checks } = await selfTestOn(wine, ['--only', 'machine'], { AS_REAL_CLIENT: '1' });
  expect(checks.map(({ detail }) => detail).join('\n')).toMatch(
    /Quirk: a stripped environment.*Quirk: .* in a job.*Quirk: a scanner/s,
  );
});

describe('with doubles', () => {
  let wine: Wine;
  beforeAll(async () => void (wine = await startWine({ uia: 'double', powerShell: 'double' })));
  afterAll(() => wine?.close());

  test.each([
    [
      'shows-only raises',
      ['the Value pattern changes only what shows', 'the provider raises its window at a pattern call'],
    ],
    [
      'ignores-value drop-down-value slow-editor',
      [
        'the Value pattern accepts a text and ignores it',
        'a drop-down offers the Value pattern and does not choose',
        'a slow editor garbles keys that come quickly',
      ],
    ],
  ])('it names the quirks %s, and no other', async (QUIRKS, named) => {
    const { checks } = await selfTestOn(wine, ['--only', 'winforms-quirks'], { QUIRKS });
    const others = checks.filter(({ status }) => status !== 'ok').map(({ detail }) => detail);
    expect(others).toEqual(named.map((quirk) => `Quirk: ${quirk}.`));
  });

  test("the person's Escape ends it, and closes what it had opened", async () => {
    const running = selfTestOn(wine, ['--only', 'winforms-cases', '--only', 'wpf-cases']);
    let isOver = false;
    void running.finally(() => (isOver = true));
    await expect.poll(() => wine.processIds('winforms-order.exe')).not.toEqual([]);
    // Wine hears a key only while one of its windows has the keyboard, and the forms come and go.
    await expect
      .poll(() => wine.display.person.press('escape').then(() => isOver), { interval: 500, timeout: 100_000 })
      .toBe(true);
    const { code, checks } = await running;
    expect([code, checks.at(-1)]).toEqual([
      1,
      { name: 'Ended early', status: 'failed', detail: 'Escape was pressed.' },
    ]);
    expect(checks.filter(({ name }) => name.startsWith('wpf'))).toEqual([]);
    await expect.poll(() => wine.processIds('winforms-order.exe')).toEqual([]);
  });
});
