import { expect, onTestFinished, test } from 'vitest';
import { startNativeTwin } from '../native-fixtures.ts';

test('GTK 4.8: an option is chosen by its beginning, after the list has scrolled past it', async () => {
  const twin = await startNativeTwin('GTK 4.8');
  onTestFinished(twin.close);
  const call = await twin.caller('act and input');
  await twin.fixture.show('labelled dropdown');
  const reply = await call('set_value', { selector: '[role=combo box][name=Field]', value: 'Port 20' });
  expect(reply.confirmed, reply.text).toBe(true);
  expect((await twin.fixture.model()).kept).toBe('Port 20 (spare)');
}, 120_000);
