// A page's box for a date or a time. Its value is written as in ISO 8601, whatever order it shows the parts in.
import type { Control, DatePart } from '../../../contract/index.ts';
import { tap } from '../../../keys/chord.ts';
import type { Sender } from '../../input/foreground.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { byRoute, type Job } from '../by-route.ts';
import { readBackValue } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { leaveAndReturn } from '../text/leaving.ts';
import { focusTarget } from '../text/typing.ts';
import { unfit } from './field.ts';

type Digits = Partial<Record<DatePart['unit'], string>>;

const MONTH = String.raw`(?<year>\d{4})-(?<month>0[1-9]|1[0-2])`;
const DATE = String.raw`${MONTH}-(?<day>\d\d)`;
const TIME = String.raw`(?<hour>[01]\d|2[0-3]):(?<minute>[0-5]\d)(:(?<second>[0-5]\d))?`;

const spellings: Record<string, [pattern: string, example: string]> = {
  date: [DATE, 'a date written as 2030-01-31'],
  time: [TIME, 'a time written as 13:45'],
  'datetime-local': [`${DATE}T${TIME}`, 'a date and time written as 2030-01-31T13:45'],
  month: [MONTH, 'a month written as 2030-01'],
  week: [String.raw`(?<year>\d{4})-W(?<week>0[1-9]|[1-4]\d|5[0-3])`, 'a week written as 2030-W05'],
  color: ['#[0-9a-fA-F]{6}', 'a colour written as #ff8800'],
};

export function isDateBox({ inputType = '' }: Control): boolean {
  return Object.hasOwn(spellings, inputType);
}

export async function setDateBox(job: Job<Placed>, given: string): Promise<Acted> {
  const { step, actor, target } = job;
  const { control, holder } = target;
  const [pattern, example = ''] = spellings[control.inputType ?? ''] ?? [];
  const value = given.trim().replace(/^([\d-]{10}) /, '$1T');
  const match = new RegExp(`^${pattern}$`).exec(value);
  const digits: Digits = match?.groups ?? {};
  const { year, month, day } = digits;
  const isDay =
    !day || new Date(Date.UTC(Number(year), Number(month) - 1, Number(day))).getUTCDate() === Number(day);
  if ((value && !match) || !isDay) throw unfit(control, example, given);
  const setText = { type: 'setText', text: value, endsEdit: true } as const;
  const plain = (text: string) => text.toLowerCase().replace(/(\d\d:\d\d):00$/, '$1');
  return byRoute(job, 'set_value', {
    semantic: () => actor.tryPerform(target, setText),
    async raw(sender) {
      if (control.parts) await typeParts(job, sender, control.parts, digits);
      else await actor.perform(target, setText, 'input');
    },
    movesFocus: true,
    verify: () =>
      readBackValue(step, async () => {
        const { value: held = '' } = await new WindowReader(step).read(holder, control.id);
        return plain(held) === plain(value) ? undefined : held;
      }),
  });
}

async function typeParts(job: Job<Placed>, sender: Sender, parts: readonly DatePart[], digits: Digits) {
  const { step, actor, target } = job;
  const { holder } = target;
  const hour = Number(digits.hour);
  const hasPeriod = parts.some(({ unit }) => unit === 'period');
  const onTwelveHours = { hour: String(hour % 12 || 12).padStart(2, '0'), period: hour < 12 ? 'a' : 'p' };
  const typed: Digits = digits.hour
    ? { ...digits, second: digits.second ?? '00', ...(hasPeriod && onTwelveHours) }
    : digits;
  let last: Placed | undefined;
  for (const { id, unit } of parts) {
    last = { control: await new WindowReader(step).read(holder, id), holder };
    await focusTarget(step, actor, sender, last);
    const text = typed[unit];
    await sender.send(text ? [{ type: 'text', text }] : tap({ modifiers: [], key: 'backspace' }));
  }
  if (last) await leaveAndReturn(step, actor, last, sender);
}
