// `npm run screenshots`: takes the pictures of docs/editor.md from a real run.
import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';
import { addToLibrary } from '../rig/order-workflow.ts';
import { GTK_ORDER, launchUpdatedForm, openWorkflow } from './editor-fixtures.ts';
import { button, expect, requestIn, test } from './fixtures.ts';

const image = (name) => path.join(packageRoot, 'docs', 'images', `${name}.png`);

test('a failure that can be mended, and the editor', async ({ page, desktop, deskhand }) => {
  await launchUpdatedForm(desktop);
  const doubt = '        doubt: Nothing in the window showed that the quantity was taken.\n';
  addToLibrary(deskhand.home, 'order.yaml', GTK_ORDER.replace('      - intent: send it', `${doubt}$&`));
  await openWorkflow(page, 'order');
  await button(page, 'Use the example for customer').click();
  await button(page, 'Run').click();
  await button(requestIn(page), 'Allow').click();
  await expect(page.locator('.failure-picture .picture-mark').first()).toBeVisible();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: image('failure') });

  await button(page, 'Use the button “Place order”').click();
  await expect(page.getByText('The workflow is mended.')).toBeVisible();
  await page.getByRole('link', { name: 'Edit the step' }).click();
  await expect(page.locator('[aria-current=step]')).toContainText('enter the customer');
  await page.mouse.move(0, 0);
  await page.screenshot({ path: image('editor') });
});
