/** Whether a field that shows `held` has the value `wanted`, perhaps in a spelling of its own. */
export function isSameValue(wanted: string, held: string, field: 'number' | 'text'): boolean {
  if (wanted === held) return true;
  // What a full field drops is lost, even if that is only a mark or a zero.
  if (field === 'text' && wanted.startsWith(held)) return false;
  if (Math.max(wanted.length, held.length) > MAX_RESPELLED_LENGTH) return false;
  if (isSameMoment(wanted, held)) return true;
  // As a caller writes a number, a point is a decimal point. Only a field groups thousands by one.
  const plain = exactDecimal(wanted);
  const [asked, shown] = [plain === undefined ? readingsOf(wanted) : [plain], readingsOf(held)];
  if (!asked.length || !shown.length) return isMasked(wanted, held);
  if (!asked.some((reading) => shown.includes(reading))) return false;
  // A text field may add a currency or decimal places, but what it drops is lost.
  const [before, after] = [lettersAndDigits(wanted), lettersAndDigits(held)];
  if (field === 'number') return unitOf(held).includes(unitOf(wanted));
  return after.startsWith(before) && /^0*$/.test(after.slice(before.length)) && keepsMarks(wanted, held);
}

const MAX_RESPELLED_LENGTH = 400;
const MAX_EXPONENT = 400;
/** A telephone or card number is as long as this, and is the same with or without its spaces and dashes. */
const LONG_NUMBER_DIGITS = 7;

/** One spelling for each decimal number, of any length; nothing if it is not one. */
export function exactDecimal(text: string): string | undefined {
  const [, sign, whole = '', fraction = '', exponent = '0'] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text.trim()) ?? [];
  if (!(whole + fraction) || Math.abs(Number(exponent)) > MAX_EXPONENT) return undefined;
  const digits = (whole + fraction).replace(/^0+/, '');
  let length = digits.length;
  while (digits[length - 1] === '0') length--;
  if (!length) return '0';
  const power = Number(exponent) - fraction.length + digits.length - length;
  return `${sign === '-' ? '-' : ''}${digits.slice(0, length)}e${power}`;
}

