import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import {
  DeskhandError,
  type Control,
  type InspectedControl,
  type OperatorApi,
} from '../../contract/index.ts';
import { stateText } from '../../session/shown/outline.ts';
import { controlLabel, printableJson, quote } from '../../base/text.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { withOperator } from '../with-operator.ts';
import { windowNamed } from './windows.ts';

interface InspectOptions {
  selector?: string;
  at?: string;
  json?: boolean;
}

const POINTER_POLL_MS = 200;
const MAX_LISTED = 20;

const placeOf = ({ bounds }: Control) =>
  bounds && `${bounds.width}x${bounds.height} at ${bounds.x},${bounds.y}`;
const lineOf = (control: Control) => `${controlLabel(control)}${stateText(control)}`;

function describe({ control, selector, ancestors }: InspectedControl): string {
  const facts = {
    selector,
    id: control.automationId && quote(control.automationId),
    help: control.help && quote(control.help),
    'native role': quote(control.nativeRole),
    bounds: placeOf(control),
    can: control.can.join(', '),
    ancestors: ancestors.map(controlLabel).join(' > '),
  };
  return [
    lineOf(control),
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `  ${name}: ${value}` : [])),
  ].join('\n');
}

/** Prints a selector's matches. False if there are none. */
async function search(
  operator: OperatorApi,
  window: number,
  selector: string,
  json?: boolean,
): Promise<boolean> {
  const found = await operator.call('inspect', { window, selector });
  const { matches, matchCount, nearest, problem } = found;
  if (problem) throw mistake(problem);
  const only =
    matchCount === 1
      ? (await operator.call('inspect', { window, controlId: matches[0]?.id })).picked
      : undefined;
  const listed = (controls: Control[]) =>
    controls.slice(0, MAX_LISTED).map((control) => `- ${lineOf(control)} ${placeOf(control) ?? ''}`);
  const lines = only
    ? [describe(only)]
    : [...listed(matches), ...(nearest.length ? ['nearest:', ...listed(nearest)] : [])];
  console.log(
    json
      ? printableJson({ ...found, picked: only }, 2)
      : [`${matchCount} ${matchCount === 1 ? 'match' : 'matches'}`, ...lines].join('\n'),
  );
  return matchCount > 0;
}

async function prompt(operator: OperatorApi, window: number): Promise<void> {
  const terminal = createInterface({
    input: process.stdin,
    output: process.stdin.isTTY ? process.stdout : undefined,
    prompt: 'selector> ',
  });
  terminal.prompt();
  for await (const line of terminal) {
    if (['quit', 'exit'].includes(line.trim())) break;
    if (line.trim())
      await search(operator, window, line).catch((error) => console.error(DeskhandError.from(error).message));
    if (process.stdin.isTTY) terminal.prompt();
  }
  terminal.close();
}

/** Describes each control that the pointer comes to rest on, until Ctrl+C. */
async function followPointer(operator: OperatorApi): Promise<void> {
  const leave = new AbortController();
  process.once('SIGINT', () => leave.abort());
  console.error('Point at a control. Ctrl+C ends.');
  for (let [seenAt, shown] = ['', '']; !leave.signal.aborted; await pause(POINTER_POLL_MS)) {
    const { point, window } = await operator.call('pointerPlace', {});
    const at = `${window} ${point.x},${point.y}`;
    if (!window || at === seenAt) continue;
    seenAt = at;
    const text = await operator.call('inspect', { window, point }).then(
      ({ picked }) => (picked ? describe(picked) : 'There is no control there.'),
      (error) => DeskhandError.from(error).message,
    );
    if (text !== shown) console.log(`${(shown = text)}\n`);
  }
}

export function inspect(name: string | undefined, { selector, at, json }: InspectOptions): Promise<void> {
  const [, x, y] = /^(-?\d+),(-?\d+)$/.exec(at ?? '') ?? [];
  if (at !== undefined && x === undefined) throw mistake('--at takes a place on the screen, as in 640,400.');
  if (name === undefined && (selector ?? at) !== undefined) throw mistake('Name the window too.');
  return withOperator(async (operator) => {
    if (name === undefined) return followPointer(operator);
    const window = await windowNamed(operator, name);
    if (selector !== undefined)
      return void (process.exitCode = (await search(operator, window, selector, json)) ? 0 : 1);
    if (at === undefined) return prompt(operator, window);
    const { picked } = await operator.call('inspect', { window, point: { x: Number(x), y: Number(y) } });
    if (!picked) throw new DeskhandError('not_found', `That window has no control at ${at}.`);
    console.log(json ? printableJson(picked, 2) : describe(picked));
  });
}
