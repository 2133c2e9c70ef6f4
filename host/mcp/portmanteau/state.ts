import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import {
  centre,
  contains,
  type ControlNode,
  type Rect,
  type Role,
  type WindowInfo,
} from '../../contract/index.ts';
import { screenFrame, seeableWindows, windowFrame } from '../../session/queries/screen.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import { quote } from '../../base/text.ts';
import { drawMarks } from '../../vision/marks.ts';
import { textOnScreen } from '../compat/screen-text.ts';
import { pngOf } from '../compat/screenshot-file.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import { epochSeconds, requestTool, success } from './define.ts';
import { about } from './shapes.ts';

const MAX_ELEMENTS = 500;
const MAX_SNAPSHOTS = 32;

const informative = new Set<Role>([
  'text',
  'status bar',
  'title bar',
  'tool bar',
  'header',
  'window',
  'dialog',
]);
const neither = new Set<Role>([
  'image',
  'separator',
  'thumb',
  'tool tip',
  'progress bar',
  'menu',
  'list',
  'tab',
  'header item',
]);

interface Taken {
  window: number;
  refs: string[];
  /** For each element, the fields that name it, unless they name another too. */
  selectors: (object | undefined)[];
}

const snapshots = new WeakMap<Session, Map<string, Taken>>();

