import type { BatchPreview, SheetRequest } from '../../../host/contract/index.ts';
import { Field } from '../../ui/index.ts';

export type Choices = Pick<SheetRequest, 'sheet' | 'encoding' | 'key' | 'columns'>;

interface Props {
  preview: BatchPreview;
  choices: Choices;
  onChange(choices: Choices): void;
}

const encodings = {
  'utf-8': 'Unicode (UTF-8)',
  'windows-1252': 'Excel in Western Europe and the Americas',
  'windows-1250': 'Excel in Central Europe',
  'windows-1251': 'Excel in Cyrillic',
  'windows-1253': 'Excel in Greek',
  'windows-1254': 'Excel in Turkish',
  'windows-1255': 'Excel in Hebrew',
  'windows-1256': 'Excel in Arabic',
  'windows-1257': 'Excel in the Baltic',
  'windows-1258': 'Excel in Vietnamese',
  'windows-874': 'Excel in Thai',
  shift_jis: 'Excel in Japanese',
  gbk: 'Excel in simplified Chinese',
  big5: 'Excel in traditional Chinese',
  'euc-kr': 'Excel in Korean',
  macintosh: 'Excel on older Macs',
  'utf-16le': 'Unicode (UTF-16)',
};

function Choice(props: {
  label: string;
  value?: string;
  options: [value: string, label: string][];
  onChange(value: string): void;
}) {
  const { label, value = '', options, onChange } = props;
  return (
    <Field label={label}>
      <select value={value} onChange={(event) => onChange(event.target.value)}>
        {!options.some(([one]) => one === value) && (
          <option value={value} disabled>
            {value || 'Choose…'}
          </option>
        )}
        {options.map(([one, text], index) => (
          <option key={index} value={one}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

const asOptions = (names: string[]) => names.map((name): [string, string] => [name, name]);

/** How the file is read: its sheet or its encoding, and its key. */
export function ReadingChoices({ preview, choices, onChange }: Props) {
  const { sheets, columns, problem } = preview;
  const isText = !sheets && (columns.length > 0 || problem?.choice === 'encoding' || choices.encoding);
  return (
    <div className="row wrap">
      {sheets && (
        <Choice
          label="Sheet"
          value={choices.sheet ?? preview.sheet}
          options={asOptions(sheets)}
          onChange={(sheet) => onChange({ sheet })}
        />
      )}
      {isText && (
        <Choice
          label="Encoding"
          value={choices.encoding ?? 'utf-8'}
          options={Object.entries(encodings)}
          onChange={(encoding) => onChange({ encoding })}
        />
      )}
      {columns.length > 0 && (
        <Choice
          label={`Key: the column that tells the ${preview.lines.length ? 'records' : 'rows'} apart`}
          value={choices.key ?? preview.key}
          options={asOptions(columns.map(({ name }) => name))}
          onChange={(key) => onChange({ ...choices, key })}
        />
      )}
    </div>
  );
}

/** The first rows, each column under the param that it fills. */
export function ColumnTable({ preview: { columns, params, lines }, choices, onChange }: Props) {
  const fill = (column: string, param: string) => {
    const others = Object.entries(choices.columns ?? {}).map(
      ([name, one]) => [name, one === param ? '' : one] as const,
    );
    onChange({ ...choices, columns: { ...Object.fromEntries(others), [column]: param } });
  };
  return (
    <div className="card sheet-preview" tabIndex={0} role="group" aria-label="The first rows">
      <table>
        <thead>
          <tr>
            {columns.map(({ name, param }, index) => (
              <th key={index} scope="col">
                <bdi className="truncate">{name}</bdi>
                <select
                  aria-label={`What ${name} fills`}
                  value={param ?? (Object.hasOwn(choices.columns ?? {}, name) ? '' : ' ')}
                  onChange={(event) => fill(name, event.target.value)}
                >
                  <option value=" " hidden>
                    Fills nothing
                  </option>
                  {params.map((one) => (
                    <option key={one.name} value={one.name}>
                      Fills {one.name}
                    </option>
                  ))}
                  {lines.map((one) => (
                    <option key={one.name} value={one.name}>
                      Fills each line’s {one.name}
                    </option>
                  ))}
                  <option value="">Leave it out</option>
                </select>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {columns[0]?.sample.map((_, row) => (
            <tr key={row}>
              {columns.map(({ param, sample }, index) => (
                <td key={index} className={param ? '' : 'muted'}>
                  <bdi className="truncate">{sample[row]}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
