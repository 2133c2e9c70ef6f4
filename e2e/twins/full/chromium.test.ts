import { expect, onTestFinished, test } from 'vitest';
import { describeTwins } from '../bench.ts';
import { pageTwins, startPageTwins } from '../page-fixtures.ts';

describeTwins('chromium', pageTwins('chromium'));

test('a slider that a script moves back is not confirmed', async () => {
  const twin = await startPageTwins('chromium', 'rigged');
  onTestFinished(() => twin.close());
  const call = await twin.caller('act and input');
  await twin.fixture.show('slider/undoes100');
  const reply = await call('set_value', { selector: 'document >> slider', value: '9' });
  expect([reply.confirmed, reply.text]).toEqual([false, expect.stringContaining('It now holds "5"')]);
});
