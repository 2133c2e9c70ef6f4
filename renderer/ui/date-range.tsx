import { Field } from './fields.tsx';

/** Two days as a date input gives them; an empty one is open. */
interface DayRange {
  from: string;
  to: string;
}

export const anyDay: DayRange = { from: '', to: '' };

/** From the start of the first local day to the end of the last. */
export function timesOf({ from, to }: DayRange): { from?: number; to?: number } {
  return {
    from: from ? Date.parse(`${from}T00:00:00.000`) : undefined,
    to: to ? Date.parse(`${to}T23:59:59.999`) : undefined,
  };
}

export function DayRangeFields({ range, onChange }: { range: DayRange; onChange(range: DayRange): void }) {
  return (
    <>
      <Field label="From">
        <input
          type="date"
          max="9999-12-31"
          value={range.from}
          onChange={(event) => onChange({ ...range, from: event.target.value })}
        />
      </Field>
      <Field label="To">
        <input
          type="date"
          max="9999-12-31"
          value={range.to}
          onChange={(event) => onChange({ ...range, to: event.target.value })}
        />
      </Field>
    </>
  );
}
