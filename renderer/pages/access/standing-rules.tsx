import { ListChecks, Pencil, Plus, Trash2 } from 'lucide-react';
import { useState } from 'react';
import {
  DEFAULT_ACTIONS_PER_MINUTE,
  DEFAULT_PIXELS_MINUTES,
  pixelRights,
  type LibraryEntry,
  type PolicyView,
  type RuleProblem,
  type StandingRule,
} from '../../../host/contract/index.ts';
import { problemWith, run, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import {
  AbilityBadges,
  Badge,
  Button,
  EmptyState,
  IconButton,
  Notice,
  FolderList,
  OriginLimit,
  Section,
  toast,
} from '../../ui/index.ts';
import { workflowAddress } from '../workflows/parts.tsx';
import { InputOffer } from './input-offer.tsx';
import { RuleDeletion } from './rule-deletion.tsx';
import { RuleEditor } from './rule-editor.tsx';

const sameRule = (a: StandingRule, b: StandingRule) => JSON.stringify(a) === JSON.stringify(b);

export function StandingRules() {
  const policy = useHost((state) => state.policy);
  const { rules, revision, problem, waiting } = policy;
  // An edit holds on to its rule, not to its place, since the list can change while the editor is open.
  const [editing, setEditing] = useState<{ rule?: StandingRule }>();
  const editedAt = rules.findIndex((rule) => editing?.rule && sameRule(rule, editing.rule));
  const [deleting, setDeleting] = useState<{ rule: StandingRule; index: number }>();
  const checked = useHostQuery('checkRules', { rules: [...rules] });
  const problems = checked.loading ? undefined : checked.value;
  const locked = Boolean(problem ?? waiting ?? editing);

  const { value: library } = useHostQuery('listWorkflows', {}, revision);
  const newTextOf = ({ workflow, name }: StandingRule) => {
    const named = library?.entries.filter((entry) => workflow && entry.name === name) ?? [];
    return named.some(({ hash }) => hash === workflow) ? undefined : named.find(({ hash }) => hash);
  };
  // A workflow has a rule for each of its applications.
  const approve = async (old: StandingRule, hash?: string) => {
    const next = rules.map((rule) => (rule.workflow === old.workflow ? { ...rule, workflow: hash } : rule));
    if (await run('saveRules', { revision, rules: next })) toast('The rule now names the new text.', 'good');
  };

  const save = async (rule: StandingRule) => {
    const next = editing?.rule ? rules.with(editedAt, rule) : [...rules, rule];
    const refusal = await problemWith('saveRules', { revision, rules: next });
    if (!refusal) setEditing(undefined);
    return refusal;
  };
  const remove = async (index: number) => {
    if (!(await run('saveRules', { revision, rules: rules.toSpliced(index, 1) }))) return;
    setDeleting(undefined);
    toast('The rule is gone.', 'good');
  };

  return (
    <Section
      title="Standing rules"
      about="Access that needs no approval and does not expire."
      actions={
        <Button icon={Plus} disabled={locked} onClick={() => setEditing({})}>
          Add rule
        </Button>
      }
    >
      {problem && (
        <Notice
          tone="danger"
          title={`The policy file has an error at line ${problem.line}, column ${problem.column}`}
        >
          {problem.message} It allows nothing until you correct it in an editor.
        </Notice>
      )}
      {waiting && <WaitingEdit waiting={waiting} inForce={rules} />}
      {policy.offered?.map((offer) => (
        <InputOffer key={`${offer.workflow} ${offer.app}`} offer={offer} policy={policy} locked={locked} />
      ))}
      {editing && (
        <RuleEditor
          rule={editing.rule}
          outdated={!!editing.rule && editedAt < 0}
          onSave={save}
          onCancel={() => setEditing(undefined)}
        />
      )}
      {rules.length > 0 && (
        <ul className="card rows" aria-label="Rules in force">
          {rules.map((rule, index) => (
            <li key={index} className="stack">
              <div className="row">
                <RuleSummary rule={rule} problems={problems?.[index]} />
                <OutOfDate
                  entry={newTextOf(rule)}
                  locked={locked}
                  onApprove={(hash) => approve(rule, hash)}
                />
                <IconButton
                  icon={Pencil}
                  label={`Edit the rule for ${rule.app}`}
                  disabled={locked}
                  onClick={() => setEditing({ rule })}
                />
                <IconButton
                  icon={Trash2}
                  label={`Delete the rule for ${rule.app}`}
                  disabled={locked}
                  onClick={() => setDeleting({ rule, index })}
                />
              </div>
              {!locked && deleting?.index === index && sameRule(rule, deleting.rule) && (
                <RuleDeletion
                  index={index}
                  onDelete={() => remove(index)}
                  onKeep={() => setDeleting(undefined)}
                />
              )}
            </li>
          ))}
        </ul>
      )}
      {rules.length === 0 && !locked && (
        <div className="card">
          <EmptyState icon={ListChecks} title="Every task asks first">
            Add a rule for work that you trust, or choose “Always allow” on a request.
          </EmptyState>
        </div>
      )}
      <p className="small muted">
        Kept in <code>{policy.file}</code>
      </p>
    </Section>
  );
}

/** The library's workflow of the rule's name has another text than the rule names. */
function OutOfDate(props: { entry?: LibraryEntry; locked: boolean; onApprove(hash?: string): unknown }) {
  const { entry } = props;
  if (!entry) return null;
  return (
    <>
      <Badge tone="warning">Out of date</Badge>
      <a href={workflowAddress(entry.file)}>
        See <bdi>{entry.id}</bdi>
      </a>
      <Button disabled={props.locked} onClick={() => props.onApprove(entry.hash)}>
        Approve the new text
      </Button>
    </>
  );
}

function RuleSummary({ rule, problems = [] }: { rule: StandingRule; problems?: RuleProblem[] }) {
  const {
    app,
    can,
    client = '*',
    actions_per_minute: rate = DEFAULT_ACTIONS_PER_MINUTE,
    record,
    origins,
    folders,
    workflow,
    name,
    pixels_only: pixels,
    ...more
  } = rule;
  return (
    <div className="grow">
      <div className="row wrap">
        <strong>{app === '*' ? 'Any unprotected application' : <bdi>{app}</bdi>}</strong>
        <AbilityBadges can={can} />
        {record && <Badge tone="accent">Recorded</Badge>}
        {workflow && (
          <Badge tone="accent" title={workflow}>
            One exact workflow
          </Badge>
        )}
        {pixels && <Badge tone="accent">Pixels only</Badge>}
        {problems.length > 0 && <Badge tone="danger">Never matches</Badge>}
      </div>
      {problems.length > 0 && (
        <p className="small problem">{problems.map(({ message }) => message).join(' ')}</p>
      )}
      <OriginLimit origins={origins} />
      <FolderList folders={folders} />
      <p className="small muted">
        For {client === '*' ? 'any client' : <bdi>{client}</bdi>}, at most {rate} actions a minute
        {workflow && (
          <>
            ; only while running <bdi>{name ?? 'the workflow'}</bdi> ({workflow.slice(0, 19)}…), risky steps
            included
          </>
        )}
        {pixels &&
          `; for ${pixels.ttl_minutes ?? DEFAULT_PIXELS_MINUTES} minutes at a time; allows ${pixelRights(pixels).join(', ') || 'only looking'}`}
        {Object.entries(more).map(([key, value]) => `; ${key}: ${JSON.stringify(value)}`)}
      </p>
    </div>
  );
}

function WaitingEdit(props: {
  waiting: NonNullable<PolicyView['waiting']>;
  inForce: readonly StandingRule[];
}) {
  const { digest, rules } = props.waiting;
  const answer = (accept: boolean) => run('answerPolicyEdit', { digest, accept });
  return (
    <>
      <Notice
        tone="warning"
        title="The policy file was edited to allow more"
        actions={
          <>
            <Button onClick={() => answer(false)}>Reject</Button>
            <Button onClick={() => answer(true)}>Accept</Button>
          </>
        }
      >
        These rules wait for you. If you did not write them, reject them.
      </Notice>
      <ul className="card rows" aria-label="Rules that wait">
        {rules
          .filter((rule) => !props.inForce.some((other) => sameRule(rule, other)))
          .map((rule, index) => (
            <li key={index} className="row">
              <RuleSummary rule={rule} />
              <Badge tone="warning">Not in force</Badge>
            </li>
          ))}
      </ul>
    </>
  );
}
