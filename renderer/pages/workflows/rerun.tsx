import { RotateCcw } from 'lucide-react';
import { useState } from 'react';
import { mayDouble, type RunDetail } from '../../../host/contract/index.ts';
import { run as command } from '../../host/store.ts';
import { Button, Checkbox, count } from '../../ui/index.ts';
import { ParamFields, type Values } from './param-fields.tsx';
import { useDeclared } from './use-declared.ts';

function describeDue({ counts: { failed, pending }, rows, items }: RunDetail): string {
  if (!rows)
    return items[0]?.decided ? 'It is ready to go on.' : 'It can be run safely: no input had gone out.';
  const parts = [
    failed && `${count(failed, 'row')} failed before any input went out.`,
    pending && `${count(pending, 'row')} still to run.`,
    rows.uploadedAs ? 'The values are those of the last upload.' : 'The sheet is read again first.',
  ];
  return parts.filter(Boolean).join(' ');
}

/** Runs what is due of a run that has ended, with any of its values changed. */
export function Rerun({ run }: { run: RunDetail }) {
  const [edited, setEdited] = useState<Values>({});
  const [reviewed, setReviewed] = useState(false);
  const declared = useDeclared(run.file)?.params;
  const safe = run.counts.failed + run.counts.pending;
  // Each row of a batch is reviewed by itself.
  const reviewable = run.rows
    ? 0
    : run.items.filter((item) => item.status === 'needs_review' && !mayDouble(item)).length;
  if (!run.file || run.dryRun || run.status === 'detached' || safe + reviewable === 0) return null;
  const due = safe + (reviewed ? reviewable : 0);
  // The others of a batch are its sheet's to give.
  const used = (run.rows ? run.given : run.items[0]?.params) ?? {};
  const params = (declared ?? [])
    .filter(({ name, secret }) => !run.rows || secret || Object.hasOwn(used, name))
    .map((param) => ({
      ...param,
      example: undefined,
      default: Object.hasOwn(used, param.name) ? used[param.name] : param.secret ? undefined : param.default,
    }));
  const goesOn = (run.rows ?? run.items[0]?.decided) && run.counts.pending;
  return (
    <form
      className="card padded stack loose"
      aria-label="Rerun"
      onSubmit={(event) => {
        event.preventDefault();
        void command('rerunFailed', { runId: run.id, params: edited, reviewed }).then(() =>
          setReviewed(false),
        );
      }}
    >
      {params.length > 0 && (
        <div className="param-grid">
          <ParamFields params={params} values={edited} onChange={setEdited} />
        </div>
      )}
      <div className="row wrap">
        <div className="grow">
          {safe > 0 && <p>{describeDue(run)}</p>}
          {reviewable > 0 && (
            <Checkbox checked={reviewed} onChange={setReviewed}>
              I have checked the application: rerun it, although input had gone out
            </Checkbox>
          )}
        </div>
        <Button type="submit" variant="primary" icon={RotateCcw} disabled={due === 0}>
          {goesOn ? 'Run the rest' : run.rows ? 'Rerun the failed' : 'Run again'}
        </Button>
      </div>
    </form>
  );
}
