import { CircleAlert, CircleCheck, Copy, Info, TriangleAlert, type LucideIcon } from 'lucide-react';
import { Fragment, useId, type ReactNode } from 'react';
import { IconButton } from './button.tsx';
import { toast, type Tone } from './toasts.tsx';

export function Badge(props: { tone?: Tone; icon?: LucideIcon; title?: string; children: ReactNode }) {
  const { tone = 'neutral', icon: Icon, title, children } = props;
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}

/** A session's colour, as on its overlay. */
export function Dot({ colour }: { colour: string }) {
  return <span className="dot" style={{ backgroundColor: colour }} />;
}

const toneIcons = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

export function Notice(props: { tone: Tone; title?: string; actions?: ReactNode; children?: ReactNode }) {
  const Icon = toneIcons[props.tone];
  return (
    <div className={`notice tone-${props.tone}`} role={props.tone === 'danger' ? 'alert' : 'status'}>
      <Icon aria-hidden />
      <div className="grow">
        {props.title && <strong>{props.title}</strong>}
        <div>{props.children}</div>
      </div>
      {props.actions}
    </div>
  );
}

/** Says why there is nothing here, and what to do next. */
export function EmptyState(props: {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="empty-state">
      <props.icon aria-hidden />
      <h2>{props.title}</h2>
      <p className="muted">{props.children}</p>
      {props.actions && <div className="row">{props.actions}</div>}
    </div>
  );
}

/** A titled part of a page. */
export function Section(props: {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="row">
        <div className="grow">
          <h2 id={id}>{props.title}</h2>
          {props.about && <p className="muted">{props.about}</p>}
        </div>
        {props.actions}
      </div>
      {props.children}
    </section>
  );
}

/** How much is left of something. It turns amber in its last fifth. */
export function Meter(props: { label: string; text: string; left: number; total: number }) {
  const share = Math.max(0, Math.min(1, props.left / props.total));
  return (
    <div className={`meter tone-${share < 0.2 ? 'warning' : 'accent'}`}>
      <div className="row small">
        <span className="label grow">{props.label}</span>
        <span className="figures">{props.text}</span>
      </div>
      <div
        role="meter"
        aria-label={props.label}
        aria-valuenow={Math.round(share * 100)}
        aria-valuetext={props.text}
      >
        <div style={{ width: `${share * 100}%` }} />
      </div>
    </div>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** Sets an agent's own words apart from the host's facts. */
export function Claim({ children }: { children: string }) {
  return (
    <figure className="claim">
      <figcaption className="label">The task, in the agent’s own words</figcaption>
      <blockquote tabIndex={children.length > 100 || children.includes('\n') ? 0 : undefined}>
        {children}
      </blockquote>
    </figure>
  );
}

export function CopyButton({ text, label = 'Copy' }: { text: string; label?: string }) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast('Copied.', 'good'),
      () => toast('The clipboard cannot be written. Select the text and copy it.', 'danger'),
    );
  return <IconButton icon={Copy} label={label} onClick={copy} />;
}

export function CodeBlock({ children, copyLabel }: { children: string; copyLabel?: string }) {
  return (
    <div className="code-block row">
      <pre className="grow">{children}</pre>
      <CopyButton text={children} label={copyLabel} />
    </div>
  );
}
