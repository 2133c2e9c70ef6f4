import fc from 'fast-check';
import { expect, test } from 'vitest';
import { columnNames } from './columns.ts';
import { ByNumber, ByOverlap } from './stitching.ts';

const ROW_HEIGHT = 20;
/** Of so few texts that rows are often equal. */
const tables = fc.array(fc.constantFrom('a', 'b', ''), { minLength: 1, maxLength: 60, size: 'max' });
const moves = fc.array(fc.integer({ min: 0, max: 12 }), { maxLength: 30, size: 'max' });

test.each([
  ['their numbers', () => new ByNumber(), ({ index }) => ({ index })],
  ['their places', () => new ByOverlap(true), ({ index }) => ({ top: index * ROW_HEIGHT })],
  ['the controls that draw them', () => new ByOverlap(false), ({ index }) => ({ key: `row ${index}` })],
])('rows that are known by %s are joined rightly, and a gap is never closed', (_, begin, told) => {
  fc.assert(
    fc.property(tables, moves, (texts, strides) => {
      const stitching = begin();
      const view = (first) =>
        texts.slice(first, first + 8).map((text, at) => ({
          index: at,
          top: 0,
          bottom: 0,
          cells: [text],
          ...told({ index: first + at }),
        }));
      let first = 0;
      stitching.add(view(0));
      for (const stride of strides) {
        const next = Math.min(first + stride, Math.max(0, texts.length - 8));
        if (stitching.add(view(next))) first = next;
        else expect(stride).toBeGreaterThanOrEqual(8);
        expect(stitching.rows.map(({ cells }) => cells[0])).toEqual(texts.slice(0, first + 8));
      }
    }),
  );
});

test('every column has a name of its own, and a header that is the only one of its kind stays', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom('', 'A', 'A 2', 'Column 1', 'Column 2')), (headers) => {
      const names = columnNames({ headers, rows: [] });
      expect(new Set(names.filter(Boolean)).size).toBe(headers.length);
      headers.forEach(
        (header, at) => header && headers.indexOf(header) === at && expect(names[at]).toBe(header),
      );
    }),
  );
});
