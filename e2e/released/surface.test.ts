// surface.txt is what surfaceOf() gave for the release 2c128a8. Its lines are never edited.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { cli, serveHost } from '../rig/agent.ts';
import { temporaryHome } from '../rig/mock-host.ts';
import { breaks, parseSurface, surfaceOf } from './surface.ts';

const released = parseSurface(readFileSync(new URL('surface.txt', import.meta.url), 'utf8'));

test('no released tool, argument, value, command, flag, route or workflow key has gone or become required', async () => {
  const host = await serveHost({ env: { HOME: temporaryHome(), DESKHAND_DRIVER: 'mock' } });
  onTestFinished(() => host.close());
  expect(breaks(released, await surfaceOf(cli, host))).toEqual([]);
});

test('the comparison finds each kind of break, and lets new things be', () => {
  const now = new Map(released);
  now.delete('deskhand > run > --resume');
  now.set('deskhand tools > click > route', true);
  now.set('workflow > Step > reason', true);
  now.set('deskhand tools > new_tool', false).set('deskhand tools > new_tool > window', true);
  expect(breaks(released, now)).toEqual([
    'gone: deskhand > run > --resume',
    'now required: deskhand tools > click > route',
    'now required: workflow > Step > reason',
  ]);
});
