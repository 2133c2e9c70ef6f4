import type { z } from 'zod';

interface Command<Input extends z.ZodType = z.ZodType, Output = unknown> {
  input: Input;
  /** Carries the result's type; never set. */
  output?: [Output];
}

/** `returning<Picture>()(schema)` declares a command whose input is checked against `schema`. */
export function returning<Output>() {
  return <Input extends z.ZodType>(input: Input): Command<Input, Output> => ({ input });
}

export const command = returning<void>();
