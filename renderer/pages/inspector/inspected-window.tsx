import { useState } from 'react';
import type { InspectedControl, WindowInfo } from '../../../host/contract/index.ts';
import { Button, CodeBlock, Facts, Field, Section } from '../../ui/index.ts';
import { Choices, PointablePicture, useInspection, type Aim } from './pointing.tsx';

const MAX_LISTED = 30;

interface Props {
  window: WindowInfo;
  revision: number;
  /** The control that was pinned. */
  aim?: Aim;
  onAim(aim: Aim): void;
}

/** Hovering over the picture previews a control, and a click pins it. */
export function InspectedWindow({ window, revision, aim, onAim }: Props) {
  const [selector, setSelector] = useState('');
  const { found, pinned, problem, onHover } = useInspection(window.handle, selector, aim, revision);
  const picked = found?.picked ?? pinned;
  const listed = found?.matchCount ? found.matches : (found?.nearest ?? []);
  const verdict = found?.matchCount
    ? `${found.matchCount} ${found.matchCount === 1 ? 'match' : 'matches'}`
    : `No match.${listed.length ? ' The nearest:' : ''}`;

  return (
    <div className="inspector">
      <div className="stack">
        <Field label="Selector">
          <input
            className="inspector-selector"
            spellCheck={false}
            placeholder="button[name^=Save]"
            value={selector}
            onChange={(event) => setSelector(event.target.value)}
          />
        </Field>
        <PointablePicture
          window={window}
          revision={JSON.stringify([revision, aim])}
          mark={picked?.control.bounds}
          lit={found?.matches}
          onHover={onHover}
          onAim={onAim}
        />
        <p role="status" className="muted">
          {problem ?? (selector.trim() && (found?.problem ?? verdict))}
        </p>
        {found?.inWorkflow && <InWorkflow line={found.inWorkflow} what="this selector" />}
        <Choices label="Matches" controls={listed.slice(0, MAX_LISTED)} onAim={onAim} />
      </div>
      {picked ? (
        <Details picked={picked} onAim={onAim} onTry={setSelector} />
      ) : (
        <p className="card padded muted">
          Point at a control in the picture, and click to keep it. Or type a selector, and its matches light
          up.
        </p>
      )}
    </div>
  );
}

/** A workflow reads a selector otherwise than a tool does, and YAML reads it before that. */
function InWorkflow({ line, what }: { line: string; what: string }) {
  return (
    <div className="stack tight">
      <span className="label">In a workflow, with the window as its scope</span>
      <CodeBlock copyLabel={`Copy ${what} for a workflow`}>{line}</CodeBlock>
    </div>
  );
}

function Details({
  picked: { control, selector, inWorkflow, ancestors },
  onAim,
  onTry,
}: {
  picked: InspectedControl;
  onAim(aim: Aim): void;
  onTry(selector: string): void;
}) {
  const { bounds, enabled, focused, offscreen, readOnly, password, checked, selected, expanded } = control;
  const states = {
    disabled: !enabled,
    focused,
    'off screen': offscreen,
    'read-only': readOnly,
    password,
    selected,
    expanded,
  };
  return (
    <div className="card padded stack loose">
      <Section title="Best selector" actions={<Button onClick={() => onTry(selector)}>Try it</Button>}>
        <CodeBlock copyLabel="Copy the selector">{selector}</CodeBlock>
        {inWorkflow && <InWorkflow line={inWorkflow} what="it" />}
      </Section>
      <Section title="Properties">
        <Facts
          facts={{
            Role: control.role,
            'Native role': control.nativeRole,
            Name: control.name,
            Id: control.automationId,
            Help: control.help,
            Value: control.value && `${control.value}${control.valueCut ? '…' : ''}`,
            Checked: checked !== undefined && String(checked),
            State: Object.entries(states)
              .flatMap(([name, holds]) => (holds ? name : []))
              .join(', '),
            Can: control.can.join(', '),
            Bounds: bounds && `${bounds.width} × ${bounds.height} at ${bounds.x}, ${bounds.y}`,
          }}
        />
      </Section>
      {ancestors.length > 0 && (
        <Section title="Ancestors">
          <Choices label="Ancestors, from the window down" controls={ancestors} onAim={onAim} />
        </Section>
      )}
    </div>
  );
}
