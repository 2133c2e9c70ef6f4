import logo from '../../assets/icons/deskhand.svg';
import { useHost } from '../host/store.ts';
import { pages, type Page } from '../pages/index.ts';
import { Dot, ThemeChoice } from '../ui/index.ts';
import { addressOf } from '../ui/route.ts';

function PageLink({ page, current, shortcut }: { page: Page; current: boolean; shortcut: string }) {
  const needsAttention = useHost((state) => page.needsAttention?.(state));
  return (
    <a
      href={addressOf(page.id)}
      aria-current={current ? 'page' : undefined}
      aria-keyshortcuts={shortcut}
      title={`${page.title} (${shortcut})`}
    >
      <page.icon aria-hidden />
      <span className="grow link-title">{page.title}</span>
      {needsAttention && (
        <>
          <Dot colour="var(--warning)" />
          <span className="visually-hidden">needs your attention</span>
        </>
      )}
    </a>
  );
}

export function Sidebar({ current }: { current: Page }) {
  const version = useHost((state) => state.version);
  const virtual = useHost((state) => state.desktop.virtual);
  return (
    <nav className="sidebar" aria-label="Pages">
      <div className="brand row">
        <img src={logo} alt="" width={26} height={26} />
        <span className="wide-only">Deskhand</span>
      </div>
      <ul className="grow">
        {pages.map((page, index) => (
          <li key={page.id}>
            <PageLink page={page} current={page === current} shortcut={`Alt+${(index + 1) % 10}`} />
          </li>
        ))}
      </ul>
      <ThemeChoice />
      <p className="small muted wide-only">
        Version {version}
        {virtual && ' · virtual desktop'}
      </p>
    </nav>
  );
}
