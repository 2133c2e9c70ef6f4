import pLimit from 'p-limit';
import { useCallback } from 'react';
import { frameFile, type Moment, type Point, type Rect } from '../../host/contract/index.ts';
import { count, PictureSheet } from '../ui/index.ts';
import { paintDifference } from './difference.ts';
import { loadBitmap, useRecordedPart, type Source } from './source.ts';

type Frame = NonNullable<Moment['frame']>;

function Painted({ image, label }: { image: ImageBitmap | ImageData; label: string }) {
  const paint = useCallback(
    (canvas: HTMLCanvasElement | null) => {
      const context = canvas?.getContext('2d');
      if (image instanceof ImageData) context?.putImageData(image, 0, 0);
      else context?.drawImage(image, 0, 0);
    },
    [image],
  );
  return <canvas ref={paint} width={image.width} height={image.height} role="img" aria-label={label} />;
}

interface FramePictureProps {
  source: Source;
  frame: Frame;
  label: string;
  mark?: Rect;
  point?: Point;
}

export function FramePicture({ source, frame, label, mark, point }: FramePictureProps) {
  const file = frameFile(frame.provenance.sha256);
  const { value: image, problem } = useRecordedPart(source, ['frame', file], () => loadBitmap(source, file));
  if (!image) return <p className="muted">{problem}</p>;
  return (
    <PictureSheet size={image} source={frame.provenance.source_rect} mark={mark} point={point}>
      <Painted image={image} label={label} />
    </PictureSheet>
  );
}

async function readPixels(source: Source, { provenance }: Frame) {
  const bitmap = await loadBitmap(source, frameFile(provenance.sha256));
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  if (!context) throw new Error('This browser cannot compare pictures.');
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  const image = context.getImageData(0, 0, width, height);
  return { image, data: image.data, area: { ...provenance.source_rect, width, height } };
}

export function DifferencePicture({
  source,
  before,
  after,
}: {
  source: Source;
  before: Frame;
  after: Frame;
}) {
  const { value, problem } = useRecordedPart(source, ['difference', before, after], async () => {
    const [was, is] = await Promise.all([readPixels(source, before), readPixels(source, after)]);
    return { changed: paintDifference(was, is), image: is.image };
  });
  if (!value) return <p className="muted">{problem}</p>;
  const label = value.changed ? `${count(value.changed, 'pixel')} changed` : 'Nothing changed';
  return (
    <>
      <PictureSheet size={value.image} source={after.provenance.source_rect}>
        <Painted image={value.image} label={label} />
      </PictureSheet>
      <span className="badge tone-neutral picture-caption">{label}</span>
    </>
  );
}

const THUMBNAIL_HEIGHT = 96;
/** So that the step's own picture never waits behind a filmstrip. */
const oneThumbnailAtATime = pLimit(1);

export function Thumbnail({ source, sha256 }: { source: Source; sha256: string }) {
  const { value: image } = useRecordedPart(source, ['thumbnail', sha256], () =>
    oneThumbnailAtATime(() => loadBitmap(source, frameFile(sha256), THUMBNAIL_HEIGHT)),
  );
  return image && <Painted image={image} label="" />;
}
