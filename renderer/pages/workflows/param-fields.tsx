import { useId, useState, type ClipboardEvent, type KeyboardEvent } from 'react';
import type { LibraryEntry } from '../../../host/contract/index.ts';
import { Button, Checkbox, count, Field } from '../../ui/index.ts';

export type Params = LibraryEntry['params'];
export type Values = Record<string, string>;

interface ParamFieldsProps {
  params: Params;
  /** Only those that were edited: the others keep their defaults. */
  values: Values;
  onChange(values: Values): void;
}

export function ParamFields({ params, values, onChange }: ParamFieldsProps) {
  const examples = params.flatMap(({ name, example }) =>
    example === undefined || Object.hasOwn(values, name) ? [] : [[name, example]],
  );
  return (
    <>
      {params.map((param) => (
        <ParamField
          key={param.name}
          param={param}
          given={Object.hasOwn(values, param.name) ? values[param.name] : undefined}
          onChange={(value) => onChange({ ...values, [param.name]: value })}
        />
      ))}
      {examples.length > 1 && (
        <div className="row">
          <Button onClick={() => onChange({ ...values, ...Object.fromEntries(examples) })}>
            Use all the examples
          </Button>
        </div>
      )}
    </>
  );
}

/** Enter is pressed out of habit, and a line break at the end of a value cannot be seen. */
function keepToOneLine(event: KeyboardEvent): void {
  if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) event.preventDefault();
}

function ParamField(props: { param: Params[number]; given?: string; onChange(value: string): void }) {
  const { name, description, secret, default: preset, example, tick } = props.param;
  const { given, onChange } = props;
  const value = given ?? preset ?? '';
  const [isAsked, setAsked] = useState(false);
  const [mayBeEmpty, setMayBeEmpty] = useState(false);
  const about = useId();
  const lineCount = value.split('\n').length;
  const Input = secret ? 'input' : 'textarea';

  /** A spreadsheet copies a cell with a line break after it. */
  const paste = (event: ClipboardEvent<HTMLInputElement | HTMLTextAreaElement>) => {
    const [, line] = /^([^\r\n]*)[\r\n]+$/.exec(event.clipboardData.getData('text')) ?? [];
    if (line === undefined) return;
    event.preventDefault();
    const field = event.currentTarget;
    field.setRangeText(line, field.selectionStart ?? 0, field.selectionEnd ?? 0, 'end');
    onChange(field.value);
  };

  if (tick && (given ?? preset) !== undefined)
    return (
      <Checkbox
        checked={/^(true|yes|on|1|x|y)$/i.test(value)}
        onChange={(checked) => onChange(String(checked))}
      >
        <bdi>{name}</bdi> {description && <bdi className="small muted">{description}</bdi>}
      </Checkbox>
    );
  return (
    <div className="stack tight">
      <Field label={name}>
        <Input
          {...(secret ? { type: 'password', autoComplete: 'off' } : { rows: 1 })}
          className="param"
          spellCheck={false}
          required={preset === undefined && !mayBeEmpty}
          aria-describedby={about}
          value={value}
          onKeyDown={keepToOneLine}
          onPaste={paste}
          onInvalid={() => setAsked(true)}
          onChange={(event) => onChange(event.target.value)}
        />
      </Field>
      <p id={about} className="small muted param-about">
        {description && <bdi>{description} </bdi>}
        {lineCount > 1 && (
          <strong>{`It has ${count(lineCount, 'line')}${value.endsWith('\n') ? ', of which the last is empty' : ''}.`}</strong>
        )}
      </p>
      {isAsked && !value && (
        <Checkbox
          checked={mayBeEmpty}
          onChange={(checked) => {
            setMayBeEmpty(checked);
            onChange('');
          }}
        >
          Leave <bdi>{name}</bdi> empty
        </Checkbox>
      )}
      {example !== undefined && given !== example && (
        <div className="row">
          <Button aria-label={`Use the example for ${name}`} onClick={() => onChange(example)}>
            Use the example
          </Button>
          <bdi className="grow small muted truncate">{example}</bdi>
        </div>
      )}
    </div>
  );
}
