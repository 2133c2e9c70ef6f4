import { GraduationCap } from 'lucide-react';
import { useState, type FormEvent } from 'react';
import { problemWith } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Checkbox, Field, Problem, Section, useNow } from '../../ui/index.ts';

const LIST_EVERY_MS = 2000;

export function LessonSetup() {
  const listed = useHostQuery('listWindows', {}, useNow(LIST_EVERY_MS));
  const [name, setName] = useState('');
  const [ticked, setTicked] = useState<string[]>([]);
  const [url, setUrl] = useState('');
  const [starting, setStarting] = useState(false);
  const [problem, setProblem] = useState<string>();
  const windows = (listed.value ?? []).filter(({ protection, owner }) => !protection && !owner);
  const open = [...new Set(windows.map(({ process }) => process.app))].sort();
  const apps = open.filter((app) => ticked.includes(app));
  const titlesOf = (app: string) =>
    windows.flatMap(({ process, title }) => (process.app === app ? title : []));

  async function start(event: FormEvent) {
    event.preventDefault();
    if (!apps.length && !url.trim()) return setProblem('Tick an application, or give a page to open.');
    setStarting(true);
    const page = url.trim().replace(/^(?![a-z]+:\/\/)(?=.)/i, 'https://');
    setProblem(await problemWith('startLesson', { apps, name, url: page || undefined }));
    setStarting(false);
  }

  return (
    <div className="lesson">
      <Section
        title="Show a task once"
        about="Do it by hand, as you always do. Deskhand notes the controls that you use and the values that you leave in them, and makes a workflow that runs for every row of a sheet."
      >
        <form className="card padded stack" onSubmit={(event) => void start(event)}>
          <Field label="What is the task called?">
            <input
              value={name}
              maxLength={200}
              placeholder="Enter an order"
              onChange={(event) => setName(event.target.value)}
            />
          </Field>
          <fieldset className="stack tight">
            <legend className="label">In which applications?</legend>
            {open.map((app) => (
              <Checkbox
                key={app}
                checked={ticked.includes(app)}
                onChange={(on) => setTicked(on ? [...ticked, app] : ticked.filter((other) => other !== app))}
              >
                <strong>{app}</strong> <bdi className="muted">{titlesOf(app).join(' · ')}</bdi>
              </Checkbox>
            ))}
            {listed.value && !open.length && (
              <p className="muted">Open the application, and it is listed here.</p>
            )}
            <Problem>{listed.error?.message}</Problem>
          </fieldset>
          <Field label="Or open a web page">
            <input
              value={url}
              inputMode="url"
              placeholder="https://"
              onChange={(event) => setUrl(event.target.value)}
            />
          </Field>
          <p className="small muted">
            Nothing is noted in any other window, or in a password field. The lesson’s recording keeps
            pictures of the applications that you name.
          </p>
          <Problem>{problem}</Problem>
          <div className="row">
            <Button type="submit" variant="primary" icon={GraduationCap} disabled={starting}>
              {starting ? 'Starting…' : 'Start the lesson'}
            </Button>
          </div>
        </form>
      </Section>
    </div>
  );
}
