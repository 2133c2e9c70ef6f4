import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { prepareCapture } from '../../session/actions/prepare-capture.ts';
import type { Observation } from '../../session/shown/observations.ts';
import { linesWithin, outlineUpTo, pictureMatchLine, worded } from '../../session/shown/outline.ts';
import { paintedLines } from '../../session/shown/painted-lines.ts';
import { DEFAULT_IMAGE_BYTES } from '../../image/picture.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import { readWindowState } from '../../session/queries/window-state.ts';
import { defineTool, type Reply, type ToolCall } from '../tool.ts';
import { window } from './arguments.ts';
import { fitted, TEXT_BUDGET, windowLine, withPicture } from './replies.ts';

const RAISED_MS = 10_000;
const LANDMARKS_BUDGET = 900;
/** The start of a line, in either view, for what a reader of the first page must know to be there. */
const landmark =
  /^ *(?:- |e\d+ )(?:dialog|menu bar|document|table|tree|data grid|tab|status bar|group|area)(?: "| \[|$)|^painted,/;

export const snapshotTool = defineTool({
  name: 'snapshot',
  description:
    "A window's controls with their refs, dialogs and popups included. Add image only when the tree is not enough.",
  readOnly: true,
  input: z.strictObject({
    window,
    ref: z.string().optional().describe('Only this subtree'),
    image: z.boolean().optional(),
    marks: z.boolean().optional().describe('An image with ref numbers drawn on it'),
    popups: z.array(window).optional().describe('Pixels-only: picture these too, to send them one key'),
    raise: z.boolean().optional().describe('Pixels-only: lift it briefly for a picture'),
    view: z
      .enum(['control', 'compact', 'content', 'raw', 'image'])
      .optional()
      .describe('compact: the controls in fewer tokens, each led by its ref'),
    cursor: z.string().optional().describe('From the previous page'),
  }),
  check({ window: _window, image: _image, raise, ...others }) {
    const [other] = Object.keys(others);
    if (raise && other) throw new DeskhandError('invalid_request', `raise cannot go with ${other}.`);
    if (others.view === 'image' && (others.ref !== undefined || others.marks))
      throw new DeskhandError(
        'invalid_request',
        'view "image" reads no controls, so it takes no ref or marks.',
      );
  },
  async run(call, { window, ref, image, marks, popups, raise, view, cursor }) {
    if (raise) return raisedPicture(call, window);
    if (cursor !== undefined) return nextPage(call, window, cursor);
    const target = ref === undefined ? undefined : { ref };
    const taken = await snapshot(call, {
      window,
      target,
      image: popups ? { maxBytes: DEFAULT_IMAGE_BYTES / (popups.length + 1) } : image || view === 'image',
      marks,
      popups,
      thorough: true,
      ...(view === 'image' ? { imageOnly: true } : { view: !view || view === 'compact' ? 'control' : view }),
    });
    const { tree, observation, picture, marked = [] } = taken;
    const open = taken.pixelsOnly ? observation.family.filter(({ handle }) => handle !== window) : [];
    const { refs } = call.session;
    call.session.observations.keepLines(observation, [
      ...taken.profiles.map((about) => `profile: ${about}`),
      ...outlineUpTo(TEXT_BUDGET, tree.root, tree, refs, view === 'compact'),
      ...marked.map((line) => `  - ${pictureMatchLine(line, refs)}`),
      ...paintedLines(taken.painted, { tree, refs, image: observation }),
      ...open.map((member) => `${member.kind}: ${windowLine(member)}`),
    ]);
    const notes = [
      tree.slow &&
        'The application is slow, so this is only a part of its tree. Snapshot a part of it by ref.',
      tree.truncated && 'The tree is too large to read whole. Snapshot a part of it by ref.',
      tree.unavailable,
    ].flatMap((note) => (note ? `note: ${note}` : []));
    const parts = [
      withPicture([...page(observation, 0), ...notes], picture),
      ...taken.popups.map((popup) => withPicture([`of popup: ${popup.window.handle}`], popup.picture)),
    ];
    return {
      text: parts.map(({ text }) => text).join('\n'),
      images: parts.flatMap(({ images = [] }) => images),
    };
  },
});

async function raisedPicture(call: ToolCall, window: number): Promise<Reply> {
  const { id: stateId } = await readWindowState(call, window);
  await prepareCapture(call, { window, operation: 'begin', stateId, lifetimeMs: RAISED_MS });
  const { picture } = await prepareCapture(call, { window, operation: 'snapshot' }).finally(() =>
    prepareCapture(call, { window, operation: 'stop' }),
  );
  return withPicture(['The window was raised and put back. To act, take a snapshot without raise.'], picture);
}

function page({ id, lines = [] }: Observation, start: number): string[] {
  const rest = (shown: number) => `use find, or snapshot with cursor "${id}:${start + shown}"`;
  let room = TEXT_BUDGET;
  // Those that cannot fit are only counted.
  const whole = lines.slice(start).map((line) => {
    const text = room < 0 && typeof line !== 'string' ? '' : worded(line);
    room -= text.length;
    return text;
  });
  if (start || linesWithin(whole, TEXT_BUDGET).length === whole.length)
    return [`observation: ${id}`, ...fitted(whole, rest)];
  const first = fitted(whole, rest, TEXT_BUDGET - LANDMARKS_BUDGET);
  const later = landmarksAmong(whole.slice(first.length - 1));
  const index = later.length ? ['on later pages:', ...fitted(later, () => 'use find', LANDMARKS_BUDGET)] : [];
  return [`observation: ${id}`, ...first, ...index];
}

/** A nameless group tells nothing. */
function landmarksAmong(lines: readonly string[]): string[] {
  return lines
    .filter((line) => landmark.test(line) && !/^ *(?:- |e\d+ )group(?! ")/.test(line))
    .map((line) => line.trim());
}

function nextPage(call: ToolCall, window: number, cursor: string): Promise<Reply> {
  return runStep(call, { verb: 'snapshot', window, arguments: { cursor } }, (step) => {
    const [, id, start] = /^(o\d+):(\d+)$/.exec(cursor) ?? [];
    const observation = id === undefined ? undefined : step.session.observations.get(id, window);
    if (!observation?.lines || Number(start) >= observation.lines.length) {
      throw new DeskhandError('invalid_request', 'That cursor is not one that a recent snapshot gave.');
    }
    return Promise.resolve(withPicture(page(observation, Number(start))));
  });
}
