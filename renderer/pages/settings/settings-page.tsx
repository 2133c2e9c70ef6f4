import './settings.css';
import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { stopCorners, type CommandInput, type Settings } from '../../../host/contract/index.ts';
import { problemWith, run, useHost } from '../../host/store.ts';
import { notifiesFromPage } from '../../host/browser-notices.ts';
import { navigate } from '../../ui/route.ts';
import { Button, dismissToast, Problem, Section, ThemeChoice, toast } from '../../ui/index.ts';

/** Gives why it was refused, if it was. */
async function save(changes: CommandInput<'saveSettings'>): Promise<string | undefined> {
  const problem = await problemWith('saveSettings', changes);
  if (problem) dismissToast();
  else toast('Saved.', 'good');
  return problem;
}

async function choose(changes: CommandInput<'saveSettings'>): Promise<void> {
  if (await run('saveSettings', changes)) toast('Saved.', 'good');
}

export function SettingsPage() {
  const settings = useHost((state) => state.settings);
  const mcpUrl = useHost((state) => state.mcpUrl);
  const port = { type: 'number', min: 0, max: 65_535 };
  return (
    <>
      <Section title="Stop" about="Each of these halts every agent until you resume.">
        <div className="card rows">
          <TextSetting
            title="Stop key"
            about="Works while a controlled window is in front, and for 10 seconds after an agent acts."
            saved={settings.stop_key}
            onSave={(stop_key) => save({ stop_key })}
          />
          <TextSetting
            title="Stop chord"
            about="Works at any time. Write it as ctrl+alt+shift+s."
            saved={settings.stop_chord}
            onSave={(stop_chord) => save({ stop_chord })}
          />
          <Setting title="Stop corner" about="Park the pointer there for half a second.">
            {(labels) => (
              <select
                {...labels}
                value={settings.stop_corner}
                onChange={({ target }) => choose({ stop_corner: target.value as Settings['stop_corner'] })}
              >
                {stopCorners.map((corner) => (
                  <option key={corner}>{corner}</option>
                ))}
              </select>
            )}
          </Setting>
        </div>
      </Section>
      <Section title="Console">
        <div className="card rows">
          <Setting title="Theme" about="The system’s, light or dark.">
            {() => <ThemeChoice />}
          </Setting>
          <SwitchSetting
            name="notifications"
            title="Notify me of requests"
            about="A desktop notification, when an agent asks while the console is not in front."
          />
          {notifiesFromPage && <BrowserPermission />}
          <SwitchSetting
            name="start_at_login"
            title="Start at login"
            about="The desktop console starts in the tray."
          />
          <Setting title="Retention" about="How long recordings and the audit log are kept.">
            {() => <Button onClick={() => navigate('recordings')}>Set it under Recordings</Button>}
          </Setting>
        </div>
      </Section>
      <Section title="Host">
        <div className="card rows">
          <TextSetting
            title="Port for agents"
            about={`From the next start; 0 picks a free one.${mcpUrl ? ` Now at ${mcpUrl}` : ''}`}
            input={port}
            saved={String(settings.port)}
            onSave={(text) => save({ port: Number(text) })}
          />
          <TextSetting
            title="Port for the browser console"
            about="From the next “deskhand serve”."
            input={port}
            saved={String(settings.console_port)}
            onSave={(text) => save({ console_port: Number(text) })}
          />
          <TextSetting
            title="OCR languages"
            about="Tesseract’s codes, such as “eng deu”. Only English is built in."
            saved={settings.ocr_languages.join(' ')}
            onSave={(text) => save({ ocr_languages: text.split(/[\s,+]+/).filter(Boolean) })}
          />
        </div>
      </Section>
    </>
  );
}

interface Wording {
  title: string;
  about: string;
}

type Labels = { 'aria-labelledby': string; 'aria-describedby': string };

function Setting({
  title,
  about,
  problem,
  children,
}: Wording & { problem?: string; children(labels: Labels): ReactNode }) {
  const id = useId();
  return (
    <div className="row setting">
      <div className="grow">
        <h3 id={`${id}title`}>{title}</h3>
        <p id={`${id}about`} className="small muted">
          {about}
        </p>
        <Problem>{problem}</Problem>
      </div>
      {children({ 'aria-labelledby': `${id}title`, 'aria-describedby': `${id}about` })}
    </div>
  );
}

interface TextSettingProps extends Wording {
  saved: string;
  input?: ComponentProps<'input'>;
  onSave(text: string): Promise<string | undefined>;
}

/** Saves on Enter and on leaving. A refused value stays, with its reason, until it is changed. */
function TextSetting({ saved, input, onSave, ...wording }: TextSettingProps) {
  const [draft, setDraft] = useState<{ text: string; over: string; problem?: string }>();
  const text = draft?.over === saved ? draft.text : saved;
  if (draft && draft.over !== saved) setDraft(undefined);
  const finish = async () => {
    if (!draft || draft.problem) return;
    const problem = text === saved || !text.trim() ? undefined : await onSave(text.trim());
    setDraft((now) => (now !== draft ? now : problem ? { ...draft, problem } : undefined));
  };
  return (
    <Setting {...wording} problem={draft?.problem && `${draft.problem} In force: ${saved}`}>
      {(labels) => (
        <input
          {...labels}
          {...input}
          aria-invalid={!!draft?.problem}
          value={text}
          onChange={({ target }) => setDraft({ text: target.value, over: saved })}
          onKeyDown={({ key }) => key === 'Enter' && void finish()}
          onBlur={finish}
        />
      )}
    </Setting>
  );
}

function SwitchSetting({ name, ...wording }: Wording & { name: 'notifications' | 'start_at_login' }) {
  const checked = useHost((state) => state.settings[name]);
  return (
    <Setting {...wording}>
      {(labels) => (
        <input {...labels} type="checkbox" checked={checked} onChange={() => choose({ [name]: !checked })} />
      )}
    </Setting>
  );
}

function BrowserPermission() {
  const [permission, setPermission] = useState(Notification.permission);
  if (permission === 'granted') return null;
  return (
    <Setting title="This browser shows none yet" about="It needs your permission for this page.">
      {() => <Button onClick={() => Notification.requestPermission().then(setPermission)}>Ask for it</Button>}
    </Setting>
  );
}
