import './connect.css';
import { FilePen } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useState } from 'react';
import type { ClientSetup } from '../../../host/contract/index.ts';
import { operator, showFailure, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Button, CodeBlock, Notice, Section } from '../../ui/index.ts';
import { OwnDesktopButton } from '../live/own-desktop.tsx';
import { MachineChecks, SelfTest } from './machine-checks.tsx';
import { ShellExtension } from './shell-extension.tsx';
import { ShellPanel } from './shell-panel.tsx';
import { Tokens } from './tokens.tsx';

export function ConnectPage() {
  const { value, error, reload } = useHostQuery('listClients', {});
  return (
    <>
      <ShellExtension />
      <Section title="Your agent" about="Connecting grants nothing: each task still needs your approval.">
        {error && <Notice tone="warning">{error.message}</Notice>}
        {value && (
          <Tabs.Root className="card connect" orientation="vertical" defaultValue={value.clients[0]?.client}>
            <Tabs.List className="stack" aria-label="Clients">
              {value.clients.map((setup) => (
                <Tabs.Trigger key={setup.client} value={setup.client} className="row">
                  <span className="grow truncate">{setup.title}</span>
                  <Status setup={setup} />
                </Tabs.Trigger>
              ))}
              <Tabs.Trigger value="other">Another client</Tabs.Trigger>
              <Tabs.Trigger value="shell">From a shell</Tabs.Trigger>
            </Tabs.List>
            {value.clients.map((setup) => (
              <Tabs.Content key={setup.client} value={setup.client} className="stack padded">
                <ClientPanel setup={setup} onWritten={reload} />
              </Tabs.Content>
            ))}
            <Tabs.Content value="other" className="stack padded">
              <p>Give it this command as an MCP server, with a name of your choice.</p>
              <CodeBlock copyLabel="Copy the command">{value.command}</CodeBlock>
              <Tokens />
            </Tabs.Content>
            <Tabs.Content value="shell" className="stack padded">
              <ShellPanel command={value.callCommand} />
            </Tabs.Content>
          </Tabs.Root>
        )}
      </Section>
      <MachineChecks />
      <SelfTest />
    </>
  );
}

const useConnected = (name: string) =>
  useHost(({ sessions }) => sessions.some(({ client }) => client === name));

function Status({ setup: { client, status } }: { setup: ClientSetup }) {
  if (useConnected(client)) return <Badge tone="good">Connected</Badge>;
  return status === 'written' ? <Badge>Configured</Badge> : null;
}

function ClientPanel({ setup, onWritten }: { setup: ClientSetup; onWritten(): void }) {
  const { client, title, file, configuration, status, problem, nextStep } = setup;
  const connected = useConnected(client);
  const [backup, setBackup] = useState<string>();
  const write = () =>
    operator
      .call('writeClient', { client })
      .then((written) => setBackup(written.backup), showFailure)
      .finally(onWritten);
  return (
    <>
      {connected && (
        <Notice tone="good" title={`${title} is connected`}>
          Give it a task, such as “Use Deskhand to work out 17 × 23 in the calculator.”
        </Notice>
      )}
      {!connected && status === 'written' && (
        <Notice tone="accent" title={`Waiting for ${title}`}>
          {nextStep}
        </Notice>
      )}
      {problem && <Notice tone="warning">{problem}</Notice>}
      <div className="row">
        <h3 className="grow">{title}</h3>
        <OwnDesktopButton client={client} />
      </div>
      <p>
        It reads this from <code>{file}</code>
      </p>
      <CodeBlock copyLabel="Copy the configuration">{configuration}</CodeBlock>
      {(status === 'absent' || status === 'different') && (
        <div className="row wrap">
          <Button variant="primary" icon={FilePen} onClick={write}>
            {status === 'absent' ? 'Add it to the file' : 'Update the entry in the file'}
          </Button>
          <span className="small muted">The rest of the file stays, and a backup is kept.</span>
        </div>
      )}
      {backup && (
        <p className="small muted">
          The file as it was: <code>{backup}</code>
        </p>
      )}
    </>
  );
}
