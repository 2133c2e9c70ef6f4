import { MousePointer2, Play, Plug } from 'lucide-react';
import { useState } from 'react';
import { run, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { navigate } from '../../ui/route.ts';
import { Button, EmptyState, Notice } from '../../ui/index.ts';

export function GettingStarted() {
  const demoRuns = useHost((state) => state.demo?.status === 'running');
  const stopKey = useHost((state) => state.stopKeys.key);
  return (
    <>
      <div className="card">
        <EmptyState
          icon={MousePointer2}
          title="No agent is working"
          actions={
            <Button variant="primary" icon={Play} disabled={demoRuns} onClick={() => run('startDemo', {})}>
              Run the demo
            </Button>
          }
        >
          In the demo, a scripted agent asks for your approval and then works a real application while you
          watch.
        </EmptyState>
        <ol className="first-steps">
          <li>
            <h3>Connect an agent</h3>
            <p className="muted">Claude, Cursor, VS Code, Codex or any other MCP client.</p>
            <div>
              <Button icon={Plug} onClick={() => navigate('connect')}>
                Set one up
              </Button>
            </div>
          </li>
          <li>
            <h3>Approve its task</h3>
            <p className="muted">You choose the application, what it may do there, and for how long.</p>
          </li>
          <li>
            <h3>Stay in charge</h3>
            <p className="muted">
              Each step shows here as it happens. Press <kbd>{stopKey}</kbd> and everything stops.
            </p>
          </li>
        </ol>
      </div>
      <SetupProblems />
    </>
  );
}

function SetupProblems() {
  const checks = useHostQuery(
    'diagnose',
    {},
    useHost((state) => state.desktop.problem),
  );
  return checks.value
    ?.filter(({ status }) => status === 'failed')
    .map(({ name, detail, fix }) => (
      <Notice
        key={name}
        tone="warning"
        title={name}
        actions={<Button onClick={checks.reload}>Check again</Button>}
      >
        {detail} {fix}
      </Notice>
    ));
}

const demoLooks = {
  running: { tone: 'accent', title: 'The demo is running' },
  done: { tone: 'good', title: 'The demo has finished' },
  failed: { tone: 'warning', title: 'The demo did not finish' },
} as const;

export function DemoNotice() {
  const demo = useHost((state) => state.demo);
  const [dismissed, setDismissed] = useState(false);
  if (dismissed && demo?.status === 'running') setDismissed(false);
  if (!demo || dismissed) return null;
  const dismiss = <Button onClick={() => setDismissed(true)}>Dismiss</Button>;
  return (
    <Notice {...demoLooks[demo.status]} actions={demo.status !== 'running' && dismiss}>
      {demo.message}
    </Notice>
  );
}
