import { readFileSync } from 'node:fs';
import semver from 'semver';
import { expect, test } from 'vitest';

const read = (file) => JSON.parse(readFileSync(new URL(`../${file}`, import.meta.url), 'utf8'));

test('every package that users install declares the oldest Node that we do', () => {
  const oldest = semver.minVersion(read('package.json').engines.node);
  const refusing = Object.entries(read('package-lock.json').packages).filter(
    ([, { dev, engines }]) => !dev && engines?.node && !semver.satisfies(oldest, engines.node),
  );
  expect(refusing.map(([name]) => name)).toEqual([]);
});
