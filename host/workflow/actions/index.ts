import { z } from 'zod';
import { controlActions } from './controls.ts';
import { dataActions } from './data.ts';
import type { Behaviour } from './define.ts';
import { keepingEnteredValues } from './entered-values.ts';
import { keyboardActions } from './keyboard.ts';
import { outsideActions } from './outside.ts';
import { pageActions } from './pages.ts';
import { pointerActions } from './pointer.ts';
import { tableActions } from './tables.ts';
import { waitForPerson } from './wait-for-person.ts';
import { windowActions } from './windows.ts';

const definitions = [
  ...pointerActions,
  ...controlActions,
  ...keyboardActions,
  ...windowActions,
  ...dataActions,
  ...tableActions,
  ...outsideActions,
  ...pageActions,
  waitForPerson,
] as const;

type Schema = (typeof definitions)[number]['schema'];

export const Action = z
  .discriminatedUnion('type', definitions.map(({ schema }) => schema) as [Schema, ...Schema[]])
  .meta({ id: 'Action' });
export type Action = z.output<typeof Action>;

const behaviours = Object.fromEntries(
  definitions.map(({ type, behaviour }) => [
    type,
    keepingEnteredValues(type, behaviour as Behaviour<Action>),
  ]),
) as Record<Action['type'], Behaviour<Action>>;

export const isAction = (node: { type: string }): node is Action => Object.hasOwn(behaviours, node.type);

export const behaviourOf = ({ type }: Action): Behaviour<Action> => behaviours[type];
