import { z } from 'zod';
import { intents } from '../../authority/intents.ts';
import { DeskhandError, type Modifier } from '../../contract/index.ts';
import type { ActionRequest, Outcome } from '../../session/actions/run-action.ts';
import { click } from '../../session/actions/click.ts';
import { drag } from '../../session/actions/drag.ts';
import { press } from '../../session/actions/press.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { focusing, performSemantic } from '../../session/actions/semantic.ts';
import { setValue } from '../../session/actions/set-value.ts';
import { type } from '../../session/actions/type.ts';
import { chordOf, isModifier, parseKey, type Chord } from '../../keys/chord.ts';
import { pixelsOnlyError } from '../../session/pipeline/pixels-only.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Target } from '../../session/targets/targets.ts';
import { quote } from '../../base/text.ts';
import type { Binding } from './bindings.ts';
import type { Gate, Policy } from './policy.ts';
import { currentOf, staleSnapshot, type SnapshotNode } from './kept-snapshot.ts';
import { idOf } from './shapes.ts';
import { semanticClick, type InputRoute } from '../../session/input/routes.ts';

/** The arguments of the actions that spend a snapshot, for the tool and the bridge alike. */
export const actionFields = {
  control_id: z.string().optional(),
  intent: z.enum(intents).optional(),
  text: z.string().optional(),
  checked: z.boolean().optional(),
  x: z.number().optional(),
  y: z.number().optional(),
  button: z.enum(['left', 'right', 'middle']).optional(),
  scroll_x: z.int32().optional(),
  scroll_y: z.int32().optional(),
  path: z.array(z.strictObject({ x: z.number(), y: z.number() })).optional(),
  keys: z.array(z.string()).optional(),
  duration_ms: z.int().min(0).max(60_000).optional(),
};
export type Fields = z.infer<z.ZodObject<typeof actionFields>>;

interface ActionContext {
  call: Call;
  policy: Policy;
  /** For an action that needs a control or a point. */
  request: ActionRequest & { target: Target };
  /** Aimed at the control or the point, if there is one. */
  anywhere: ActionRequest;
  pixel(point: { x: number; y: number }): Target;
}

interface ActionDefinition {
  kind: 'semantic' | 'pointer' | 'keyboard';
  needs: (keyof Fields)[];
  /** A control or a point. */
  needsPlace?: boolean;
  takes?: (keyof Fields)[];
  run(means: ActionContext, fields: Fields): Promise<Outcome>;
}

const WHEEL_DELTA = 120;
const MAX_NOTCHES = 1000;

export function badAction(message: string): DeskhandError {
  return new DeskhandError('invalid_action', message);
}

function keyNames(keys: readonly string[] = []): string[] {
  return keys.flatMap((key) => key.split(/(?<=[^+])\+/)).map((name) => name.trim());
}

function heldModifiers({ keys }: Fields): Modifier[] {
  return keyNames(keys)
    .map(parseKey)
    .map((key) => {
      if (isModifier(key)) return key;
      throw badAction(`With the pointer, keys holds only Ctrl, Shift and Alt, not ${quote(key)}.`);
    });
}

/** Modifiers go with the key that follows them. */
function chordsOf({ keys }: Fields): Chord[] {
  const groups: string[][] = [[]];
  for (const key of keyNames(keys).map(parseKey)) {
    groups.at(-1)?.push(key);
    if (!isModifier(key)) groups.push([]);
  }
  return groups.filter((group) => group.length).map(chordOf);
}

/** From a whole wheel delta on, the amount is in those; below it, in notches. */
function notches(amount = 0): number {
  const count = Math.abs(amount) < WHEEL_DELTA ? amount : Math.round(amount / WHEEL_DELTA);
  if (Math.abs(count) > MAX_NOTCHES) throw badAction(`A scroll is at most ${MAX_NOTCHES} notches.`);
  return count;
}

const PLACE: (keyof Fields)[] = ['control_id', 'x', 'y'];

const pointerClick = (count: number, takes: (keyof Fields)[]): ActionDefinition => ({
  kind: 'pointer',
  needs: [],
  needsPlace: true,
  takes: [...PLACE, 'keys', ...takes],
  run({ call, request }, fields) {
    // The pointer does not glide, so a move's duration means nothing.
    const holdMs = count ? fields.duration_ms : undefined;
    return click(call, {
      ...request,
      count,
      holdMs,
      button: fields.button,
      modifiers: heldModifiers(fields),
    });
  },
});

