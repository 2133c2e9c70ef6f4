import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../native/helper/package-root.ts';
import { click, set, waitFor, workplace } from './workplace.ts';

const place = workplace();

test("Swing's table keeps its headers and refs, and its tabs and drop-down are worked", async () => {
  await mkdir(place.file('.local/share/applications'), { recursive: true });
  const command = `java "${path.join(packageRoot, 'e2e/fixtures/Stock.java')}"`;
  await place.write(
    '.local/share/applications/stock.desktop',
    `[Desktop Entry]\nType=Application\nName=Stock\nExec=${command}\n`,
  );
  await place.launch('Stock');
  await place.steps(waitFor('[name=Bolt]'));
  const [first, second] = [await place.ok('snapshot'), await place.ok('snapshot')];
  expect(second.ref('"12"')).toBe(first.ref('"12"'));
  expect((await place.ok('read_text', { selector: 'table' })).text).toContain(
    'Part\tCount\nNut\t30\nBolt\t12',
  );
  await place.confirmed('set_value', { ref: first.ref('"12"'), value: '70' });
  await place.steps(
    click('[name=Order]'),
    set('edit[name=Name]', 'Zoë'),
    set('combo box', 'Blue'),
    click('[name=Save]'),
  );
  await expect.poll(place.read('stock.txt')).toBe('70 Zoë Blue');
});
