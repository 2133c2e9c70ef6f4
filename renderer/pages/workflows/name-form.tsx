import { useState, type SubmitEvent } from 'react';
import { DeskhandError } from '../../../host/contract/index.ts';
import { Button, describeFailure, Field, Problem } from '../../ui/index.ts';

interface Props {
  label: string;
  verb: string;
  initial?: string;
  onName(name: string): Promise<unknown>;
  onCancel(): void;
}

/** Asks what a workflow is to be called. */
export function NameForm({ label, verb, initial = '', onName, onCancel }: Props) {
  const [name, setName] = useState(initial);
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    setBusy(true);
    void onName(name)
      .catch((error) => setProblem(describeFailure(DeskhandError.from(error))))
      .finally(() => setBusy(false));
  };
  return (
    <form className="card padded stack" aria-label={label} onSubmit={submit}>
      <div className="row wrap name-form">
        <Field label={label}>
          <input
            autoFocus
            required
            value={name}
            onFocus={(event) => event.target.select()}
            onChange={(event) => {
              setName(event.target.value);
              setProblem(undefined);
            }}
          />
        </Field>
        <Button type="submit" variant="primary" disabled={busy}>
          {verb}
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
      <Problem>{problem}</Problem>
    </form>
  );
}
