import { goTo } from './fixtures.ts';

export const codeIn = (page) => page.getByRole('textbox', { name: 'The workflow’s text' });

export async function openWorkflow(page, id) {
  await goTo(page, 'Workflows');
  await page.getByRole('link', { name: new RegExp(`^${id}( |$)`) }).click();
}
