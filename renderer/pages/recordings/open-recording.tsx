import { ArrowLeft, BadgeCheck, Download, Workflow } from 'lucide-react';
import { useMemo, useState } from 'react';
import { save } from '../../host/files.ts';
import { operator, showFailure, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { listAddressOf } from '../../ui/route.ts';
import { Button, MenuButton, Notice, useSettled } from '../../ui/index.ts';
import { workflowAddress } from '../workflows/parts.tsx';
import { RecordingHeading, VerdictNotice } from '../../viewer/heading.tsx';
import type { Source } from '../../viewer/source.ts';
import { Viewer } from '../../viewer/viewer.tsx';

const LIVE_REFRESH_MS = 400;

export function OpenRecording({ id }: { id: string }) {
  const revision = useHost(
    ({ sessions }) =>
      sessions.flatMap(({ recordings }) => recordings).find((recording) => recording.id === id)?.revision,
  );
  // Each opening checks it, and so does its end, if it is live.
  const checking = useHostQuery('verifyRecording', { id }, String(revision === undefined));
  const settled = useSettled(revision, LIVE_REFRESH_MS);
  const { value: view, error } = useHostQuery('openRecording', { id }, `${settled} ${checking.loading}`);
  const [asked, setAsked] = useState(false);
  const verdict =
    view?.outcome === 'recording' && !asked ? undefined : (checking.value ?? view?.check?.verdict);
  const noteworthy =
    verdict && (verdict.status !== 'intact' || verdict.strays || verdict.problems.length > 0);
  const source = useMemo<Source>(
    () => ({
      id,
      step: (n) => operator.call('recordedStep', { id, n }),
      file: (file) => operator.call('recordingFile', { id, file }),
    }),
    [id],
  );
  const promote = () =>
    operator
      .call('promoteRecording', { id })
      .then(({ file }) => (location.hash = workflowAddress(file)), showFailure);
  const exportAs = (format: 'html' | 'zip') => () => save(operator.call('exportRecording', { id, format }));

  return (
    <div className="stack open-recording">
      <div className="row wrap">
        <a
          className="button quiet icon-only"
          href={listAddressOf('recordings')}
          aria-label="All recordings"
          title="All recordings"
        >
          <ArrowLeft aria-hidden />
        </a>
        {view && (
          <>
            <RecordingHeading recording={view} />
            <Button
              icon={BadgeCheck}
              onClick={() => {
                setAsked(true);
                checking.reload();
              }}
            >
              Verify
            </Button>
            <Button icon={Workflow} onClick={promote}>
              Promote to a workflow
            </Button>
            <MenuButton
              icon={Download}
              items={[
                { label: 'One HTML page, to read anywhere', onSelect: exportAs('html') },
                { label: 'A zip, to verify or import', onSelect: exportAs('zip') },
              ]}
            >
              Export
            </MenuButton>
          </>
        )}
      </div>
      {error && (
        <Notice tone="danger" title={error.message}>
          {error.hint}
        </Notice>
      )}
      {asked && checking.loading ? (
        <Notice tone="neutral">Checking every file…</Notice>
      ) : (
        verdict && (asked || noteworthy) && <VerdictNotice verdict={verdict} />
      )}
      {view && <Viewer view={view} source={source} said={noteworthy ? verdict : undefined} />}
    </div>
  );
}
