import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { cli } from '../rig/agent.ts';
import { programs } from './rig/programs.ts';
import { namesWith, selfTestOn } from './rig/self-test.ts';
import { startWine, windowsPath, type Wine } from './rig/wine.ts';

describe('under Wine, with nothing stood in', () => {
  let wine: Wine;
  beforeAll(async () => void (wine = await startWine({ uia: 'wine' })));
  afterAll(() => wine?.close());

  test('it runs to its end, passes nothing that Wine lacks, and reports nothing of another window', async () => {
    const theirs = await wine.openOrderForm({ title: 'Salaries of 2027' });
    onTestFinished(theirs.close);
    const before = await theirs.state();
    const report = path.join(wine.display.home, 'report.txt');
    const { code, checks } = await selfTestOn(wine, ['--report', windowsPath(report)]);
    const builds = ['winforms', 'wpf'].flatMap((toolkit) =>
      ['quirks', 'cases', 'twins'].map((part) => `${toolkit}-${part}: Build`),
    );
    expect(namesWith(checks, 'absent')).toEqual([
      ...['Capture by printwindow', 'Capture by wgc', 'Windows OCR', 'Save by menu'].map(
        (name) => `notepad: ${name}`,
      ),
      ...['save-as: A new name', 'calculator: A product', 'edge: A form', ...builds],
    ]);
    expect([code, namesWith(checks, 'failed')]).toEqual([1, ['explorer: Renaming a file']]);
    expect(namesWith(checks, 'ok')).toEqual(
      expect.arrayContaining(['notepad: Unicode keys', 'notepad: Close']),
    );
    expect(readFileSync(report, 'utf8')).toMatch(/^absent +wpf-twins: Build: /m);
    expect(readFileSync(report, 'utf8')).not.toContain('Salaries');
    expect(await theirs.state()).toEqual(before);
  }, 300_000);

  test("it names a client's job, its stripped environment, and a scanner", async () => {
    const temporary = windowsPath(wine.display.home);
    onTestFinished(wine.start(programs.standIns, temporary, 'saved.json').end);
    await wine.setAccountVariables({ TEMP: temporary });
    const { checks } = await selfTestOn(wine, ['--only', 'machine'], { AS_REAL_CLIENT: '1' });
    expect(checks.map(({ detail }) => detail).join('\n')).toMatch(
      /Quirk: a stripped environment.*Quirk: .* in a job.*Quirk: a scanner/s,
    );
  });

  test('a part that there is not is refused, with those that there are', async () => {
    const { code, stderr } = await wine.runNode(cli, ['doctor', '--self-test', '--only', 'excel']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('winforms-twins')]);
  });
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
