import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';
import { fixtureArguments, readStateFile } from '../conformance/fixture.ts';
import { ORDER } from '../rig/order-workflow.ts';
import { goTo } from './fixtures.ts';

export const codeIn = (page) => page.getByRole('textbox', { name: 'The workflow’s text' });

export async function openWorkflow(page, id) {
  await goTo(page, 'Workflows');
  await page
    .getByRole('region', { name: 'Library' })
    .getByRole('link', { name: new RegExp(`^${id}( |$)`) })
    .click();
}

/** `order` for the order form in GTK. Its steps wait long enough, but for the one that first misses Submit. */
export const GTK_ORDER = ORDER.replace('order-form', 'order-form-gtk')
  .replace('40ms', '10s')
  .replace('      # The form', '        timeout: 3s\n$&');

/** The GTK order form after an update, in which Submit has become "Place order" at the other end of its row. */
export async function launchUpdatedForm(desktop) {
  const fixtures = path.join(packageRoot, 'e2e', 'fixtures');
  const [script, stateFile] = ['order-form-gtk.py', 'updated.json'].map((name) =>
    path.join(desktop.home, name),
  );
  const source = readFileSync(path.join(fixtures, 'order-form-gtk.py'), 'utf8');
  writeFileSync(
    script,
    source.replace(/( +button\()"Submit"(.*\n)((?: +button.*\n)+)/, '$3$1"Place order"$2'),
  );
  const args = ['-B', script, ...fixtureArguments(stateFile, {})];
  const app = await desktop.launch('/usr/bin/python3', args, { PYTHONPATH: fixtures });
  return { ...app, state: () => readStateFile(stateFile) };
}
