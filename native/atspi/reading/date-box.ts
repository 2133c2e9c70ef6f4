// A page's box for a date or a time, which a browser shows as one small box for each part.
import type { Control, DatePart } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';

type Unit = DatePart['unit'];

interface Part {
  id: string;
  name: string;
  text: string;
  /** Firefox tells none. */
  max?: number;
}

// prettier-ignore
const LANGUAGES = [
  'en', 'de', 'fr', 'es', 'pt', 'it', 'nl', 'da', 'nb', 'sv', 'fi', 'pl', 'cs', 'sk', 'hu', 'ro', 'bg', 'ru', 'uk', 'el',
  'tr', 'he', 'ar', 'hi', 'th', 'vi', 'id', 'ja', 'ko', 'zh',
];
let unitsByName: Map<string | undefined, Unit> | undefined;

function unitNamed(name: string): Unit | undefined {
  unitsByName ??= new Map(
    LANGUAGES.flatMap((language) => {
      const names = new Intl.DisplayNames(language, { type: 'dateTimeField' });
      return (['year', 'month', 'day'] as const).map(
        (unit) => [names.of(unit)?.toLowerCase(), unit] as const,
      );
    }),
  );
  return unitsByName.get(name.toLowerCase());
}

async function partsOf(node: Accessible): Promise<Part[]> {
  const below = (await node.children()).map(async (child): Promise<Part[]> => {
    const role = await child.role();
    if (role !== 'spin button' && role !== 'entry') return role === 'section' ? partsOf(child) : [];
    const [name, text, max] = await Promise.all([
      child.name(),
      child.app.toolkit === 'firefox'
        ? child.ask<string>('Text', 'GetText', 'ii', 0, -1)
        : child
            .ask<Record<string, string>>('Accessible', 'GetAttributes')
            .then(({ valuetext = '' }) => valuetext),
      role === 'entry' ? 2 : child.get<number>('Value', 'MaximumValue').catch(ifUnanswered),
    ]);
    return [{ id: child.id, name, text, max }];
  });
  return (await Promise.all(below)).flat();
}

function unitOfDate({ name, max }: Part): Unit | undefined {
  if (!max) return unitNamed(name);
  return max <= 12 ? 'month' : max <= 31 ? 'day' : max <= 53 ? 'week' : 'year';
}

/** Without `parts` where they cannot be told apart. */
export async function readDateBox(node: Accessible, inputType: string): Promise<Partial<Control>> {
  const found = await partsOf(node);
  const ofDate = { time: 0, month: 2, week: 2 }[inputType] ?? 3;
  const clock: Unit[] = ['hour', 'minute', 'second'];
  const parts = found.flatMap((part, index) => {
    const unit = index < ofDate ? unitOfDate(part) : part.max === 2 ? 'period' : clock.shift();
    return unit ? [{ ...part, unit }] : [];
  });
  if (!parts.length || parts.length < found.length) return {};
  const textOf = (wanted: Unit) => parts.find(({ unit }) => unit === wanted)?.text;
  const [period, hour] = [textOf('period'), Number(textOf('hour'))];
  const of24 = period ? (hour % 12) + (/^p/i.test(period) ? 12 : 0) : hour;
  const date = [textOf('year'), textOf('month'), textOf('day'), textOf('week')?.replace(/^/, 'W')];
  const time = textOf('hour') ? [String(of24).padStart(2, '0'), textOf('minute'), textOf('second')] : [];
  const written = [date.filter(Boolean).join('-'), time.filter(Boolean).join(':')].filter(Boolean).join('T');
  const isWhole = parts.every(({ unit, text }) => (unit === 'period' ? /\p{L}/u : /^\d+$/).test(text));
  return {
    role: 'edit',
    inputType,
    parts: parts.map(({ id, unit }) => ({ id, unit })),
    value: isWhole ? written : '',
    multiline: undefined,
    readOnly: undefined,
  };
}
