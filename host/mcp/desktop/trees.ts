import { z } from 'zod';
import { isOnScreen, type ControlNode, type WindowInfo } from '../../contract/index.ts';
import { screenFrame, seeableWindows, screenLayout, windowFrame } from '../../session/queries/screen.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { pngOf, saveScreenshot } from '../compat/screenshot-file.ts';
import { fitsWildcards } from '../compat/wildcards.ts';
import {
  between,
  detailLevel,
  scope,
  target,
  view,
  type ScopeArguments,
  type TargetArguments,
  type ViewArguments,
} from './arguments.ts';
import { desktopTool, type Fields } from './define.ts';
import { boxOf, isShowing, nodeOf, windowNode, type Node } from './nodes.ts';
import { observedWindow } from './targets.ts';

type TreeArguments = TargetArguments &
  ViewArguments &
  ScopeArguments & { maxDepth: number; maxNodes: number; detailLevel?: string };

/** The tree as nodes, depth first, within the caller's limits. On the desktop, a window that is not granted is a bare node. */
async function walk(
  call: Call,
  args: TreeArguments,
): Promise<{ tree: Node; nodes: Node[]; window?: WindowInfo }> {
  const { maxDepth, maxNodes, includeOffscreen } = args;
  const full = args.detailLevel !== 'compact';
  const nodes: Node[] = [];
  const add = (node: Node): Node & { children: Node[] } => (nodes.push(node), { ...node, children: [] });
  const read = async ({ handle }: WindowInfo, top: number) => {
    const { tree } = await snapshot(call, { window: handle, view: args.viewMode, hidden: includeOffscreen });
    const visit = (control: ControlNode, depth: number): Node => {
      const node = add(nodeOf(control, tree.holderOf(control), call.session.refs, { depth, full }));
      for (const child of depth < maxDepth ? control.children : []) {
        if (nodes.length < maxNodes && (includeOffscreen || isShowing(child)))
          node.children.push(visit(child, depth + 1));
      }
      return node;
    };
    return visit(tree.root, top);
  };
  if (args.scope === 'active_window') {
    const window = await observedWindow(call, args);
    return { tree: await read(window, 0), nodes, window };
  }
  if (args.activate) await observedWindow(call, args);
  const seeable = await seeableWindows(call);
  const states = { isEnabled: true, isOffscreen: false, hasKeyboardFocus: false };
  const names = { name: 'Desktop', automationId: '', className: '', controlType: 'Pane' };
  const tree = add({
    id: 'uia:root',
    depth: 0,
    ...names,
    boundingBox: boxOf((await screenLayout(call)).bounds),
    ...states,
  });
  for (const window of maxDepth ? await listWindows(call) : []) {
    if (nodes.length >= maxNodes || window.owner || !(includeOffscreen || isOnScreen(window))) continue;
    call.session.landmarks.note(window);
    const granted = seeable.some(({ handle }) => handle === window.handle);
    tree.children.push(granted ? await read(window, 1) : add(windowNode(window, { depth: 1, full })));
  }
  return { tree, nodes };
}

async function treeResult(call: Call, args: TreeArguments) {
  const began = performance.now();
  const { tree, nodes, window } = await walk(call, args);
  const { scope, viewMode, includeOffscreen, detailLevel } = args;
  const counts = {
    nodeCount: nodes.length,
    truncated: nodes.length >= args.maxNodes,
    durationMs: Math.round(performance.now() - began),
  };
  return { window, fields: { scope, viewMode, includeOffscreen, detailLevel, ...counts, tree } };
}

/** `window`, or with none, the whole screen with all that is not granted blacked out. */
export async function screenshot(call: Call, window: WindowInfo | undefined, maxWidth: number) {
  const taken = window ? await windowFrame(call, window.handle) : await screenFrame(call);
  const picture = await pngOf(taken.frame, taken.window, maxWidth || Infinity);
  const { bytes, source, scale, provenance } = picture;
  const fields = {
    path: await saveScreenshot(call, bytes, 'windows-computer-use'),
    mimeType: picture.mimeType,
    bytes: bytes.length,
    method: provenance.method,
    bounds: source,
    ...(provenance.may_be_covered && { occludedPossible: true }),
    ...(scale !== 1 && { imageScale: Number(scale.toFixed(4)), origin: { x: source.x, y: source.y } }),
    base64: `<${4 * Math.ceil(bytes.length / 3)} base64 chars omitted>`,
    capture_provenance: provenance,
  };
  return { picture, fields };
}

export const snapshotTool = desktopTool({
  name: 'snapshot',
  description: "A window's controls and a screenshot. Only granted windows show; the rest is black.",
  readOnly: true,
  input: z.strictObject({
    ...scope,
    ...target,
    ...view,
    detailLevel,
    includeScreenshot: z.boolean().default(true),
    captureWindow: z.boolean().default(false).describe('The window alone, even if covered'),
    maxWidth: between(0, 7680, 1600),
    maxDepth: between(0, 12, 5),
    maxNodes: between(1, 2000, 250),
  }),
  async run(call, args): Promise<Fields> {
    const { window, fields } = await treeResult(call, args);
    if (!args.includeScreenshot) return fields;
    const only = args.captureWindow ? (window ?? (await observedWindow(call, args))) : undefined;
    const shot = await screenshot(call, only, args.maxWidth);
    return { ...fields, screenshot: shot.fields, images: [shot.picture] };
  },
});

export const treeTool = desktopTool({
  name: 'accessibility_tree',
  description: "A window's controls, with no screenshot.",
  readOnly: true,
  input: z.strictObject({
    ...scope,
    ...target,
    ...view,
    detailLevel,
    maxDepth: between(0, 12, 6),
    maxNodes: between(1, 3000, 500),
  }),
  run: async (call, args) => (await treeResult(call, args)).fields,
});

export const findTool = desktopTool({
  name: 'find',
  description: 'Finds controls by a part of their name, id, class, type or value.',
  readOnly: true,
  input: z.strictObject({
    query: z.string(),
    ...scope,
    ...target,
    ...view,
    controlType: z.string().max(100).optional(),
    maxDepth: between(0, 12, 8),
    maxNodes: between(1, 5000, 1200),
    maxResults: between(1, 200, 25),
  }),
  async run(call, args) {
    const { nodes } = await walk(call, args);
    const query = args.query.trim() && args.query.toLowerCase();
    const fits = ({ name, automationId, className, controlType, localizedControlType, value }: Node) =>
      fitsWildcards(controlType, `*${args.controlType?.trim() ?? ''}*`) &&
      [name, automationId, className, controlType, localizedControlType, value].some((text) =>
        text?.toLowerCase().includes(query),
      );
    const results = nodes.filter(fits).slice(0, args.maxResults);
    const sparse = !results.length && nodes.length < 10;
    return {
      query: args.query,
      results,
      scannedNodes: nodes.length,
      truncated: nodes.length >= args.maxNodes,
      ...(sparse && { hint: 'This window shows few controls. Try windows_computer_use_ocr.' }),
    };
  },
});
