import { z } from 'zod';
import { DeskhandError, hasCode, type ControlNode } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { setValue } from '../../session/actions/set-value.ts';
import { MAX_TEXT_LENGTH } from '../../session/actions/type.ts';
import { pause } from '../../session/queries/choose-window.ts';
import { findOnScreen } from '../../session/queries/read-screen.ts';
import { readText } from '../../session/queries/read-text.ts';
import { inspectTarget } from '../../session/queries/screen.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Target } from '../../session/targets/targets.ts';
import { done, failed, needed, requestTool, success, waitMs, type Result } from './define.ts';
import { methodOf, routesFor } from './dispatch.ts';
import { elementFields, elementTarget } from './element-target.ts';
import { elementOf, rectOf } from './shapes.ts';
import { defaultDispatch } from './variables.ts';
import { refuse } from '../compat/refusals.ts';
import { operationIn } from './unused-arguments.ts';

const clicks = { click: 1, double_click: 2, right_click: 1, hover: 0 };
const reads = ['info', 'wait', 'exists', 'get_text', 'rect', 'visible', 'enabled', 'verify_text'] as const;
const FIND_TIMEOUT_MS = 2000;

const input = z.strictObject({
  operation: z.enum(['list', ...reads, 'click', 'double_click', 'right_click', 'hover', 'set_text']),
  ...elementFields,
  dispatch: z.enum(['foreground', 'background']).optional(),
  text: z.string().max(MAX_TEXT_LENGTH).optional(),
  expected_text: z.string().optional(),
  exact_match: z.boolean().default(false),
  button: z.enum(['left', 'right', 'middle']).default('left'),
  duration: z.number().min(0).max(30).default(0).describe('Seconds to rest on the control first'),
  verify: z.boolean().default(false),
  verify_text: z.string().optional(),
  max_depth: z.int().min(0).default(2),
  timeout: z.number().min(0).default(10).describe('Seconds, for wait'),
});
type Args = z.output<typeof input>;

export const elementsTool = requestTool({
  name: 'automation_elements',
  description:
    "Lists, reads, clicks and fills a window's controls: by snapshot_id and element_index, by selector fields, or by x and y.",
  input,
  onlyLooks: operationIn(['list', ...reads]),
  async run(call, args) {
    const { operation } = args;
    if (operation === 'list') return list(call, args);
    const target = await elementTarget(call, args);
    try {
      if (operation === 'set_text') return await setText(call, args, target);
      return await (operation in clicks ? clickOn(call, args, target) : read(call, args, target));
    } catch (error) {
      if (!hasCode(error, 'not_found')) throw error;
      const missed = failed(error, { cascade_errors: [error.message] });
      return { ...missed, message: `Element not found via adaptive cascade: ${missed.message}` };
    }
  },
});

async function list(call: Call, { window_handle, max_depth }: Args): Promise<Result> {
  const { tree } = await snapshot(call, { window: window_handle });
  const shape = (node: ControlNode, depth: number): object => ({
    ...elementOf(node, tree.holderOf(node)),
    children: depth < max_depth ? node.children.map((child) => shape(child, depth + 1)) : [],
  });
  return success("Listed the window's elements.", {
    window_handle,
    elements: tree.root.children.map((child) => shape(child, 0)),
  });
}

async function textOf(call: Call, window: number, target: Target): Promise<string> {
  const whole = { start: 0, count: MAX_TEXT_LENGTH };
  const page = await readText(call, { window, target, characters: whole, rows: { start: 0, count: 200 } });
  return 'rows' in page ? page.rows.map((cells) => cells.join('\t')).join('\n') : page.text;
}

const holds = (text: string, part: string) => text.toLowerCase().includes(part.toLowerCase());