const pressKeys: ActionDefinition = {
  kind: 'keyboard',
  needs: ['keys'],
  takes: [...PLACE, 'duration_ms'],
  run: ({ call, anywhere }, fields) =>
    press(call, { ...anywhere, chords: chordsOf(fields), holdMs: fields.duration_ms }),
};

const semantic = (needs: ActionDefinition['needs'], run: ActionDefinition['run']): ActionDefinition => ({
  kind: 'semantic',
  needs: ['control_id', ...needs],
  run,
});

/** Where the policy has raw input off, an action on a control must not use it. */
const routeFor = (allowsRawInput: boolean): InputRoute => (allowsRawInput ? 'auto' : 'semantic');

const performers = {
  click: {
    ...semantic([], ({ call, request, policy }) =>
      policy.allow_raw_coordinates
        ? click(call, request)
        : performSemantic(call, request, { verb: 'click', standsFor: 'click', choose: semanticClick }),
    ),
    takes: ['button'],
  },
  set_text: semantic(['text'], ({ call, request, policy }, { text = '' }) =>
    setValue(call, { ...request, value: text, route: routeFor(policy.allow_keyboard_shortcuts) }),
  ),
  toggle: semantic([], ({ call, request, policy }) =>
    click(call, { ...request, manner: 'toggle', route: routeFor(policy.allow_raw_coordinates) }),
  ),
  set_checked: semantic(['checked'], ({ call, request, policy }, { checked }) =>
    setValue(call, { ...request, value: String(checked), route: routeFor(policy.allow_raw_coordinates) }),
  ),
  select_option: {
    ...semantic([], ({ call, request, policy }, { text: value }) => {
      const routed = { ...request, route: routeFor(policy.allow_raw_coordinates) };
      return value === undefined
        ? click(call, { ...routed, manner: 'select' })
        : setValue(call, { ...routed, value });
    }),
    takes: ['text'],
  },
  focus: semantic([], ({ call, request }) => performSemantic(call, request, focusing)),
  raw_coordinate_click: pointerClick(1, ['button', 'duration_ms']),
  double_click: pointerClick(2, ['button']),
  move: pointerClick(0, ['duration_ms']),
  scroll: {
    kind: 'pointer',
    needs: [],
    takes: [...PLACE, 'scroll_x', 'scroll_y', 'keys'],
    run({ call, anywhere }, fields) {
      const [dx, dy] = [notches(fields.scroll_x), notches(fields.scroll_y)];
      if (!dx && !dy) throw badAction('scroll needs scroll_x or scroll_y.');
      return scroll(call, { ...anywhere, dx, dy, modifiers: heldModifiers(fields) });
    },
  },
  drag: {
    kind: 'pointer',
    needs: ['path'],
    takes: ['button', 'keys', 'duration_ms'],
    run({ call, request, pixel }, fields) {
      const { path = [], button, duration_ms: durationMs } = fields;
      const [target, ...through] = path.map(pixel);
      if (!target || !through.length) throw badAction('path needs at least 2 points.');
      return drag(call, {
        ...request,
        target,
        through,
        button,
        durationMs,
        modifiers: heldModifiers(fields),
      });
    },
  },
  keypress: pressKeys,
  keyboard_shortcut: pressKeys,
  type: {
    kind: 'keyboard',
    needs: ['text'],
    takes: PLACE,
    run: ({ call, anywhere }, { text = '' }) => type(call, { ...anywhere, text }),
  },
  game_navigation: {
    kind: 'keyboard',
    needs: ['keys'],
    takes: ['duration_ms'],
    run({ call, anywhere }, { keys, duration_ms: holdMs = 0 }) {
      const names = keyNames(keys).map(parseKey);
      if (names.length > 4 || new Set(names).size < names.length || holdMs > 500) {
        throw badAction('game_navigation holds 1 to 4 distinct keys for up to 500 ms.');
      }
      const [modifiers, others] = [names.filter(isModifier), names.filter((key) => !isModifier(key))];
      const chords = others.length ? others.map((key) => chordOf([...modifiers, key])) : [chordOf(modifiers)];
      return press(call, { ...anywhere, chords, holdMs: Math.max(1, holdMs), together: true });
    },
  },
} satisfies Record<string, ActionDefinition>;

export type SnapshotAction = keyof typeof performers;
export const snapshotActions = Object.keys(performers) as SnapshotAction[];

