import path from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../native/helper/package-root.ts';
import { click, waitFor, workplace } from './workplace.ts';

const place = workplace();

test.each(['gtk', 'qt'])(
  'a message of %s that came and went between two calls is told once',
  async (toolkit) => {
    const fixture = path.join(packageRoot, 'e2e/fixtures/passing.py');
    const app = await place.borrow(place.desktop.launch('/usr/bin/python3', [fixture, toolkit]));
    await place.steps(waitFor('button'));
    const replies = [await place.ok(...click('button'))];
    await expect.poll(app.output).toBe('gone\n');
    replies.push(await place.ok('snapshot'), await place.ok('snapshot'));
    expect(replies.filter(({ text }) => text.includes('"Not booked"'))).toHaveLength(1);
  },
);
