import {
  hasCode,
  type Rect,
  type TreeOptions,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { drawMarks } from '../../vision/marks.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Observation } from '../shown/observations.ts';
import { refOfPictureMatch } from '../shown/outline.ts';
import { encodePicture, geometryOf, type PictureOptions, type WindowPicture } from '../../image/picture.ts';
import { runStep } from '../pipeline/pipeline.ts';
import { choosePopups } from '../pipeline/pixels-only.ts';
import type { Call } from '../pipeline/session.ts';
import { readPaintedAreas } from '../reading/painted-areas.ts';
import type { PaintedArea } from '../shown/painted-lines.ts';
import { PictureSearch } from '../reading/picture-search.ts';
import type { Step } from '../pipeline/step.ts';
import { notePartial } from '../tables/partial.ts';
import { locate, type Target } from '../targets/targets.ts';
import type { WindowTree } from '../shown/window-tree.ts';
import type { ImageGeometry } from '../../image/picture.ts';
import type { PictureMatch } from '../shown/picture-match.ts';
import { profilesOf } from '../targets/session-profiles.ts';

export interface SnapshotRequest extends Partial<Omit<TreeOptions, 'root'>> {
  window: WindowHandle;
  /** Only this control and what is below it. */
  target?: Target;
  image?: boolean | PictureOptions;
  /** The controls are not read: `tree` is bare. */
  imageOnly?: boolean;
  /** Gives an image on which what can be worked carries the number of its ref. */
  marks?: boolean;
  /** Makes it a popup observation, with a picture of each of these. */
  popups?: readonly WindowHandle[];
  /** Also reads what the window paints without telling its tree. A slow application then gives a part of its tree. */
  thorough?: boolean;
}

export interface Snapshot {
  window: WindowInfo;
  observation: Observation;
  tree: WindowTree;
  picture?: WindowPicture;
  /** What was marked by OCR, in a window with no controls. */
  marked?: PictureMatch[];
  painted: PaintedArea[];
  popups: { window: WindowInfo; picture: WindowPicture }[];
  /** The window as a pixels-only grant has it: `tree` is then bare. */
  pixelsOnly: boolean;
  /** What there is to say of each profile that fits the window. */
  profiles: string[];
}

/** A window that is being restored or resized cannot be pictured, so it is given this long to come to rest. */
const SETTLE_MS = 1500;

export function snapshot(call: Call, { window, ...request }: SnapshotRequest): Promise<Snapshot> {
  const { marks: _marks, imageOnly: _imageOnly, thorough: _thorough, image, ...asked } = request;
  return runStep(
    call,
    { verb: 'snapshot', window, arguments: { ...asked, image: !!image } },
    async (step) => {
      const probe = () =>
        take(step, request).catch((error: unknown) => {
          if (hasCode(error, 'capture_failed')) return error;
          throw error;
        });
      return orThrow(await step.until(SETTLE_MS, probe));
    },
  );
}

async function take(
  step: Step,
  { target, image, imageOnly, marks, popups, thorough, ...options }: Omit<SnapshotRequest, 'window'>,
): Promise<Snapshot> {
  const window = step.window.handle;
  const reader = new WindowReader(step);
  const at = performance.now();
  const chosen = popups ? choosePopups(step, popups) : [];
  const readTree = async () => {
    if (imageOnly) return reader.bareTree();
    if (!target) return reader.tree({ ...options, partIfSlow: thorough });
    const { control, holder } = orThrow(await locate(step, target, await reader.tree()));
    return reader.tree(
      { ...options, root: control?.id, hidden: options.hidden ?? control?.offscreen },
      holder,
    );
  };
  // The picture is taken beside the walk, and the observation is of the windows that it shows.
  const { window: shown, family } = step;
  const pictureOptions = typeof image === 'object' ? image : {};
  const [tree, plain] = await Promise.all([
    readTree(),
    image || marks || step.pixels ? reader.picture(pictureOptions) : undefined,
  ]);
  const { picture, marked } =
    marks && plain
      ? await withMarks(step, tree, plain, pictureOptions)
      : { picture: plain, marked: undefined };
  const isWhole = !target && !imageOnly && !tree.slow;
  const mayHavePaint =
    thorough && isWhole && !tree.truncated && !marked?.length && options.view === 'control';
  const painted = mayHavePaint ? await readPaintedAreas(step, tree, { frame: plain?.frame }) : [];
  if (thorough && !imageOnly && !tree.slow) await notePartial(step, tree);
  const overlays = await Promise.all(
    chosen.map(async (popup) => ({ window: popup, picture: await reader.picture(pictureOptions, popup) })),
  );
  const { observations } = step.session;
  const observation = observeAfresh(step, family, picture ?? geometryOf(shown, family));
  if (popups) {
    observations.setPermit(window, {
      root: window,
      family: family.map(({ handle }) => handle),
      popups: chosen,
      at,
    });
  }
  if (isWhole && !options.hidden && (options.view ?? 'control') === 'control') {
    observations.lastTrees.set(window, tree.root);
    observations.historyOf(window).see(tree.root, step.desktop.lastTouchedAt);
    step.record.after = tree.root;
  }
  return {
    window: step.window,
    observation,
    tree,
    picture,
    marked,
    painted,
    popups: overlays,
    pixelsOnly: !!step.pixels,
    profiles: imageOnly ? [] : profilesOf(step.session).describe(step, tree),
  };
}

/** An observation that the agent asked for, unlike one that comes with an action's reply. */
export function observeAfresh(
  step: Step,
  family: readonly WindowInfo[],
  geometry: ImageGeometry,
): Observation {
  const { session, window, all } = step;
  session.handoffs.observed(window, all);
  session.observations.setPermit(window.handle, undefined);
  return session.observations.add(window.handle, family, geometry);
}

async function withMarks(
  step: Step,
  tree: WindowTree,
  { frame, scale, provenance }: WindowPicture,
  options: PictureOptions,
) {
  const { refs } = step.session;
  const marked = tree.unavailable ? (await new PictureSearch(step, tree).read({}, frame)).lines : [];
  const mark = (box: Rect, ref: string) => ({ box, number: Number(ref.slice(1)) });
  const marks = [
    ...tree.nodes().flatMap((node) => {
      const workable =
        node.enabled && !node.offscreen && node.can.some((can) => can !== 'scroll' && can !== 'focus');
      return workable && node.bounds ? mark(node.bounds, refs.refOf(node, tree.holderOf(node))) : [];
    }),
    ...marked.map((line) => mark(line.box, refOfPictureMatch(line, refs))),
  ];
  const drawn = { ...drawMarks(frame, marks, scale), method: `${frame.method}+marks` };
  return { marked, picture: await encodePicture(drawn, step.window, new Date(provenance.time), options) };
}
