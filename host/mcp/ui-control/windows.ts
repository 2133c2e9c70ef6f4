import { z } from 'zod';
import type { Outcome } from '../../session/actions/run-action.ts';
import { menu } from '../../session/actions/menu.ts';
import { operateWindow, type WindowRequest } from '../../session/actions/window.ts';
import { readWindowState } from '../../session/queries/window-state.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { badAction, effectShape, type Fields } from './actions.ts';
import type { Binding } from './bindings.ts';
import { windowStateShape } from './shapes.ts';

export const MenuPath = z.array(z.string().min(1).max(200)).min(1).max(16);

export const Frame = z.strictObject({
  x: z.int32(),
  y: z.int32(),
  width: z.int32().positive(),
  height: z.int32().positive(),
});

export async function windowState(call: Call, binding: Binding) {
  const state = await readWindowState(call, binding.window.handle);
  binding.window = state.window;
  return windowStateShape(state);
}

/** Changes the window, which spends the snapshot. */
export function changeWindow(
  call: Call,
  binding: Binding,
  request: Omit<WindowRequest, 'window'>,
): Promise<Outcome> {
  binding.current = undefined;
  return operateWindow(call, { ...request, window: binding.window.handle, unwatched: true });
}

export function activate(
  call: Call,
  binding: Binding,
  restore: boolean,
  intent?: Fields['intent'],
): Promise<Outcome> {
  if (!restore && binding.window.state === 'minimized')
    throw badAction('The window is minimised: restore it instead.');
  return changeWindow(call, binding, { action: 'activate', intent });
}

export async function invokeMenu(call: Call, binding: Binding, path: string[], intent?: Fields['intent']) {
  binding.current = undefined;
  const outcome = await menu(call, { window: binding.window.handle, path, intent, route: 'semantic' });
  const result = {
    success: true,
    menu_path: path,
    effect: effectShape(outcome),
    verification_required: outcome.effect !== 'confirmed',
    observation_required: true,
  };
  return { outcome, result };
}
