// Pointing at a window's controls in its picture.
import './inspector.css';
import { useMemo, useState, type MouseEvent } from 'react';
import type { Control, InspectRequest, Point, Rect, WindowInfo } from '../../../host/contract/index.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, PictureSheet, useSettled } from '../../ui/index.ts';

export type Aim = Pick<InspectRequest, 'point' | 'controlId'>;

const PICTURE_WIDTH = 1600;

export function labelOf({ role, name, label }: Pick<Control, 'role' | 'name' | 'label'>): string {
  return (label ?? name) ? `${role} “${label ?? name}”` : role;
}

/** `found` follows the pointer and the selector. `pinned` is the control at `aim`, wherever the pointer is. */
export function useInspection(window: number, selector: string, aim?: Aim, revision?: number) {
  const [hovered, onHover] = useState<Point>();
  const question = useMemo(() => ({ window, selector, point: hovered }), [window, selector, hovered]);
  const { value: found, error } = useHostQuery('inspect', useSettled(question, 150), revision);
  const atAim = useHostQuery('inspect', { window, ...aim }, revision);
  return { found, pinned: atAim.value?.picked, problem: (error ?? atAim.error)?.message, onHover };
}

interface PictureProps {
  window: WindowInfo;
  /** It is taken again when this changes. */
  revision: string;
  mark?: Rect;
  lit?: Control[];
  onHover(point?: Point): void;
  onAim(aim: Aim): void;
}

export function PointablePicture({
  window: { handle, title },
  revision,
  mark,
  lit = [],
  onHover,
  onAim,
}: PictureProps) {
  const { value: picture, error } = useHostQuery(
    'windowPicture',
    { window: handle, maxWidth: PICTURE_WIDTH },
    revision,
  );
  const source = picture?.provenance.source_rect;
  const pointOf = ({ clientX, clientY, currentTarget }: MouseEvent): Point | undefined => {
    const box = currentTarget.getBoundingClientRect();
    return (
      source && {
        x: Math.floor(source.x + ((clientX - box.x) / box.width) * source.width),
        y: Math.floor(source.y + ((clientY - box.y) / box.height) * source.height),
      }
    );
  };
  return (
    <div className="picture pointable">
      {picture && source && (
        <PictureSheet
          size={picture}
          source={source}
          mark={mark}
          lit={lit.flatMap(({ bounds, offscreen }) => (offscreen ? [] : (bounds ?? [])))}
        >
          <img
            src={picture.url}
            alt={`The window ${title}`}
            onMouseMove={(event) => onHover(pointOf(event))}
            onMouseLeave={() => onHover(undefined)}
            onClick={(event) => onAim({ point: pointOf(event) })}
          />
        </PictureSheet>
      )}
      {error && <p className="muted">{error.message}</p>}
    </div>
  );
}

export function Choices(props: {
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
