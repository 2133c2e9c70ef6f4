import { useState, type SubmitEvent } from 'react';
import {
  abilities,
  DEFAULT_ACTIONS_PER_MINUTE,
  fileUses,
  Folders,
  Origin,
  type StandingRule,
} from '../../../host/contract/index.ts';
import { operator } from '../../host/store.ts';
import { AbilityChoice, Button, Checkbox, Field, Problem } from '../../ui/index.ts';

interface RuleEditorProps {
  rule?: StandingRule;
  /** The rule has changed elsewhere, so this edit cannot be saved. */
  outdated: boolean;
  /** Gives why it was refused, if it was. */
  onSave(rule: StandingRule): Promise<string | undefined>;
  onCancel(): void;
}

type Problems = Partial<Record<'app' | 'client' | 'origins' | 'folders' | 'rule', string>>;

const folderLabels = { read: 'Folders to read', write: 'Folders to read and write' };

async function problemsOf(rule: StandingRule): Promise<Problems> {
  const stray = rule.origins?.find((origin) => !Origin.safeParse(origin).success);
  if (stray)
    return {
      origins: `“${stray}” is no origin. Write it with its scheme and no path, as https://example.com.`,
    };
  const partial = fileUses
    .flatMap((use) => rule.folders?.[use] ?? [])
    .find((folder) => !Folders.safeParse({ read: [folder] }).success);
  if (partial) return { folders: `“${partial}” is no full path. Write it as ~/Orders, or from the root.` };
  // Saving then fails in the same way, and says why.
  const [found = []] = await operator.call('checkRules', { rules: [rule] }).catch(() => []);
  return Object.fromEntries(found.map(({ field, message }) => [field, message]));
}

/** Edits the common fields of a rule and keeps any others as they are. */
export function RuleEditor({ rule, outdated, onSave, onCancel }: RuleEditorProps) {
  const [draft, setDraft] = useState<StandingRule>(rule ?? { app: '', can: ['see'] });
  const [origins, setOrigins] = useState(rule?.origins?.join(' ') ?? '');
  const [folders, setFolders] = useState({
    read: rule?.folders?.read?.join('\n') ?? '',
    write: rule?.folders?.write?.join('\n') ?? '',
  });
  const [problems, setProblems] = useState<Problems>({});
  const [saving, setSaving] = useState(false);
  const clear = (field = '') => setProblems({ ...problems, [field]: undefined, rule: undefined });
  const change = (part: Partial<StandingRule>) => {
    setDraft({ ...draft, ...part });
    clear(Object.keys(part)[0]);
  };
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    setSaving(true);
    const lists = fileUses.flatMap((use) => {
      // Explorer's "Copy as path" puts quotation marks round it.
      const lines = folders[use].split('\n').map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
      return lines.some(Boolean) ? [[use, lines.filter(Boolean)] as const] : [];
    });
    const next = {
      ...draft,
      client: draft.client?.trim() || undefined,
      origins: origins.match(/[^\s,]+/g) ?? undefined,
      folders: lists.length ? Object.fromEntries(lists) : undefined,
    };
    const found = await problemsOf(next);
    setProblems(Object.keys(found).length ? found : { rule: await onSave(next) });
    setSaving(false);
  };
  return (
    <form className="card padded stack loose" aria-label={rule ? 'Edit rule' : 'New rule'} onSubmit={submit}>
      <div className="row wrap loose rule-fields">
        <Field label="Application" problem={problems.app}>
          <input
            aria-invalid={!!problems.app}
            required
            autoFocus
            pattern=".*\S.*"
            placeholder="mousepad, or * for any"
            value={draft.app}
            onChange={(event) => change({ app: event.target.value })}
          />
        </Field>
        <Field label="Client" problem={problems.client}>
          <input
            aria-invalid={!!problems.client}
            placeholder="Any client"
            value={draft.client ?? ''}
            onChange={(event) => change({ client: event.target.value })}
          />
        </Field>
        <Field label="Actions a minute">
          <input
            type="number"
            min={1}
            placeholder={String(DEFAULT_ACTIONS_PER_MINUTE)}
            value={draft.actions_per_minute ?? ''}
            onChange={({ target }) =>
              change({ actions_per_minute: target.value ? target.valueAsNumber : undefined })
            }
          />
        </Field>
      </div>
      <Field label="Only these web origins" problem={problems.origins}>
        <input
          aria-invalid={!!problems.origins}
          placeholder="No limit; or https://example.com https://*.example.org"
          value={origins}
          onChange={(event) => {
            setOrigins(event.target.value);
            clear('origins');
          }}
        />
      </Field>
      <div className="rule-folders">
        {fileUses.map((use) => (
          <Field key={use} label={folderLabels[use]}>
            <textarea
              rows={2}
              aria-invalid={!!problems.folders && !!folders[use]}
              placeholder="None; or one on each line, as ~/Orders"
              value={folders[use]}
              onChange={(event) => {
                setFolders({ ...folders, [use]: event.target.value });
                clear('folders');
              }}
            />
          </Field>
        ))}
      </div>
      <Problem>{problems.folders}</Problem>
      <AbilityChoice offered={abilities} chosen={draft.can} onChange={(can) => change({ can })} />
      <Problem>
        {outdated && !saving
          ? 'This rule was changed or deleted elsewhere while you were editing it. Cancel, and edit it as it is now.'
          : problems.rule}
      </Problem>
      <div className="row wrap">
        <div className="grow">
          <Checkbox checked={draft.record ?? false} onChange={(on) => change({ record: on || undefined })}>
            Keep a recording of all work under this rule
          </Checkbox>
        </div>
        <Button onClick={onCancel}>Cancel</Button>
        <Button type="submit" variant="primary" disabled={draft.can.length === 0 || outdated || saving}>
          Save rule
        </Button>
      </div>
    </form>
  );
}
