import { z } from 'zod';
import type { Ability } from '../../contract/index.ts';
import type { RouteRequest } from '../../session/input/routes.ts';

export const route = z
  .enum(['auto', 'semantic', 'foreground'])
  .optional()
  .describe(
    'With semantic it goes through accessibility alone, even where the application may not take that. With foreground it takes the real pointer and keys.',
  );

export interface Routed {
  route?: z.output<typeof route>;
}

/** Nobody reads a run's replies, so a route that the application may not hear is taken only when the step names it. */
export function routed({ route }: Routed): RouteRequest {
  return { route, onlyFaithful: true };
}

export function inputUnlessSemantic({ route }: Routed): Ability | undefined {
  return route === 'semantic' ? undefined : 'input';
}
