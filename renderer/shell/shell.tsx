import './shell.css';
import { useEffect } from 'react';
import { CONSOLE_TITLE } from '../../host/contract/index.ts';
import { useHost } from '../host/store.ts';
import { pages } from '../pages/index.ts';
import { PromptQueue } from '../prompt/prompt-queue.tsx';
import { count } from '../ui/index.ts';
import { HostNotices } from './host-notices.tsx';
import { PageBoundary } from './page-boundary.tsx';
import { navigate, useRoute } from '../ui/route.ts';
import { Sidebar } from './sidebar.tsx';
import { StopButton, StopKeys } from '../host/stop-button.tsx';

const REQUESTS_ID = 'requests';

function onShortcut(event: KeyboardEvent): void {
  if (!event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const page = pages.find((_, index) => event.code === `Digit${(index + 1) % 10}`);
  if (page) navigate(page.id);
  else if (event.code === 'KeyR') document.getElementById(REQUESTS_ID)?.focus();
  else return;
  event.preventDefault();
}

export function Shell() {
  const route = useRoute();
  const page = pages.find(({ id }) => id === route.page) ?? pages[0];
  const waiting = useHost((state) => state.prompts.length);
  useEffect(() => {
    addEventListener('keydown', onShortcut);
    return () => removeEventListener('keydown', onShortcut);
  }, []);
  useEffect(() => {
    // The name comes first, because browsers cut long titles and the host protects this window by it.
    document.title = `${CONSOLE_TITLE} · ${page.title}${waiting ? ` (${waiting})` : ''}`;
  }, [page, waiting]);

  return (
    <div className="shell">
      <Sidebar current={page} />
      <header className="top-bar">
        <div className="row loose">
          <h1 className="grow truncate">{page.title}</h1>
          <StopKeys />
          <StopButton />
        </div>
        <HostNotices />
        <p className="visually-hidden" role="status">
          {waiting > 0 && `${count(waiting, 'request')} waiting. Press Alt+R to answer.`}
        </p>
      </header>
      <main className="page" tabIndex={0} aria-label={page.title}>
        <PageBoundary key={page.id}>
          <page.Component />
        </PageBoundary>
      </main>
      {waiting > 0 && (
        <aside className="requests card" id={REQUESTS_ID} tabIndex={-1} aria-label="Requests">
          <PromptQueue corner={<kbd title="Moves the keyboard here">Alt+R</kbd>} />
        </aside>
      )}
    </div>
  );
}
