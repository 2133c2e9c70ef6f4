// Reading a window's controls, on both bridges.
import { z } from 'zod';
import { DeskhandError, hasCode } from '../../../contract/index.ts';
import { snapshot } from '../../../session/queries/snapshot.ts';
import type { ToolCall } from '../../tool.ts';
import { Bindings, targetOf, type Binding } from '../bindings.ts';
import { AS_PNG, keep, type SnapshotNode } from '../kept-snapshot.ts';
import { MAX_WAIT_MS, snapshotToSearch, waitInTree, wholeValue } from '../searching.ts';
import { elementShape, observationShape } from '../shapes.ts';
import { MAX_DEPTH, MAX_NODES } from '../variables.ts';
import { MAX_IMAGE_BYTES } from './protocol.ts';

const WHOLE_TREE = { maxDepth: MAX_DEPTH, maxNodes: MAX_NODES };
const clamped = (least: number, most: number, usual: number) =>
  z
    .int()
    .min(0)
    .default(usual)
    .transform((value) => Math.max(least, Math.min(most, value)));

export const snapshotParams = { max_depth: z.int().min(0).optional(), max_nodes: z.int().min(0).optional() };

export const FindQuery = z
  .strictObject({
    text: z.string().optional(),
    role: z.string().optional(),
    element_index: z.int().optional(),
    max_results: clamped(1, 50, 10),
  })
  .refine(
    ({ text, role, element_index: index }) => text || role || index !== undefined,
    'needs text, role or element_index',
  );

export const WaitCondition = z
  .strictObject({
    kind: z.enum(['element_present', 'text_contains', 'text_equals', 'value_equals']),
    element_index: z.int().optional(),
    text: z.string().optional(),
    value: z.string().optional(),
    timeout_ms: clamped(0, MAX_WAIT_MS, 5000),
    interval_ms: clamped(10, 1000, 100),
  })
  .refine(({ kind, text }) => !kind.startsWith('text') || text !== undefined, 'needs text')
  .refine(({ kind, value }) => kind !== 'value_equals' || value !== undefined, 'needs value');

export function requireDeliverable(png: Buffer): Buffer {
  if (png.length <= MAX_IMAGE_BYTES) return png;
  throw new DeskhandError('capture_failed', 'The picture is over 64 MiB.');
}

export async function observe(
  call: ToolCall,
  binding: Binding,
  type: 'snapshot' | 'accessibility_snapshot',
  params: z.infer<z.ZodObject<typeof snapshotParams>>,
) {
  const { variables } = Bindings.of(call);
  const limits = {
    maxDepth: Math.min(MAX_DEPTH, params.max_depth || variables.maxDepth),
    maxNodes: Math.min(MAX_NODES, params.max_nodes || variables.maxNodes),
  };
  binding.current = undefined;
  const image = type === 'snapshot' && AS_PNG;
  const taken = await snapshot(call, { window: binding.window.handle, image });
  const { id, nodes, truncated, accessible } = keep(call.session, binding, taken, limits);
  const picture = image ? taken.picture : undefined;
  const reply = {
    type,
    observation_id: id,
    accessibility_state_id: id,
    target: targetOf(binding),
    root: { elements: nodes.map(elementShape) },
    node_count: nodes.length,
    truncated,
    accessibility_available: accessible,
    observation: picture && observationShape(id, binding.id, taken.window, picture),
  };
  return { reply, png: picture && requireDeliverable(picture.bytes) };
}

export async function findElements(call: ToolCall, binding: Binding, query: z.infer<typeof FindQuery>) {
  const { text = '', role, element_index: index, max_results: most } = query;
  // It searches the window as it is now, and deeper than a snapshot goes.
  binding.current = undefined;
  const { id, nodes } = await snapshotToSearch(call, binding, WHOLE_TREE);
  const matches = nodes
    .map(elementShape)
    .filter((one) => index === undefined || one.element_index === index)
    .filter((one) => !role || one.role.toLowerCase() === role.toLowerCase())
    .filter((one) =>
      [one.name, one.value, one.automation_id].some((has) => has?.toLowerCase().includes(text.toLowerCase())),
    );
  return {
    type: 'find_results',
    observation_id: id,
    accessibility_state_id: id,
    target: targetOf(binding),
    matches: matches.slice(0, most),
    node_count: nodes.length,
  };
}

export async function waitForElement(
  call: ToolCall,
  binding: Binding,
  condition: z.infer<typeof WaitCondition>,
) {
  const { kind, element_index: index, text = '' } = condition;
  const began = performance.now();
  // A place in the list is that of the snapshot that the caller has read, which may be cut short.
  const token = index === undefined ? undefined : binding.previous?.nodes[index]?.token;
  const isMeant = (node: SnapshotNode) =>
    token ? node.token === token : index === undefined || node.index === index;
  const failure = await waitInTree(call, binding, {
    condition,
    limits: WHOLE_TREE,
    async holds(nodes, tree, reader) {
      for (const node of nodes.filter(isMeant)) {
        const { name, password } = node.control;
        const value = async () => (password ? undefined : wholeValue(node, tree, reader));
        const tests = {
          element_present: async () => !tree.unavailable,
          text_equals: async () => name === text,
          text_contains: async () => name.includes(text) || !!(await value())?.includes(text),
          value_equals: async () => (await value()) === condition.value,
        };
        if (await tests[kind]()) return true;
      }
      return false;
    },
  }).catch((error: unknown) => (hasCode(error, 'timeout') ? 'timeout' : Promise.reject(error)));
  const elapsed = Math.round(performance.now() - began);
  return {
    type: 'wait_completed',
    success: !failure,
    condition: kind,
    error_code: failure,
    elapsed_ms: elapsed,
  };
}
