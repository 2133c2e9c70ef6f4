import { z } from 'zod';
import type { WindowReader } from '../../session/reading/window-reader.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { plural } from '../../base/text.ts';
import { badAction } from './actions.ts';
import { commonArguments, defineControlTool } from './define.ts';
import type { SnapshotNode } from './kept-snapshot.ts';
import { MAX_WAIT_MS, snapshotToSearch, waitInTree, wholeValue } from './searching.ts';
import { idOf, nodeShape, roleOf } from './shapes.ts';

const filters = { query: z.string().optional(), role: z.string().optional(), label: z.string().optional() };
type Filters = z.infer<z.ZodObject<typeof filters>> & { object_name?: string };

function fits(node: SnapshotNode, { query, role, label, object_name: objectName }: Filters): boolean {
  const { name, value, automationId } = node.control;
  const has = (text = '', part = '') => text.toLowerCase().includes(part.toLowerCase());
  return (
    (role === undefined || role.toLowerCase() === roleOf(node)) &&
    has(name, label) &&
    has(automationId, objectName) &&
    [idOf(node), name, value, automationId, roleOf(node)].some((text) => has(text, query))
  );
}

export const findTool = defineControlTool({
  name: 'find',
  description:
    'Controls of the current snapshot that fit every filter, in tree order. It takes a snapshot if there is none.',
  readOnly: true,
  next: 'Act on a match by its id, with this snapshot_id.',
  input: z.strictObject({
    ...commonArguments,
    ...filters,
    object_name: z.string().optional(),
    limit: z.int().min(1).default(10),
  }),
  async run(controlCall, args) {
    const binding = await controlCall.bind('allow_find');
    const { id, nodes, truncated } = await snapshotToSearch(
      controlCall.call,
      binding,
      controlCall.bindings.variables,
    );
    const matches = nodes.filter((node) => fits(node, args)).slice(0, args.limit);
    controlCall.logged.snapshot_id = id;
    const shapes = matches.map((node) => nodeShape(node, controlCall.backend, id));
    Object.assign(controlCall.context, { snapshot_id: id, matches: shapes, count: matches.length });
    return `Found ${plural(matches.length, 'control')}${truncated ? ', in a snapshot that leaves some out' : ''}.`;
  },
});

const Condition = z.strictObject({
  // prettier-ignore
  kind: z.enum(['control_exists', 'control_missing', 'text_equals', 'value_equals', 'checked_equals', 'enabled', 'disabled', 'focused']),
  control_id: z.string().optional(),
  ...filters,
  text: z.string().optional(),
  value: z.string().optional(),
  checked: z.boolean().optional(),
  timeout_ms: z.int().min(0).max(60_000).default(5000),
  interval_ms: z.int().min(10).default(100),
});
type Condition = z.infer<typeof Condition>;

async function holds(
  condition: Condition,
  node: SnapshotNode | undefined,
  tree: WindowTree,
  reader: WindowReader,
): Promise<boolean> {
  // A window that shows no controls says nothing of whether one has gone.
  if (!node) return condition.kind === 'control_missing' && !tree.unavailable;
  const { control } = node;
  const value = () => wholeValue(node, tree, reader);
  switch (condition.kind) {
    case 'text_equals':
      return ((control.role !== 'text' && (await value())) || control.name) === condition.text;
    case 'value_equals':
      return !control.password && ((await value()) ?? '') === condition.value;
    case 'checked_equals':
      return control.checked === condition.checked;
    case 'enabled':
    case 'disabled':
      return control.enabled === (condition.kind === 'enabled');
    case 'focused':
      return control.focused;
    default:
      return condition.kind === 'control_exists';
  }
}

export const waitForTool = defineControlTool({
  name: 'wait_for',
  description:
    'Waits up to 30 s for a condition on a control. What it last read becomes the current snapshot.',
  readOnly: true,
  input: z.strictObject({ ...commonArguments, condition: Condition }),
  async run(controlCall, { condition }) {
    const { kind, control_id: controlId, query, role, label } = condition;
    const wanted = (['text', 'value', 'checked'] as const).find((field) => kind === `${field}_equals`);
    if (wanted && condition[wanted] === undefined) throw badAction(`${kind} needs ${wanted}.`);
    if ((controlId ?? query ?? role ?? label) === undefined)
      throw badAction('A condition needs control_id, query, role or label.');
    const binding = await controlCall.bind('allow_snapshot');
    const timeoutMs = Math.min(MAX_WAIT_MS, condition.timeout_ms);
    await waitInTree(controlCall.call, binding, {
      condition: { ...condition, timeout_ms: timeoutMs },
      limits: controlCall.bindings.variables,
      holds(nodes, tree, reader) {
        const node = nodes.find((one) =>
          controlId === undefined ? fits(one, condition) : idOf(one) === controlId,
        );
        return holds(condition, node, tree, reader);
      },
      renewed: ({ id }) => Object.assign(controlCall.context, { snapshot_id: id, condition }),
    });
    return `The condition ${kind} holds.`;
  },
});
