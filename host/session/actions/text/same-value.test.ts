import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactDecimal, isSameValue, respellMoment } from './same-value.ts';

// prettier-ignore
test.each([
  ['007', '7', 'number'], ['1.50', '1.5', 'number'], ['1234.5', '1.234,50 €', 'number'], ['1e3', '1,000', 'number'],
  ['-5', '(5.00)', 'number'], ['12', '12 kg', 'number'], ['12.5', '12.50', 'text'], ['1234.5', '$1,234.50', 'text'],
  ['5551234567', '(555) 123-4567', 'text'], ['555-123-4567', '(555) 123 4567', 'text'], ['', '(   )   -', 'text'],
  ['4111111111111111', '4111 1111 1111 1111', 'text'], ['4111 1111 1111 1111', '4111111111111111', 'text'],
  ['123456789', '123 456 789', 'text'], ['AB123', 'AB-123', 'text'], ['01022030', '01/02/2030', 'text'],
  ['0612345678', '06.12.34.56.78', 'text'], ['1/2/2030', '01/02/2030', 'text'], ['2030-01-31', '31.01.2030', 'text'],
  ['2030-01-31', 'Jan 31, 2030', 'text'], ['2030-01-31', '1/31/30', 'text'], ['9:05', '09:05:00', 'text'],
  ['13:45', '1:45 PM', 'text'], ['2/3/2026', '02/03/26', 'text'], ['1/5/26', '01/05/26', 'text'],
])('%j is held as %j by a %s field', (wanted, held, field) => expect(isSameValue(wanted, held, field)).toBe(true));

// prettier-ignore
test.each([
  ['007', '7', 'text'], ['7', '007', 'text'], ['1.10', '1.1', 'text'], ['AB-123456', 'AB-12', 'text'],
  ['1250', '12.50', 'text'], ['12.50', '1250', 'text'], ['-5', '5', 'text'], ['5', '-5', 'text'], ['12', '120', 'text'],
  ['1.239', '1.24', 'number'], ['1.234', '1,234.00', 'number'], ['5000000.004', '5000000', 'number'],
  ['9007199254740993', '9007199254740992', 'number'], ['12 kg', '12', 'text'], ['12%', '12', 'number'],
  ['1,50', '150', 'text'], ['1/2', '12', 'text'], ["O'Brien", 'OBrien', 'text'], ['Ann Lee', 'AnnLee', 'text'],
  ['Hello!', 'Hello', 'text'], ['ab', 'AB', 'text'], ['+4930123456', '4930123456', 'text'], ['5', '', 'number'],
  ['31/01/2030', '31/01/20', 'text'], ['01/02/2030', '02/01/2030', 'text'], ['2030-01-31', '2030-01-30', 'text'],
  ['1 Jan 2030', '1 Feb 2030', 'text'], ['2/3/2026', '02/03/25', 'text'], ['1.5.26', '01.05.26', 'text'],
  ['13:45', '1:45', 'text'], ['', '0', 'number'], ['', 'x', 'text'], ['12345678-', '12345678', 'text'],
])('%j is not held as %j by a %s field', (wanted, held, field) => expect(isSameValue(wanted, held, field)).toBe(false));

test('a text that was cut short is never the same', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0012.,-/: aB'), minLength: 1 });
  fc.assert(
    fc.property(text, text, (start, rest) => !isSameValue(start + rest, start, 'text')),
    { numRuns: 3000 },
  );
});

test('two decimals have one spelling exactly if they are equal', () => {
  const spelled = (units, places, zeros) => {
    const digits = String(units).padStart(places + zeros + 1, '0');
    const point = digits.length - places;
    return `${digits.slice(0, point)}.${digits.slice(point)}${'0'.repeat(zeros)}`;
  };
  const units = fc.bigInt({ min: 0n, max: 10n ** 30n });
  fc.assert(
    fc.property(units, fc.nat(20), fc.nat(3), (number, places, zeros) => {
      const exact = exactDecimal(spelled(number, places, 0));
      expect(exactDecimal(spelled(number, places, zeros))).toBe(exact);
      expect(exactDecimal(spelled(number + 1n, places, zeros))).not.toBe(exact);
    }),
  );
});

// prettier-ignore
test.each([
  ['2026-01-15', '12/25/2020', '01/15/2026'], ['2026-01-15', '25/12/20', '15/01/26'], ['2026-01-15', '03.04.2020', '15.01.2026'],
  ['2026-01-15', '2020/03/04', '2026/01/15'], ['1/15/26', '03/04/2020', '1/15/26'], ['14:05', '09:30', '14:05'],
  ['2026-01-15', '03/04/2020', undefined], ['15.01.2026', '03/04/2020', undefined], ['14:05', '9:30 AM', undefined],
])('%j is typed in a box that shows %j as %j', (wanted, shown, typed) => expect(respellMoment(wanted, shown)).toBe(typed));
