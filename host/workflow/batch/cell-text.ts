import { Decimal } from 'decimal.js';
import { format, getFormatFromId, getFormatInfo, getLocale } from 'numfmt';

/** All that a spreadsheet keeps of a number. */
const DIGITS = 15;
const DAYS_FROM_1900_TO_1904 = 1462;
/** The built-in dates that a spreadsheet shows in the way of the computer's region. */
const regionalIds = new Map([
  ['m/d/yy', 14],
  ['m/d/yy h:mm', 22],
]);

export interface Showing {
  locale: string;
  is1904: boolean;
}

/** The text that a spreadsheet shows in a column that is wide enough. Throws what is wrong, if it shows no true one. */
export function numberText(value: number, written = 'General', { locale, is1904 }: Showing): string {
  const regional = regionalIds.get(written);
  const pattern = (regional && getFormatFromId(regional, locale)) || written;
  const { type, isDate } = getFormatInfo(pattern);
  if (Math.abs(value) >= 10 ** DIGITS && type !== 'scientific')
    throw new RangeError(`has more than ${DIGITS} digits, and a spreadsheet loses the rest`);
  // Excel would round these to the column's width, and show 123456789012 as 1.23457E+11.
  if (/^(general|@)$/i.test(pattern))
    return new Decimal(value.toPrecision(DIGITS)).toFixed().replace('.', getLocale(locale)?.decimal ?? '.');
  const isDay = isDate && type !== 'time';
  try {
    const serial = value + (is1904 && isDay ? DAYS_FROM_1900_TO_1904 : 0);
    return format(pattern, serial, { locale, dateErrorThrows: true, dateSpanLarge: false }).trim();
  } catch {
    throw new RangeError(`holds ${value}, which its format cannot show`);
  }
}