function performerOf(action: SnapshotAction, fields: Fields): ActionDefinition {
  const { control_id: id, button = 'left', keys, duration_ms: holdMs } = fields;
  const isPlain = id !== undefined && button === 'left' && !keys?.length && !holdMs;
  return performers[action === 'click' && !isPlain ? 'raw_coordinate_click' : action];
}

/** Throws for an argument that is missing, past its limit, or means nothing to this action. */
export function checkFields(
  action: string,
  fields: object,
  needs: readonly string[],
  takes: readonly string[] = [],
): void {
  // A caller that always sends every field sends these where it means nothing.
  const isBlank = (value: unknown) => value === undefined || (Array.isArray(value) && !value.length);
  const given = Object.entries(fields).filter(([, value]) => !isBlank(value));
  const missing = needs.find((name) => !given.some(([key]) => key === name));
  if (missing) throw badAction(`${action} needs ${missing}.`);
  const stray = given.find(([key, value]) => value !== 0 && ![...needs, ...takes, 'intent'].includes(key));
  if (stray) throw badAction(`${action} takes no ${stray[0]}.`);
}

/** Checks the arguments, and gives the parts of the policy that the action needs. */
export function gatesOf(action: SnapshotAction, fields: Fields): Gate[] {
  const { kind, needs, needsPlace, takes = [] } = performerOf(action, fields);
  checkFields(action, fields, needs, takes);
  const { text = '', keys = [], path = [], control_id: id, x, y } = fields;
  const hasPoint = takes.includes('x') && x !== undefined;
  if (takes.includes('x') && (x === undefined) !== (y === undefined)) throw badAction('x and y go together.');
  if (hasPoint && id !== undefined) throw badAction(`${action} takes control_id or x and y, not both.`);
  if (needsPlace && !hasPoint && id === undefined) throw badAction(`${action} needs control_id, or x and y.`);
  const names = keyNames(keys);
  if (text.length > 4096) throw badAction('text is at most 4096 UTF-16 units.');
  if (names.length > 16 || names.some((name) => name.length > 32))
    throw badAction('keys is at most 16 keys of 32 characters.');
  if (path.length > 256) throw badAction('path is at most 256 points.');
  const gates: (Gate | false)[] = [
    'allow_mutating_actions',
    needs.includes('text') && 'allow_text_entry',
    // Keys reach a point by a click on it.
    (kind === 'pointer' || hasPoint) && 'allow_raw_coordinates',
    kind === 'keyboard' && 'allow_keyboard_shortcuts',
  ];
  return gates.filter((gate) => gate !== false);
}

interface Attempt extends Pick<ActionRequest, 'route'> {
  action: SnapshotAction;
  fields: Fields;
  snapshotId?: string;
  policy: Policy;
  /** Told of the control, once it is known. */
  aimedAt?(node: SnapshotNode): void;
}

/** One snapshot, one action: it is spent by a failure too, but not while the operator has yet to answer. */
export async function actOnSnapshot(call: Call, binding: Binding, attempt: Attempt): Promise<Outcome> {
  const { action, fields, policy, route } = attempt;
  const seen = currentOf(call.session, binding);
  if (!seen || seen.id !== attempt.snapshotId) throw staleSnapshot();
  binding.current = undefined;
  const performer = performerOf(action, fields);
  const { control_id: id, x = 0, y = 0, intent } = fields;
  if (id !== undefined && seen.pixelsOnly) throw pixelsOnlyError('controls');
  const node = seen.nodes.find((one) => idOf(one) === id);
  if (id !== undefined && !node)
    throw new DeskhandError('not_found', `The snapshot has no control ${quote(id, 80)}.`);
  if (node) attempt.aimedAt?.(node);
  if (action === 'set_checked' && node?.control.checked === undefined)
    throw badAction('That control cannot be checked.');

  const pixel = (point: { x: number; y: number }) => ({ pixel: point, observation: seen.observation.id });
  const request = {
    window: binding.window.handle,
    intent,
    route,
    target: node ? { ref: node.token } : pixel({ x, y }),
  };
  const isAimed = node || (fields.x !== undefined && performer.takes?.includes('x'));
  const anywhere = { ...request, target: isAimed ? request.target : undefined };
  try {
    return await performer.run({ call, policy, request, anywhere, pixel }, fields);
  } catch (error) {
    if (error instanceof DeskhandError && error.code === 'approval_pending') binding.current = seen;
    throw error;
  }
}

export function effectShape({ effect }: Outcome): string {
  return effect === 'unverified' ? 'unverifiable' : effect;
}
