import { KeyRound, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '../ui/index.ts';
import { useConnection } from './store.ts';

/** Shows its children only while the state that they would show is current. */
export function Connected({ children }: { children: ReactNode }) {
  const link = useConnection(({ link, state }) => (link === 'open' && !state ? 'connecting' : link));
  if (link === 'open') return children;
  return (
    <main className="centred" aria-busy={link === 'connecting'}>
      <h1 className="visually-hidden">Deskhand</h1>
      {link === 'connecting' && <p className="muted">Opening Deskhand…</p>}
      {link === 'unauthorized' && (
        <EmptyState icon={KeyRound} title="This page needs the operator's link">
          Open the whole address that <code>deskhand serve</code> printed, with the part after <code>#</code>.
          It changes each time the host starts.
        </EmptyState>
      )}
      {link === 'lost' && (
        <EmptyState icon={Unplug} title="The host is not answering">
          This page reconnects by itself. If the host has ended, start it again with{' '}
          <code>deskhand serve</code>. If agents are still working, <code>deskhand stop</code> halts them.
        </EmptyState>
      )}
    </main>
  );
}
