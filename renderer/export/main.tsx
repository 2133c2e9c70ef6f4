// The script of an exported recording. It finds all that it shows in its own page.
import '../host/no-eval.ts';
import '../styles/index.css';
import './export.css';
import { createRoot } from 'react-dom/client';
import { EXPORT_DATA_ID, type ExportedRecording } from '../../host/contract/index.ts';
import { Toasts } from '../ui/index.ts';
import { RecordingHeading, titleOf, VerdictNotice } from '../viewer/heading.tsx';
import type { Source } from '../viewer/source.ts';
import { Viewer } from '../viewer/viewer.tsx';
import { QueryProvider } from '../ui/query-provider.tsx';

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`${id} is not in this export: it was missing, or had been changed.`);
  return found;
}

const { view, steps, verdict } = JSON.parse(element(EXPORT_DATA_ID).textContent) as ExportedRecording;

const source: Source = {
  id: 'exported',
  file: async (name) => element(name).textContent,
  async step(n) {
    const step = steps.find((step) => step.n === n);
    if (!step) throw new Error(`The recording has no step ${n}.`);
    return step;
  },
};

document.title = `${titleOf(view)} · Deskhand recording`;
createRoot(element('root')).render(
  <main className="exported stack">
    <div className="row">
      <RecordingHeading recording={view} />
      <h1 className="label">Deskhand recording</h1>
    </div>
    {(verdict.status !== 'intact' || verdict.strays) && (
      <VerdictNotice verdict={verdict} lead="When exported: " />
    )}
    <QueryProvider>
      <Viewer view={view} source={source} said={verdict} />
    </QueryProvider>
    <p className="small muted">
      When exported: {verdict.summary} Last hash <code>{verdict.head}</code>. This page is a copy for reading;
      only the recording’s folder or zip can be verified.
    </p>
    <Toasts />
  </main>,
);
