import type { z } from 'zod';
import type { Intent } from '../../authority/intents.ts';
import type { Ability } from '../../contract/index.ts';
import { variant } from '../language/fields.ts';
import type { Lookup } from '../language/template.ts';
import type { StepContext } from '../targets/step-context.ts';

/** One try at an action. */
export interface Attempt {
  /** It fails for a token with no value. */
  lookup: Lookup;
  /** Marks the outputs that it stores, so that another try can take them back. */
  origin?: object;
  /** How long to wait for its control to be there and usable. */
  readyMs: number;
  intent?: Intent;
  /** The action of the step that follows. */
  next?: { type: string; scope?: string; selector?: string };
  /** Says that a part of the action went out, or that a dry run left it out. */
  note(sent: boolean): void;
  /** Says that its control is there. */
  found(): void;
}

/** Takes down what an action will touch, so that the operator is asked before the run starts. Texts may hold tokens. */
export interface Planner {
  /** Leaves secrets, outputs and the environment without a value. */
  lookup: Lookup;
  /** In the application of the action's scope. */
  needs(ability: Ability): void;
  tells(detail: string): void;
  /** Writes, moves or deletes them. */
  touches(verb: string, ...files: string[]): void;
  reads(verb: string, ...files: string[]): void;
  readsTemplate(template: string): void;
  runs(...command: string[]): void;
  runsScripts(): void;
}

export interface Behaviour<Action> {
  /** In the application of its scope. Any one will do, and the first is asked for. Empty if it only reads there. */
  needs: readonly Ability[];
  /** What it needs for some controls only. It is asked for, but a run starts without it. */
  asksFor?(action: Action): Ability | undefined;
  /**
   * `looks` and `computes` leave no data changed, so a run that has done only these is safe to run again.
   * `looks` and `sets` are harmless to repeat: twice leaves the same state as once.
   */
  effect: 'looks' | 'computes' | 'sets' | 'changes';
  /** What follows would go on with a wrong value, if it failed. */
  entersValue?: true;
  plan?(action: Action, plan: Planner): void;
  perform(context: StepContext, action: Action, attempt: Attempt): Promise<unknown>;
}

/** All that there is to an action: how it is written, what it needs, and how it is done. */
export function defineAction<const Type extends string, Shape extends z.ZodRawShape>({
  type,
  description,
  fields,
  ...behaviour
}: { type: Type; description: string; fields: Shape } & Behaviour<
  NoInfer<{ type: Type } & z.output<z.ZodObject<Shape>>>
>) {
  return { type, schema: variant(type, description, fields), behaviour };
}
