// One moment of each death. `npm run test:faults` takes more, and the faults that need root or more programs.
import { describe, test } from 'vitest';
import { deaths, killRenderers } from './deaths.ts';
import { moments } from './scene.ts';

describe.each(moments(1))('after %i input events', (moment) => {
  test.each(Object.keys(deaths))('%s dies', (name) => deaths[name](moment, { host: 'serve' }));
  test("the console's renderers die", () => killRenderers(moment));
});
