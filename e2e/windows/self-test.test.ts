import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { cli } from '../rig/agent.ts';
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

  test('a part that there is not is refused, with those that there are', async () => {
    const { code, stderr } = await wine.runNode(cli, ['doctor', '--self-test', '--only', 'excel']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('winforms-twins')]);
  });
});