function selectorsOf(elements: readonly Seen[]): Taken['selectors'] {
  const all = elements.map(({ control }) => ({
    title: control.name,
    control_type: controlTypeOf(control),
    auto_id: control.automationId,
  }));
  // A selector with no automation id fits controls with any.
  const keysOf = ({ title, control_type, auto_id }: (typeof all)[number]) =>
    [[], ...(auto_id === undefined ? [] : [[auto_id]])].map((id) =>
      JSON.stringify([title, control_type, ...id]),
    );
  const counts = new Map<string | undefined, number>();
  for (const key of all.flatMap(keysOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return all.map((one) => (counts.get(keysOf(one).at(-1)) === 1 ? one : undefined));
}

export function snapshotNamed(session: Session, id: string) {
  return snapshots.get(session)?.get(id);
}

const options = {
  use_ocr: z.boolean().default(false),
  max_depth: z.int().min(1).default(10),
  element_timeout: z
    .number()
    .min(0)
    .default(0.5)
    .describe('The longest to spend on one element; the tree is read in bulk'),
};
const mode = z.enum(['ax', 'som', 'vision']);

interface Seen {
  control: ControlNode & { bounds: Rect };
  holder: WindowInfo;
  ocrText?: string;
}

async function controlsOf(call: Call, window: number, maxDepth: number): Promise<Seen[]> {
  const { tree } = await snapshot(call, { window });
  const below = (node: ControlNode, depth: number): ControlNode[] =>
    depth > maxDepth ? [] : [node, ...node.children.flatMap((child) => below(child, depth + 1))];
  return below(tree.root, 0).flatMap(({ bounds, ...node }) =>
    bounds?.width && bounds.height && !node.offscreen && !neither.has(node.role)
      ? { control: { ...node, bounds }, holder: tree.holderOf(node) }
      : [],
  );
}

/** `window`, or every window that the session may see. */
async function capture(
  call: Call,
  window: number | undefined,
  captureMode: z.output<typeof mode>,
  useOcr: boolean,
  maxDepth: number,
) {
  const handles = window === undefined ? (await seeableWindows(call)).map(({ handle }) => handle) : [window];
  const all: Seen[] = [];
  for (const handle of captureMode === 'vision' ? [] : handles)
    all.push(...(await controlsOf(call, handle, maxDepth)));
  const interactive = all.filter(({ control }) => !informative.has(control.role)).slice(0, MAX_ELEMENTS);
  const labels = all.filter(({ control }) => informative.has(control.role) && control.name.trim());
  if (useOcr && captureMode === 'som') {
    const words = (await textOnScreen(call, window)).flatMap((line) => line.words);
    for (const seen of interactive.filter(({ control }) => control.name.length < 2)) {
      seen.ocrText = words
        .flatMap(({ box, text }) => (contains(seen.control.bounds, centre(box)) ? text : []))
        .join(' ');
    }
  }
  const taken =
    captureMode === 'ax'
      ? undefined
      : await (window === undefined ? screenFrame(call) : windowFrame(call, window));
  const marks = interactive.map(({ control }, number) => ({ box: control.bounds, number }));
  const picture = taken && (await pngOf(drawMarks(taken.frame, marks, 1), taken.window));
  const report = [
    'Interactive Elements:',
    ...interactive.map(({ control, holder }, index) => {
      const { x, y } = centre(control.bounds);
      return `[${index}] ${controlTypeOf(control)} ${quote(control.name)} at (${x},${y}) - App: ${plain(holder.title)}`;
    }),
    '',
    'Informative Elements:',
    ...labels.map(({ control, holder }) => `- ${plain(control.name)} (App: ${plain(holder.title)})`),
  ];
  return { interactive, labels, text: report.join('\n'), picture };
}

/** Without its quotes, but still on one line. */
function plain(text: string): string {
  return quote(text).slice(1, -1);
}

function entryOf({ control, holder, ocrText }: Seen) {
  const { name, bounds, enabled, className = '' } = control;
  const states = { is_visible: true, is_enabled: enabled };
  return {
    type: controlTypeOf(control),
    name,
    app: holder.title,
    bounds,
    ...states,
    shortcut: '',
    class_name: className,
    ocr_text: ocrText,
  };
}

export const desktopStateTool = requestTool({
  name: 'get_desktop_state',
  description:
    'The controls of every granted window (ax), with a numbered screenshot (som), or the screenshot alone (vision).',
  readOnly: true,
  input: z.strictObject({
    use_vision: z.boolean().default(false),
    capture_mode: mode.optional(),
    ...options,
  }),
  async run(call, args) {
    const { capture_mode = args.use_vision || args.use_ocr ? 'som' : 'ax' } = args;
    const { interactive, labels, text, picture } = await capture(
      call,
      undefined,
      capture_mode,
      args.use_ocr,
      args.max_depth,
    );
    const entries = [...interactive, ...labels].map((seen, id) => ({ id, ...entryOf(seen) }));
    return success(`Captured ${entries.length} elements.`, {
      text,
      interactive_elements: entries.slice(0, interactive.length),
      informative_elements: entries.slice(interactive.length),
      element_count: entries.length,
      capture_mode,
      screenshot_base64: picture?.bytes.toString('base64'),
      capture_provenance: picture?.provenance,
      visual_metadata: { ...about(), engine: 'accessibility' },
    });
  },
});

export const windowStateTool = requestTool({
  name: 'get_window_state',
  description: "One window's controls, numbered. automation_elements takes snapshot_id with element_index.",
  readOnly: true,
  input: z.strictObject({
    window_handle: z.int().positive(),
    capture_mode: mode.default('som'),
    ...options,
    max_depth: z.int().min(1).optional(),
  }),
  async run(call, { window_handle, capture_mode, use_ocr, max_depth = Infinity }) {
    const { session } = call;
    const { interactive, text, picture } = await capture(
      call,
      window_handle,
      capture_mode,
      use_ocr,
      max_depth,
    );
    const kept = snapshots.get(session) ?? new Map();
    const snapshot_id = randomUUID();
    kept.set(snapshot_id, {
      window: window_handle,
      refs: interactive.map(({ control, holder }) => session.refs.refOf(control, holder)),
      selectors: selectorsOf(interactive),
    });
    snapshots.set(session, new Map([...kept].slice(-MAX_SNAPSHOTS)));
    return success(`Captured ${interactive.length} elements.`, {
      snapshot_id,
      window_handle,
      capture_mode,
      elements: interactive.map((seen, element_index) => ({ element_index, ...entryOf(seen) })),
      element_count: interactive.length,
      screenshot_base64: picture?.bytes.toString('base64') ?? null,
      capture_provenance: picture?.provenance,
      text,
      timestamp: epochSeconds(),
    });
  },
});
