import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_FAILURE_BYTES, shortFailure } from './short-failures.ts';

const echo = fc
  .tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.integer({ min: 1, max: 5000 }))
  .map(([unit, times]) => unit.repeat(times));

test('a failure keeps its code and its last lines, whatever lies between', () => {
  fc.assert(
    fc.property(echo, (long) => {
      const { text } = shortFailure({ text: `not_found: ${long}\nnext: Look.\ninput_sent: no` });
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_FAILURE_BYTES);
      expect(text).toMatch(/^not_found: .*\nnext: Look.\ninput_sent: no$/s);
    }),
  );
});

test('one that is JSON stays JSON, with all its fields', () => {
  fc.assert(
    fc.property(echo, (long) => {
      const body = {
        status: 'error',
        message: long,
        data: { code: 'not_found', near: long.split('').slice(0, 3000) },
      };
      const { text } = shortFailure({ text: JSON.stringify(body) });
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_FAILURE_BYTES);
      expect(JSON.parse(text)).toMatchObject({ status: 'error', data: { code: 'not_found' } });
    }),
  );
});
