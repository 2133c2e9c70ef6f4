import { Play, RefreshCw } from 'lucide-react';
import { checkLines, type Check } from '../../../host/contract/index.ts';
import { run, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Button, CodeBlock, Notice, Section } from '../../ui/index.ts';

const checkLooks = {
  ok: { tone: 'good', children: 'OK' },
  warning: { tone: 'warning', children: 'Warning' },
  failed: { tone: 'danger', children: 'Failed' },
  absent: { tone: 'neutral', children: 'Absent' },
} as const;

export function MachineChecks() {
  const revision = useHost(
    ({ desktop, stop, policy }) => `${desktop.problem} ${stop?.at} ${policy.revision}`,
  );
  const { value: checks, error, reload } = useHostQuery('diagnose', {}, revision);
  return (
    <Section
      title="This machine"
      about="The checks of “deskhand doctor”."
      actions={
        <Button icon={RefreshCw} onClick={reload}>
          Check again
        </Button>
      }
    >
      {error && <Notice tone="warning">{error.message}</Notice>}
      {checks && <CheckList checks={checks} />}
    </Section>
  );
}

export function SelfTest() {
  const onWindows = useHost(({ desktop }) => desktop.platform === 'win32');
  const { trying, checks = [], report } = useHost(({ selfTest }) => selfTest) ?? {};
  if (!onWindows) return null;
  const notable = checks.filter(({ status }) => status !== 'ok');
  return (
    <Section
      title="Self-test"
      about="Works Notepad, Calculator, Explorer, Edge and two test programs on scratch files, for about ten minutes. Close Notepad first, and leave the mouse and keyboard alone. Escape ends it."
      actions={
        <Button icon={Play} disabled={!!trying} onClick={() => run('startSelfTest', {})}>
          Run the self-test
        </Button>
      }
    >
      {trying && <Notice tone="neutral">Trying {trying}…</Notice>}
      {notable.length > 0 && <CheckList checks={notable} />}
      {report && (
        <>
          <p className="small">
            {checks.length - notable.length} of {checks.length} checks passed. The report holds nothing of
            your other windows, and is saved as <code>{report}</code>
          </p>
          <CodeBlock copyLabel="Copy the report">{checkLines(checks)}</CodeBlock>
        </>
      )}
    </Section>
  );
}

function CheckList({ checks }: { checks: Check[] }) {
  return (
    <ul className="card rows">
      {checks.map(({ name, status, detail, fix }) => (
        <li key={name} className="row loose machine-check">
          <Badge {...checkLooks[status]} />
          <div className="grow">
            <h3>{name}</h3>
            <p className="small muted">{detail}</p>
            {fix && <p className="small">{fix}</p>}
          </div>
        </li>
      ))}
    </ul>
  );
}
