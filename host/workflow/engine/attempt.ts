import type { Intent } from '../../authority/intents.ts';
import type { Action, ActionOf } from '../format/actions.ts';
import type { Lookup } from '../language/template.ts';
import type { Context } from './context.ts';

/** One try at an action. */
export interface Attempt {
  /** It fails for a token with no value. */
  lookup: Lookup;
  /** Marks the outputs that it stores, so that another try can take them back. */
  origin?: object;
  /** How long to wait for its control to be there and usable. */
  readyMs: number;
  intent?: Intent;
  /** Says that a part of the action went out, or that a dry run left it out. */
  note(sent: boolean): void;
}

export type Performers = {
  [Type in Action['type']]: (context: Context, action: ActionOf<Type>, attempt: Attempt) => Promise<unknown>;
};
