// What `start_task` asks for. It only ever narrows: access comes from the operator or a rule.
import { z } from 'zod';
import { DeskhandError, MAX_GRANT_MINUTES, type Ability } from '../../../contract/index.ts';
import { HostActionName } from '../bridge/host-action.ts';

const readsControls = ['accessibility_snapshot', 'find', 'wait_for'] as const;
const changesWindow = ['change_window_state', 'minimize_window', 'set_window_frame'] as const;
const recording = ['recording_start', 'recording_state', 'recording_stop'] as const;
const preparing = [
  'capture_preparation_begin',
  'capture_preparation_state',
  'capture_preparation_stop',
] as const;
const windowActions = ['minimize_window', 'set_window_frame', 'capture_preparation_begin'] as const;

// prettier-ignore
export const TaskMethod = z.enum([
  'snapshot', 'get_window_state', 'execute_action', ...readsControls, ...changesWindow, ...recording, ...preparing,
  'capture_preparation_snapshot',
]);
export type TaskMethod = z.infer<typeof TaskMethod>;

const ActionScope = z.strictObject({
  action: z.enum([...HostActionName.options, ...windowActions]),
  input_kind: z.enum(['semantic', 'raw_input', 'window_state']),
  secret_input: z.literal(false, 'must be false: only the person enters a secret'),
  authorization_category: z.string().max(64),
  browser_origin: z.null().optional(),
});

export const TaskTerms = z.strictObject({
  application_label: z.string().min(1).max(80),
  target_process_id: z.int().positive(),
  target_window_handle: z.int().positive(),
  surface: z.enum(['window'], 'can only be "window"; work a page with deskhand mcp'),
  observation_mode: z.enum(['semantic', 'pixels_only']).default('semantic'),
  allowed_methods: z.array(TaskMethod).min(1).max(32),
  allowed_actions: z.array(ActionScope).max(64),
  allow_recording: z.boolean().default(false),
  allow_capture_preparation: z.boolean().default(false),
  allowed_browser_origins: z.array(z.string()).max(0).optional(),
  ttl_minutes: z.int().min(1).max(MAX_GRANT_MINUTES).default(60),
});
export type TaskTerms = z.infer<typeof TaskTerms>;

export function hasScope({ allowed_actions: scopes }: TaskTerms, action: string, kind: string): boolean {
  return scopes.some((scope) => scope.action === action && scope.input_kind === kind);
}

export function hasKind({ allowed_actions: scopes }: TaskTerms, kind: string): boolean {
  return scopes.some((scope) => scope.input_kind === kind);
}

/** Throws for terms that contradict each other. */
export function checkTerms(terms: TaskTerms): void {
  const has = (method: TaskMethod) => terms.allowed_methods.includes(method);
  const isPixels = terms.observation_mode === 'pixels_only';
  const goesWith = (flag: boolean, methods: readonly TaskMethod[]) =>
    flag ? methods.every(has) : !methods.some(has);
  const unscoped = windowActions.find((method) => has(method) && !hasScope(terms, method, 'window_state'));
  const [fault] = [
    isPixels &&
      (readsControls.some(has) || hasKind(terms, 'semantic')) &&
      'A pixels_only task neither reads nor works controls.',
    !goesWith(terms.allow_recording, recording) && 'allow_recording goes with all three recording methods.',
    !goesWith(terms.allow_capture_preparation, preparing) &&
      'allow_capture_preparation goes with the methods that begin, read and stop one.',
    has('capture_preparation_snapshot') &&
      !terms.allow_capture_preparation &&
      'capture_preparation_snapshot needs allow_capture_preparation.',
    unscoped && `${unscoped} needs its window_state scope in allowed_actions.`,
    has('execute_action') &&
      !hasKind(terms, 'raw_input') &&
      !hasKind(terms, 'semantic') &&
      'execute_action needs an action in allowed_actions.',
  ].filter((found) => typeof found === 'string');
  if (fault) throw new DeskhandError('invalid_request', fault);
}

export function abilitiesOf(terms: TaskTerms): Ability[] {
  const acts = terms.allowed_methods.includes('execute_action');
  const wanted: (Ability | false)[] = [
    'see',
    acts && hasKind(terms, 'semantic') && 'act',
    acts && hasKind(terms, 'raw_input') && 'input',
    changesWindow.some((method) => terms.allowed_methods.includes(method)) && 'window',
    terms.allow_recording && 'record',
  ];
  return wanted.filter((ability) => ability !== false);
}

/** For the prompt and the console. */
export function describeTask(terms: TaskTerms): string {
  const listed = (names: string[]) => [...new Set(names)].join(', ').replaceAll('_', ' ');
  const actions = terms.allowed_actions.filter(({ input_kind: kind }) => kind !== 'window_state');
  return [
    `${terms.application_label}${terms.observation_mode === 'pixels_only' ? ', by pixels only' : ''}.`,
    `Methods: ${listed(terms.allowed_methods)}.`,
    `Actions: ${listed(actions.map(({ action }) => action)) || 'none'}.`,
  ].join(' ');
}
