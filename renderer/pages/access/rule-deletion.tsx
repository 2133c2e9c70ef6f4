import { useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Notice } from '../../ui/index.ts';

const fates = {
  ends: 'ends with it',
  narrows: 'loses what only this rule gives',
  stays: 'does not depend on it, and stays until it ends or you revoke it',
};

/** Says what will go with the rule at `index`, and asks. */
export function RuleDeletion(props: { index: number; onDelete(): unknown; onKeep(): void }) {
  const revision = useHost(({ policy, sessions }) =>
    [policy.revision, ...sessions.flatMap(({ grants }) => grants.map(({ id }) => id))].join(),
  );
  const { value: grants } = useHostQuery('previewRuleDeletion', { index: props.index }, revision);
  return (
    <Notice
      tone="warning"
      title="Delete this rule?"
      actions={
        <>
          <Button variant="danger" disabled={!grants} onClick={props.onDelete}>
            Delete the rule
          </Button>
          <Button autoFocus onClick={props.onKeep}>
            Keep
          </Button>
        </>
      }
    >
      What only this rule allows will have to be asked for.{' '}
      {grants?.length === 0 && 'No live grant comes from it.'}
      <ul>
        {grants?.map(({ client, grant, fate }) => (
          <li key={grant.id}>
            The grant of <bdi>{client}</bdi> for <bdi>{grant.apps.join(', ')}</bdi> {fates[fate]}.
          </li>
        ))}
      </ul>
    </Notice>
  );
}