async function read(call: Call, args: Args, target: Target): Promise<Result> {
  const { operation, window_handle: window } = args;
  const { control, holder } = await inspectTarget(
    call,
    window,
    target,
    operation === 'wait' ? waitMs(call, args.timeout) : FIND_TIMEOUT_MS,
  );
  if (!control) return refuse(call, 'No control is at that point.', 'not_found');
  if (operation === 'get_text')
    return success('Read the text.', { text: await textOf(call, window, target) });
  if (operation === 'verify_text') {
    const { expected_text: expected } = await needed(call, args, 'expected_text');
    const actual = await textOf(call, window, target);
    const fits = args.exact_match ? actual === expected : holds(actual, expected);
    return {
      ...success(fits ? 'The text fits.' : 'The text does not fit.', { expected, actual }),
      status: fits ? 'success' : 'error',
    };
  }
  const parts: Record<string, object> = {
    exists: { exists: true },
    rect: rectOf(control.bounds),
    visible: { visible: !control.offscreen },
    enabled: { enabled: control.enabled },
  };
  const choices =
    !parts[operation] && control.role === 'combo box' && (await choicesOf(call, window, target));
  return success('Found the element.', parts[operation] ?? { ...elementOf(control, holder), ...choices });
}

/** A closed drop-down's options, where its toolkit tells them. */
async function choicesOf(call: Call, window: number, target: Target) {
  const { tree } = await snapshot(call, { window, target, hidden: true });
  const items = tree
    .nodes()
    .flatMap(({ role, name }) => (role === 'list item' || role === 'menu item' ? name : []));
  return items.length > 0 && { items, selected_index: items.indexOf(tree.root.value ?? '') };
}

/** The action ran, but what the caller asked to see afterwards is not so. */
function unverified(result: Result, verify: object): Result {
  return {
    ...result,
    status: 'blocked',
    message: 'The action ran, but its verification failed.',
    data: { verify },
  };
}

async function setText(call: Call, args: Args, target: Target): Promise<Result> {
  const { text } = await needed(call, args, 'text');
  const { window_handle: window, verify_text: expected = text } = args;
  const outcome = await setValue(call, { window, target, value: text, unwatched: true });
  const result = done('set_text', outcome, {
    method: outcome.route === 'foreground' ? 'type_keys' : 'direct',
  });
  if (!args.verify || outcome.effect === 'skipped') return result;
  const actual = await textOf(call, window, target);
  return actual.includes(expected)
    ? result
    : unverified(result, { verify: 'text_mismatch', expected, actual });
}

async function clickOn(call: Call, args: Args, target: Target): Promise<Result> {
  const { operation, window_handle: window, element_index } = args;
  const dispatch =
    args.dispatch ?? (element_index === undefined ? 'foreground' : defaultDispatch(call.session));
  const button = operation === 'right_click' ? 'right' : args.button;
  const count = clicks[operation as keyof typeof clicks];
  const request = { window, target, ...routesFor(dispatch) };
  if (args.duration) {
    await click(call, { ...request, count: 0, unwatched: true });
    await pause(call, args.duration * 1000);
  }
  const outcome = await click(call, { ...request, button, count }).catch(DeskhandError.from);
  if (outcome instanceof DeskhandError) {
    if (outcome.code !== 'unsupported_action' || dispatch !== 'background') throw outcome;
    const about = {
      code: 'background_unavailable',
      background_unavailable: true,
      reason: outcome.message,
      attempted: ['invoke', 'post'],
      dispatch,
    };
    return { ...failed(outcome, about), status: 'blocked' };
  }
  const method = methodOf(outcome.route ?? dispatch, dispatch, count);
  const data =
    'ref' in target
      ? { element_index, method, dispatch, code: 'ok' }
      : 'screen' in target
        ? { ...target.screen, absolute: true }
        : null;
  const result = done(operation, outcome, data);
  if (!args.verify || outcome.effect === 'skipped') return result;
  const failure = await verifyClick(call, args, target);
  return failure ? unverified(result, failure) : result;
}

async function verifyClick(
  call: Call,
  { window_handle: window, verify_text: expected }: Args,
  target: Target,
) {
  try {
    if (expected === undefined && 'screen' in target) return { verify: 'no_selector' };
    if (expected === undefined) return void (await inspectTarget(call, window, target));
    const { tree } = await snapshot(call, { window });
    const inTree = tree
      .nodes()
      .some(({ name, value = '' }) => holds(name, expected) || holds(value, expected));
    return inTree || (await findOnScreen(call, { window, text: expected })).length
      ? undefined
      : { verify: 'text_not_found', expected };
  } catch (error) {
    if (!hasCode(error, 'not_found', 'stale_observation', 'missing_window')) throw error;
    return { verify: 'element_gone', detail: error.message };
  }
}
