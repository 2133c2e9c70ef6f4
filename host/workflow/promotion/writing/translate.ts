// The steps that do what one move did.
import { quote } from '../../../base/text.ts';
import { literal } from '../../language/template.ts';
import { byName } from '../wording/selectors.ts';
import { browse } from './browsing.ts';
import { mustShow, read, waitFor } from './checks.ts';
import { Aim, always, type Draft, type Drafted, type Wording } from './draft.ts';
import { pressKeys, setValue, typeText } from './entries.ts';
import { click, drag, hover, routeOf, scroll } from './pointing.ts';
import type { Move } from '../reading/move.ts';

const windowActions = new Map([
  ['activate', 'ActivateWindow'],
  ['minimize', 'MinimizeWindow'],
  ['maximize', 'MaximizeWindow'],
  ['restore', 'RestoreWindow'],
  ['close', 'CloseWindow'],
] as const);

function menu({ move, wording }: Aim): Draft[] {
  const labels = move.asked.path ?? [];
  const [command = ''] = labels.slice(-1);
  const { scope } = wording.places.windowOf(move);
  const isAfterFile = /\S\.[a-z]{2,4}\b/i.test(command) && !wording.values.within(command).length;
  const steady = isAfterFile ? wording.names.ofText(command) : undefined;
  if (steady) {
    const action = { type: 'Invoke', scope, selector: `>> ${byName('menu item', steady)}` } as const;
    return [{ intent: `choose ${labels.with(-1, steady.text).join(' > ')}`, action }];
  }
  // A command may be named after a value, but is no value itself.
  const path = labels.map((label) =>
    wording.values.has(label) ? literal(label) : wording.values.mention(label),
  );
  const doubts = isAfterFile ? ['The command is named after a file, and will not be found for another.'] : [];
  return [
    {
      intent: `choose ${labels.join(' > ')}`,
      action: { type: 'Menu', scope, path, ...routeOf(move) },
      doubts,
    },
  ];
}

function operateWindow({ move, wording, whole }: Aim): Draft[] {
  const { action = '' } = move.asked;
  const { scope } = wording.places.windowOf(move);
  const type = [...windowActions].find(([name]) => name === action)?.[1];
  if (move.dialog)
    return type === 'CloseWindow'
      ? [{ intent: 'close the dialog', action: { type: 'PressKey', ...whole, key: '{escape}' } }]
      : [];
  return type
    ? [
        {
          intent: `${action} the window`,
          action: { type, scope },
          expect: type === 'CloseWindow' ? undefined : always,
        },
      ]
    : [];
}

/** Nothing, for a move that no step can do, or that a replay is better without. `outputs` gains the keys that it reads. */
export function translate(
  move: Move,
  wording: Wording,
  previous: Drafted | undefined,
  outputs: string[],
): Draft[] {
  if (move.verb.startsWith('browser ')) return browse(move, wording);
  const aim = new Aim(move, wording);
  switch (move.verb) {
    case 'click':
    case 'invoke':
    case 'select':
    case 'select_row':
    case 'focus':
      return click(aim, previous && new Aim(previous.move, wording));
    case 'expand':
    case 'collapse':
      return aim.own
        ? [
            {
              intent: `${move.verb} ${aim.label}`,
              action: { type: 'ExpandCollapse', ...aim.own, state: move.verb },
            },
          ]
        : [];
    case 'set_value':
      return setValue(aim);
    case 'type':
      return typeText(aim);
    case 'press':
      return pressKeys(aim, previous);
    case 'hover':
      return hover(aim);
    case 'scroll':
      return scroll(aim);
    case 'drag':
      return drag(aim);
    case 'menu':
      return menu(aim);
    case 'window':
      return operateWindow(aim);
    case 'wait_for':
      return waitFor(aim, previous);
    case 'expect':
      return mustShow(aim);
    case 'read_text':
    case 'extract_table':
      return read(aim, outputs);
    case 'secret': {
      const intent = `wait for the person to fill in ${quote(aim.labels().label || 'the password')}`;
      return aim.own
        ? [
            {
              intent,
              action: { type: 'WaitForPerson', ...aim.own },
              expect: always,
              timeout: '10m',
              retry: 'none',
            },
          ]
        : [];
    }
    default:
      return [];
  }
}
