import { useMemo, useState, type MouseEvent } from 'react';
import type {
  Control,
  InspectedControl,
  InspectRequest,
  Point,
  WindowInfo,
} from '../../../host/contract/index.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, CodeBlock, Facts, Field, PictureSheet, Section, useSettled } from '../../ui/index.ts';

export type Aim = Pick<InspectRequest, 'point' | 'controlId'>;

const PICTURE_WIDTH = 1600;
const MAX_LISTED = 30;

const labelOf = ({ role, name }: Pick<Control, 'role' | 'name'>) => (name ? `${role} “${name}”` : role);

interface Props {
  window: WindowInfo;
  revision: number;
  /** The control that was pinned. */
  aim?: Aim;
  onAim(aim: Aim): void;
}

/** Hovering over the picture previews a control, and a click pins it. */
export function InspectedWindow({ window: { handle: window, title }, revision, aim, onAim }: Props) {
  const [selector, setSelector] = useState('');
  const [hovered, setHovered] = useState<Point>();
  const question = useMemo(
    () => ({ window, selector, ...(hovered ? { point: hovered } : aim) }),
    [window, selector, hovered, aim],
  );
  const { value: found, error } = useHostQuery('inspect', useSettled(question, 150), revision);
  const { value: picture, error: noPicture } = useHostQuery(
    'windowPicture',
    { window, maxWidth: PICTURE_WIDTH },
    JSON.stringify([revision, aim]),
  );
  const source = picture?.provenance.source_rect;
  const picked = error ? undefined : found?.picked;

  const pointOf = ({ clientX, clientY, currentTarget }: MouseEvent): Point | undefined => {
    const box = currentTarget.getBoundingClientRect();
    return (
      source && {
        x: Math.floor(source.x + ((clientX - box.x) / box.width) * source.width),
        y: Math.floor(source.y + ((clientY - box.y) / box.height) * source.height),
      }
    );
  };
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
        <div className="picture">
          {picture && source && (
            <PictureSheet
              size={picture}
              source={source}
              mark={picked?.control.bounds}
              lit={found?.matches.flatMap(({ bounds, offscreen }) => (offscreen ? [] : (bounds ?? [])))}
            >
              <img
                src={picture.url}
                alt={`The window ${title}`}
                onMouseMove={(event) => setHovered(pointOf(event))}
                onMouseLeave={() => setHovered(undefined)}
                onClick={(event) => onAim({ point: pointOf(event) })}
              />
            </PictureSheet>
          )}
          {noPicture && <p className="muted">{noPicture.message}</p>}
        </div>
        <p role="status" className="muted">
          {error?.message ?? (selector.trim() && (found?.problem ?? verdict))}
        </p>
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

function Choices(props: {
  label: string;
  controls: Pick<Control, 'id' | 'role' | 'name'>[];
  onAim(aim: Aim): void;
}) {
  return (
    <div className="row wrap tight inspector-choices" role="group" aria-label={props.label}>
      {props.controls.map((control) => (
        <Button key={control.id} onClick={() => props.onAim({ controlId: control.id })}>
          <bdi className="truncate">{labelOf(control)}</bdi>
        </Button>
      ))}
    </div>
  );
}

function Details({
  picked: { control, selector, ancestors },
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
