import { Field } from './fields.tsx';
import { useParam } from './route.ts';

const timeOf = (day: string, time: string) => (day && Date.parse(`${day}T${time}`)) || undefined;

/** From the start of the first local day or minute that the address names to the end of the last. */
export function usePeriod(): { from?: number; to?: number } {
  const [[from], [to], [fromTime], [toTime]] = [
    useParam('from'),
    useParam('to'),
    useParam('from_time'),
    useParam('to_time'),
  ];
  return {
    from: timeOf(from, `${fromTime || '00:00'}:00.000`),
    to: timeOf(to, `${toTime || '23:59'}:59.999`),
  };
}

function Bound({ name, label, withTime }: { name: string; label: string; withTime?: boolean }) {
  const [day, setDay] = useParam(name);
  const [time, setTime] = useParam(`${name}_time`);
  return (
    <>
      <Field label={label}>
        <input type="date" max="9999-12-31" value={day} onChange={({ target }) => setDay(target.value)} />
      </Field>
      {withTime && day && (
        <Field label={`${label} (time)`}>
          <input type="time" value={time} onChange={({ target }) => setTime(target.value)} />
        </Field>
      )}
    </>
  );
}

export function PeriodFields({ withTimes }: { withTimes?: boolean }) {
  return (
    <>
      <Bound name="from" label="From" withTime={withTimes} />
      <Bound name="to" label="To" withTime={withTimes} />
    </>
  );
}
