import { useRef } from 'react';
import type { Point, Rect } from '../../host/contract/index.ts';
import { PictureSheet, ProvenanceFacts } from '../ui/index.ts';
import { usePicture } from './use-picture.ts';

interface WindowPictureProps {
  window: number;
  /** Whose desktop it is on, if not the first. */
  sessionId?: string;
  title: string;
  maxWidth: number;
  /** Changes when the window probably has. */
  activity?: string;
  mark?: Rect;
  point?: Point;
  withProvenance?: boolean;
}

/** A window as it is now. Give it the window's handle as its key. */
export function WindowPicture(props: WindowPictureProps) {
  const frame = useRef<HTMLDivElement>(null);
  const { window, sessionId, maxWidth } = props;
  const { picture, problem } = usePicture(
    frame,
    'windowPicture',
    { window, sessionId, maxWidth },
    props.activity,
  );
  return (
    <div className="stack">
      <div className="picture" ref={frame}>
        {picture && (
          <PictureSheet
            size={picture}
            source={picture.provenance.source_rect}
            mark={props.mark}
            point={props.point}
          >
            <img src={picture.url} alt={`The window ${props.title}`} />
          </PictureSheet>
        )}
        {problem && <p className="muted">{problem}</p>}
      </div>
      {picture && props.withProvenance && (
        <details>
          <summary className="label">Capture provenance</summary>
          <ProvenanceFacts provenance={picture.provenance} />
        </details>
      )}
    </div>
  );
}
