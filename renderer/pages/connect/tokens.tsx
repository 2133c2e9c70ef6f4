import { KeyRound } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import { messageOf } from '../../../host/contract/index.ts';
import { operator, run, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Button, CodeBlock, Notice, Problem } from '../../ui/index.ts';

export function Tokens() {
  const mcpUrl = useHost((state) => state.mcpUrl);
  const sessions = useHost((state) => state.sessions);
  const { value: tokens, error, reload } = useHostQuery('listTokens', {});
  const [name, setName] = useState('');
  const [issued, setIssued] = useState<{ client: string; token: string }>();
  const [problem, setProblem] = useState<string>();
  if (!mcpUrl) return null;
  const issue = (event: SubmitEvent) => {
    event.preventDefault();
    const client = name.trim();
    operator.call('issueToken', { client }).then(
      (token) => {
        setIssued({ client, token });
        setName('');
        reload();
      },
      (failure) => setProblem(messageOf(failure)),
    );
  };
  return (
    <>
      <p>
        Or let it connect to <code>{mcpUrl}</code> with a token, which names it until you revoke it.
      </p>
      {error && (
        <Notice tone="warning">
          {error.message} {error.hint}
        </Notice>
      )}
      <form className="row" onSubmit={issue}>
        <input
          className="grow"
          aria-label="The client’s name"
          placeholder="The client’s name"
          value={name}
          aria-invalid={!!problem}
          onChange={({ target }) => {
            setName(target.value);
            setProblem(undefined);
          }}
        />
        <Button type="submit" icon={KeyRound} disabled={!name.trim()}>
          {tokens?.some(({ client }) => client === name.trim()) ? 'Replace its token' : 'Issue a token'}
        </Button>
      </form>
      <Problem>{problem}</Problem>
      {tokens?.map(({ client, issuedAt }) => (
        <div key={client} className="stack" role="group" aria-label={`Token of ${client}`}>
          <div className="row">
            <h3 className="truncate">
              <bdi>{client}</bdi>
            </h3>
            {sessions.some((session) => session.client === client) && <Badge tone="good">Connected</Badge>}
            <span className="small muted grow">
              {issued?.client === client
                ? 'Copy it now: it is not shown again.'
                : `since ${new Date(issuedAt).toLocaleDateString()}`}
            </span>
            <Button variant="danger" onClick={() => run('revokeToken', { client }).then(reload)}>
              Revoke
            </Button>
          </div>
          {issued?.client === client && (
            <CodeBlock copyLabel="Copy the header">{`Authorization: Bearer ${issued.token}`}</CodeBlock>
          )}
        </div>
      ))}
    </>
  );
}
