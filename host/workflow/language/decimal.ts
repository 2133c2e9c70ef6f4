import { Decimal } from 'decimal.js';
import { limits } from './limits.ts';
import { mistake } from './mistake.ts';

/** Its precision is the library's greatest, so sums and products are never rounded. */
export const Exact = Decimal.clone({ precision: 1e9, rounding: Decimal.ROUND_HALF_UP });
export type Exact = Decimal;

const Quotient = Decimal.clone({ precision: 34, rounding: Decimal.ROUND_HALF_EVEN });

/** A longer exponent is more likely part of a code, such as 12e4567, than a number. */
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i;

export function parseDecimal(text: string): Exact | undefined {
  return NUMBER.test(text.trim()) ? new Exact(text.trim()) : undefined;
}

export function multiply(a: Exact, b: Exact): Exact {
  requireQuick(a, b);
  return a.times(b);
}

export function divide(a: Exact, b: Exact): Exact {
  requireQuick(a, b);
  if (b.isZero()) throw mistake('Division by zero.');
  return new Exact(new Quotient(a).dividedBy(b));
}

/** Of the whole parts, as the format has it. */
export function remainder(a: Exact, b: Exact): Exact {
  requireQuick(a, b);
  if (b.trunc().isZero()) throw mistake('Division by zero.');
  return a.trunc().modulo(b.trunc());
}

/** These take time by the square of the length, during which Stop could not be heard. */
function requireQuick(...operands: Exact[]): void {
  if (operands.every((operand) => operand.precision(true) <= limits.factorDigits)) return;
  throw mistake(`A number to multiply or divide is over the limit of ${limits.factorDigits} digits.`);
}
