import { Play, Search } from 'lucide-react';
import { useState, type SubmitEvent } from 'react';
import {
  DEFAULT_FLEET_PORT,
  DEFAULT_POOL,
  MAX_WORKER_DESKTOPS,
  type FleetView,
} from '../../../host/contract/index.ts';
import { problemWith, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Field, Notice, Problem, Section } from '../../ui/index.ts';

/** Gives the form's values to `send`, and keeps what went wrong. */
function useSending(
  send: (value: (name: string) => string) => Promise<string | undefined>,
  reload: () => void,
) {
  const [problem, setProblem] = useState<string>();
  const onSubmit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const values = new FormData(event.currentTarget);
    setProblem(undefined);
    void send((name) => String(values.get(name) ?? ''))
      .then(setProblem)
      .then(reload);
    reload();
  };
  return { problem, onSubmit };
}

export function ChooseFleet({ view: { busy, canStart }, reload }: { view: FleetView; reload(): void }) {
  const hasVirtual = useHost((state) => state.desktop.platform) !== 'win32';
  const latest = useHostQuery('listRuns', {}).value?.find(({ fleet }) => fleet)?.fleet;
  const finding = useSending(
    (value) =>
      problemWith('findFleet', {
        address: value('address').trim(),
        pool: value('pool').trim(),
        key: value('key'),
      }),
    reload,
  );
  const starting = useSending(
    (value) =>
      problemWith('startFleet', {
        port: Number(value('port')),
        desktops: Number(value('desktops')),
        command: value('command').trim(),
      }),
    reload,
  );
  return (
    <>
      <p className="muted">
        A fleet shares the rows of a sheet among many desktops, through a Temporal server. No row is entered
        twice, and each desktop keeps its own rules and Stop.
      </p>
      {busy && <Notice tone="accent">{busy}</Notice>}
      <Section
        title="Find a fleet"
        about="The key is the workers’ DESKHAND_FLEET_KEY. It is kept until Deskhand ends, and in no file."
      >
        <form
          key={latest?.address}
          className="card padded stack"
          aria-label="Find a fleet"
          onSubmit={finding.onSubmit}
        >
          <div className="fleet-fields">
            <Field label="Server">
              <input
                name="address"
                required
                spellCheck={false}
                defaultValue={latest?.address ?? `127.0.0.1:${DEFAULT_FLEET_PORT}`}
              />
            </Field>
            <Field label="Pool">
              <input name="pool" required spellCheck={false} defaultValue={latest?.pool ?? DEFAULT_POOL} />
            </Field>
            <Field label="Key">
              <input name="key" type="password" autoComplete="off" />
            </Field>
            <Button type="submit" variant="primary" icon={Search} disabled={!!busy}>
              Find it
            </Button>
          </div>
          <Problem>{finding.problem}</Problem>
        </form>
      </Section>
      <Section
        title="Start one on this machine"
        about={`Temporal’s development server and ${hasVirtual ? 'some virtual desktops' : 'this desktop'}, which end when Deskhand does. They never ask: try a sheet’s first row here, and allow it always.`}
      >
        <form className="card padded stack" aria-label="Start a fleet" onSubmit={starting.onSubmit}>
          {!canStart && (
            <Notice tone="warning">
              This needs the <code>temporal</code> command, from docs.temporal.io/cli.
            </Notice>
          )}
          <div className="fleet-fields">
            {hasVirtual && (
              <>
                <Field label="Desktops">
                  <input
                    name="desktops"
                    type="number"
                    required
                    min={1}
                    max={MAX_WORKER_DESKTOPS}
                    defaultValue={3}
                  />
                </Field>
                <Field label="Command that opens the application, if any">
                  <input name="command" spellCheck={false} />
                </Field>
              </>
            )}
            <Field label="Port">
              <input
                name="port"
                type="number"
                required
                min={1}
                max={65_535}
                defaultValue={DEFAULT_FLEET_PORT}
              />
            </Field>
            <Button type="submit" icon={Play} disabled={!!busy || !canStart}>
              Start it
            </Button>
          </div>
          <Problem>{starting.problem}</Problem>
        </form>
      </Section>
    </>
  );
}
