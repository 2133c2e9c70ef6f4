// The environment variables that let a process into a fleet.
export const KEY_VARIABLE = 'DESKHAND_FLEET_KEY';

export const isFleetVariable = (name: string): boolean =>
  name === KEY_VARIABLE || name.startsWith('TEMPORAL_');

export function fleetVariablesOf(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isFleetVariable(name) ? [[name, value]] : [])),
  );
}

/** Takes them out of this process's environment, so that no program that a workflow starts inherits them. */
export function takeFleetVariables(): Record<string, string> {
  const taken = fleetVariablesOf(process.env);
  for (const name of Object.keys(taken)) Reflect.deleteProperty(process.env, name);
  return taken;
}