/** The numbers that a text may mean, whatever currency or unit is around it. "1,234" has two. */
export function readingsOf(text: string): string[] {
  const plain = exactDecimal(text);
  const [, before = '', body = '', after = ''] =
    /^([^\d.,]*)([.,]?\d(?:[\d.,'’\s]*\d)?)(\D*)$/.exec(text.trim()) ?? [];
  const sign = /[-−]/.test(before) || after === '-' || (/^\(/.test(before) && after === ')') ? '-' : '';
  // "AB-12" is a code, and no negative number.
  if (/\p{L}-$/u.test(before)) return [];
  const readings = plain === undefined ? [] : [plain];
  for (const point of body ? '.,' : '') {
    const [whole = '', fraction = '', ...more] = body.split(point);
    const isGrouped = /^\d*$|^[1-9]\d{0,2}(\D\d{2,3})*\D\d{3}$/.test(whole);
    const reading = exactDecimal(`${sign}${whole.replace(/\D/g, '')}.${fraction}`);
    if (isGrouped && !more.length && reading !== undefined) readings.push(reading);
  }
  return readings;
}

function unitOf(text: string): string {
  return exactDecimal(text) === undefined ? text.replace(/[^\p{L}%]/gu, '') : '';
}

function lettersAndDigits(text: string): string {
  return text.replace(/[^\p{L}\p{M}\p{N}]/gu, '');
}

/** Signs, currencies and the like, as against the punctuation that only groups digits. */
function keepsMarks(wanted: string, held: string): boolean {
  return [...wanted.replace(/[\p{L}\p{M}\p{N}\s.,'’]/gu, '')].every((mark) => held.includes(mark));
}

/** The same letters and digits, with the punctuation of an input mask put in. */
function isMasked(wanted: string, held: string): boolean {
  const content = lettersAndDigits(wanted);
  if (
    content !== lettersAndDigits(held) ||
    /[^\p{L}\p{M}\p{N}\s\-+()/.:_#]/u.test(withoutShared(held, wanted))
  )
    return false;
  if (wanted && !content) return false;
  // What stands before each letter or digit, and after the last.
  const gapsOf = (text: string) => text.split(/[\p{L}\p{M}\p{N}]/u);
  const shown = gapsOf(held);
  const isLongNumber = content.replace(/\D/g, '').length >= LONG_NUMBER_DIGITS;
  const isDecimal = exactDecimal(wanted) !== undefined;
  return gapsOf(wanted).every((gap, index) => {
    const other = shown[index] ?? '';
    if (other.includes(gap)) return true;
    if (isDecimal || !/\d/.test(content) || !/^[\s\-()/.:]+$/.test(gap)) return false;
    if (index === 0 && gap.includes('-')) return false;
    return other !== '' || (isLongNumber && /^[\s\-()]+$/.test(gap));
  });
}

function withoutShared(text: string, other: string): string {
  return [...text].filter((character) => !other.includes(character)).join('');
}

const months = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = /(?:^|[\sT])(\d{1,2}):(\d{2})(?::(\d{2}))?\s*(?:([ap])\.?m\.?)?$/i;

/** A date, a time of day or both, in two spellings. */
function isSameMoment(wanted: string, held: string): boolean {
  const [asked, shown] = [momentOf(wanted), momentOf(held)];
  if (!asked || !shown || asked.seconds !== shown.seconds) return false;
  if (!asked.date || !shown.date) return asked.date === shown.date;
  // A year of two digits is either the field's spelling or all that is left of a year that was cut short.
  if (wanted.startsWith(held)) return false;
  const [meant, offered] = [datesOf(asked.date), datesOf(shown.date)];
  const numbersOf = (date: string) => date.match(/\d+/g)?.map(Number) ?? [];
  const shortens = !/\d{4}/.test(shown.date);
  const inOrder = numbersOf(asked.date).map((number) => (shortens ? number % 100 : number));
  // "1.5.26" may be a version, whose zeros count.
  const isDate = meant.length > 0 && /\d{4}|\//.test(wanted) && !/\p{L}/u.test(asked.date);
  if (isDate && inOrder.join() === numbersOf(shown.date).join()) return true;
  // "01/02/2030" does not say which day it means, so no other order can be known to be the same.
  const [only, ...others] = /\d{4}/.test(asked.date) ? meant : [];
  return only !== undefined && !others.length && offered.some((date) => only.endsWith(date));
}

function momentOf(text: string): { date: string; seconds?: number } | undefined {
  const time = TIME.exec(text.trim());
  const date = text.trim().slice(0, time?.index).replace(/,$/, '').trim();
  if (!time) return date ? { date } : undefined;
  const [, hour, minute, second = 0, half] = time;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  return { date, seconds: (hours * 60 + Number(minute)) * 60 + Number(second) };
}

/** Each day that a date may mean, as "year-month-day" with the year as it is written. */
function datesOf(text: string): string[] {
  const [first = '', second = '', third = '', ...more] = text
    .toLowerCase()
    .split(/[\s,./-]+/)
    .filter(Boolean);
  if (more.length) return [];
  const orders = /^\d{4}$/.test(first)
    ? [[first, second, third]]
    : [
        [third, second, first],
        [third, first, second],
      ];
  const days = orders.flatMap(([year = '', month = '', day = '']) => {
    const number = /^\d{1,2}$/.test(month) ? Number(month) : months.indexOf(month.slice(0, 3)) + 1;
    const fits = /^(\d\d){1,2}$/.test(year) && number >= 1 && number <= 12 && /^[0-3]?\d$/.test(day);
    return fits ? [`${year}-${number}-${Number(day)}`] : [];
  });
  return [...new Set(days)];
}

export function isDateOrTime(text: string): boolean {
  const { date = '', seconds } = momentOf(text) ?? {};
  return date ? datesOf(date).length > 0 : seconds !== undefined;
}

/**
 * What to type for `wanted` in a box that shows a date or time as `shown` does. Nothing, if it is written otherwise and
 * `shown` does not tell which of its numbers is the day.
 */
export function respellMoment(wanted: string, shown: string): string | undefined {
  const shapeOf = (text: string) =>
    text
      .trim()
      .replace(/^\d{4}/, 'Y')
      .replace(/\d+/g, '9')
      .replace(/\p{L}+/gu, (word) => (word === 'Y' ? word : 'a'));
  if (shapeOf(wanted) === shapeOf(shown)) return wanted.trim();
  const [, year = '', month = '', day = ''] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(wanted.trim()) ?? [];
  const [, first = '', gap = '', second = '', third = ''] =
    /^(\d+)(\D)(\d+)\D(\d+)$/.exec(shown.trim()) ?? [];
  if (!year || !first) return undefined;
  if (first.length === 4) return [year, month, day].join(gap);
  const isDayFirst = Number(first) > 12 || (Number(second) <= 12 && gap === '.');
  if (!isDayFirst && Number(second) <= 12 && day !== month) return undefined;
  return [...(isDayFirst ? [day, month] : [month, day]), year.slice(-third.length)].join(gap);
}
