/** Remarks and patience: what an action does is the same without them. */
export const harmlessExtras = ['label', 'description', 'reason', 'comment', 'note', 'timeout'];

export type Request = Record<string, unknown>;

export interface ArgumentRules {
  /** The request only looks, so any unknown argument may be left aside. */
  onlyLooks?: (request: Request) => boolean;
  /** Arguments that the replaced system has, and that change nothing here. */
  inert?: readonly string[];
}

/** Takes out the unknown arguments that may be ignored, and names all that will have no effect. */
export function withoutExtras(request: Request, known: object, { onlyLooks, inert = [] }: ArgumentRules) {
  const isExtra = (name: string) =>
    !Object.hasOwn(known, name) && (onlyLooks?.(request) || harmlessExtras.includes(name));
  const given = Object.entries(request).filter(([, value]) => value !== null && value !== undefined);
  return {
    kept: Object.fromEntries(given.filter(([name]) => !isExtra(name))),
    unused: given.map(([name]) => name).filter((name) => isExtra(name) || inert.includes(name)),
  };
}

export const operationIn = (operations: readonly string[]) => (request: Request) =>
  operations.includes(request.operation as string);
