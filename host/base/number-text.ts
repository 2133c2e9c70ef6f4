import { Decimal } from 'decimal.js';
import { DeskhandError } from '../../native/port/index.ts';

/** A double keeps any 15 digits. */
const SURE_DIGITS = 15;

/** A JSON number that was sent for a text. Reading the JSON may already have rounded a long one, so that is refused. */
export function numberAsText(number: number): string {
  const decimal = new Decimal(number);
  if (Number.isInteger(number) ? Number.isSafeInteger(number) : decimal.precision() <= SURE_DIGITS)
    return decimal.toFixed();
  throw new DeskhandError(
    'invalid_request',
    `The number ${number} has too many digits to come through JSON unchanged.`,
    {
      hint: 'Send it as a string.',
    },
  );
}
