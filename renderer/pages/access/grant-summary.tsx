import './access.css';
import { Ban } from 'lucide-react';
import type { GrantView } from '../../../host/contract/index.ts';
import { run } from '../../host/store.ts';
import {
  AbilityBadges,
  Badge,
  Button,
  Claim,
  count,
  formatDuration,
  MenuButton,
  Meter,
  FolderList,
  OriginLimit,
  useNow,
} from '../../ui/index.ts';

const MORE_MINUTES = [5, 15, 60];
const MORE_STEPS = [50, 500];

function TimeLeft({ grantedAt, expiresAt }: { grantedAt: number; expiresAt: number }) {
  const now = useNow(1000);
  const seconds = Math.max(0, Math.floor((expiresAt - now) / 1000));
  // Whole minutes until the last one, so that an idle console seldom paints.
  const left = 1000 * (seconds < 60 ? seconds : 60 * Math.round(seconds / 60));
  const text = seconds < 60 ? `${seconds} s` : formatDuration(left);
  return <Meter label="Time left" text={text} left={left} total={expiresAt - grantedAt} />;
}

/** What a grant covers and how much is left of it, with the ways to extend and end it. */
export function GrantSummary({ grant }: { grant: GrantView }) {
  const { id: grantId, expiresAt, maxSteps, stepsUsed } = grant;
  const extensions = [
    ...(expiresAt === undefined ? [] : MORE_MINUTES).map((minutes) => ({
      label: `${minutes} more minutes`,
      onSelect: () => run('extendGrant', { grantId, minutes }),
    })),
    ...(maxSteps === undefined ? [] : MORE_STEPS).map((steps) => ({
      label: `${steps} more steps`,
      onSelect: () => run('extendGrant', { grantId, steps }),
    })),
  ];
  return (
    <div className="grant">
      <div className="stack">
        <div className="row wrap">
          <strong>
            <bdi>{grant.apps.join(', ')}</bdi>
          </strong>
          {grant.windows && <span className="small muted">{count(grant.windows.length, 'window')} only</span>}
          {grant.pixelsOnly && <span className="small muted">pixels only</span>}
          <AbilityBadges can={grant.can} />
          {stepsUsed >= (maxSteps ?? Infinity) && <Badge tone="warning">Spent</Badge>}
        </div>
        <OriginLimit origins={grant.origins} />
        <FolderList folders={grant.folders} />
        {grant.origin === 'prompt' ? (
          <Claim>{grant.task}</Claim>
        ) : (
          <p className="muted">Allowed by a standing rule.</p>
        )}
      </div>
      <div className="stack">
        <div className="row loose">
          {expiresAt !== undefined && <TimeLeft grantedAt={grant.grantedAt} expiresAt={expiresAt} />}
          {maxSteps !== undefined && (
            <Meter
              label="Steps left"
              text={`${maxSteps - stepsUsed} of ${maxSteps}`}
              left={maxSteps - stepsUsed}
              total={maxSteps}
            />
          )}
        </div>
        <div className="row">
          <span className="small muted grow">
            {maxSteps === undefined && `${count(stepsUsed, 'step')} so far, `}
            {grant.actionsPerMinute} actions/min
          </span>
          {extensions.length > 0 && <MenuButton items={extensions}>Extend</MenuButton>}
          <Button variant="danger" icon={Ban} onClick={() => run('revokeGrant', { grantId })}>
            Revoke
          </Button>
        </div>
      </div>
    </div>
  );
}
