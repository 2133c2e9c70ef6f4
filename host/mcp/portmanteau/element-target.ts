import { z } from 'zod';
import type { Control } from '../../contract/index.ts';
import { chooseWindow } from '../../session/queries/choose-window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Target } from '../../session/targets/targets.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import { monitorArea, offsetBy } from './shapes.ts';
import { snapshotNamed } from './state.ts';
import { refuse } from '../compat/refusals.ts';

export const elementFields = {
  window_handle: z.int().positive(),
  title: z.string().optional(),
  auto_id: z.string().optional(),
  control_id: z.string().optional(),
  control_type: z.string().optional().describe('Such as Button or Edit'),
  class_name: z.string().optional(),
  snapshot_id: z.string().optional(),
  element_index: z.int().min(0).optional(),
  x: z.int().optional(),
  y: z.int().optional(),
  absolute: z.boolean().default(false).describe('x and y are on the screen, not in the window'),
  monitor_index: z.int().min(0).optional().describe('With absolute: x and y are on this monitor'),
};
type Fields = z.output<z.ZodObject<typeof elementFields>>;

/** Every field that is given must fit: none is dropped to find some other control. */
export function selectorTarget(fields: Partial<Fields>): Target | undefined {
  const { title, auto_id, control_id, control_type, class_name } = fields;
  const given = { title, auto_id, control_id, control_type, class_name };
  if (Object.values(given).every((field) => field === undefined)) return undefined;
  const fits = (control: Control) =>
    (title ?? control.name) === control.name &&
    [auto_id, control_id].every((id) => id === undefined || id === control.automationId) &&
    (control_type ?? controlTypeOf(control)) === controlTypeOf(control) &&
    (class_name ?? control.className) === control.className;
  // A label has the name of the field that it stands before, and the field is what is meant.
  const firstIn = (tree: WindowTree) => {
    const matches = tree.nodes().filter(fits);
    const control = matches.find(({ role }) => role !== 'text') ?? matches[0];
    return control && { control, holder: tree.holderOf(control) };
  };
  return {
    description: JSON.stringify(given),
    pick: async (tree, reader) => firstIn(tree) ?? firstIn(await reader.tree({ hidden: true })),
  };
}

/** A snapshot's element comes before a selector, and that before a point. */
export async function elementTarget(call: Call, fields: Fields): Promise<Target> {
  const { snapshot_id, element_index, window_handle, x, y, absolute } = fields;
  if (snapshot_id !== undefined || element_index !== undefined) {
    const taken = snapshotNamed(call.session, snapshot_id ?? '');
    if (!taken)
      return refuse(call, 'That snapshot_id is unknown. Call get_window_state.', 'stale_observation');
    if (taken.window !== window_handle)
      return refuse(call, `That snapshot is of window ${taken.window}.`, 'invalid_target');
    const ref = taken.refs[element_index ?? -1];
    return ref ? { ref } : refuse(call, `element_index must be from 0 to ${taken.refs.length - 1}.`);
  }
  const bySelector = selectorTarget(fields);
  if (bySelector) return bySelector;
  if (x === undefined || y === undefined)
    return refuse(call, 'Give a selector, a snapshot_id with element_index, or x and y.');
  const origin = absolute
    ? await monitorArea(call, fields.monitor_index)
    : (await chooseWindow(call, { handle: window_handle })).bounds;
  return { screen: offsetBy(origin, { x, y }) };
}
