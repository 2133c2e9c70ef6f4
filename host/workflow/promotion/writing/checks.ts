// What was waited for, pointed at or read.
import { quote } from '../../../base/text.ts';
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { mapValues, parseSelector, queryAll } from '../../../selector/index.ts';
import type { Condition } from '../../format/conditions.ts';
import { above, inTree } from '../reading/move.ts';
import { isRowPart } from '../reading/rows.ts';
import { freshName } from '../wording/labels.ts';
import { byName } from '../wording/selectors.ts';
import { Aim, always, not, shows, type Draft, type Drafted, type Element } from './draft.ts';

const states: Record<string, (element: Element) => Condition> = {
  enabled: (element) => ({ type: 'ElementEnabled', ...element }),
  disabled: (element) => not({ type: 'ElementEnabled', ...element }),
  checked: (element) => ({ type: 'ElementChecked', ...element, state: true }),
  unchecked: (element) => ({ type: 'ElementChecked', ...element, state: false }),
  selected: (element) => ({ type: 'ElementSelected', ...element, state: true }),
};

const waiting = (intent: string, expect: Condition): Draft => ({
  intent,
  action: { type: 'NoOp' },
  expect,
  isAside: true,
});

/** A wait is kept as far as it holds for other values too. */
export function waitFor(given: Aim, previous?: Drafted): Draft[] {
  const { move, wording } = given;
  const { selector, text, state = 'visible' } = move.asked;
  if (state === 'gone') {
    if (!selector) return [];
    const mentioned = mapValues(
      parseSelector(/^\s*>/.test(selector) ? selector : `>> ${selector}`),
      (value) => wording.values.mention(value),
    );
    return [
      waiting(
        `wait until ${quote(selector)} has gone`,
        not(shows({ scope: given.place.scope, selector: mentioned.text })),
      ),
    ];
  }
  const says = ({ name }: ControlNode) => name.toLowerCase().includes(text?.toLowerCase() ?? '');
  const fitting = !move.after
    ? []
    : selector
      ? queryAll(move.after, parseSelector(selector), { leading: 'descendants' })
      : flatten(move.after);
  const node = fitting.find((one) => !one.offscreen && says(one));
  const aim = new Aim({ ...move, before: move.after, control: node }, wording);
  if (!node) {
    const isSteady =
      previous && text && !move.after?.children.length && wording.names.ofText(text)?.operator === '=';
    return isSteady
      ? [
          waiting(`wait for ${quote(text)}`, {
            type: 'TextVisible',
            scope: aim.place.scope,
            text: wording.values.mention(text),
          }),
        ]
      : [];
  }
  const chain = [node, ...above(move.after, node)];
  const words = text && !selector ? wording.names.ofText(text) : undefined;
  const element = words
    ? { scope: aim.place.scope, selector: `>> ${byName(node.role, { ...words, operator: '~=' })}` }
    : aim.elementOf(node, { showsData: node.role === 'text' });
  const expected =
    previous?.expect?.type === 'ElementVisible' &&
    aim.scope &&
    wording.selectors.matches(aim.scope, previous.expect.selector);
  const isExpected = state === 'visible' && expected && expected.some((one) => chain.includes(one));
  const hasName = !!element && /\[(name|id)\W?=[^\]]*]$/.test(element.selector);
  const isData = chain.some(isRowPart) && !element?.selector.includes('{param.');
  if (!element || isExpected || isData || (state === 'visible' && !hasName)) return [];
  return [
    waiting(
      `wait until ${text ? quote(text, 80) : aim.label} is ${state}`,
      (states[state] ?? shows)(element),
    ),
  ];
}

/** The person pointed at a control that must show. */
export function mustShow(aim: Aim): Draft[] {
  const { move, wording } = aim;
  const text = move.asked.text ?? '';
  const node = inTree(aim.scope, move.control);
  const element = node
    ? aim.elementOf(node, { showsData: node.role === 'text' || isRowPart(node) })
    : undefined;
  const intent = `check that ${quote(text || aim.label, 80)} shows`;
  const [value] = wording.values.within(text);
  if (!element) {
    const expect: Condition = {
      type: 'TextVisible',
      scope: aim.place.scope,
      text: wording.values.mention(text),
    };
    return text ? [{ intent, action: { type: 'NoOp' }, expect, pixels: true }] : [];
  }
  const steady = wording.names.ofText(text);
  const has = (pattern: object): Condition => ({ type: 'ElementHasText', ...element, pattern });
  const tests = [
    ...(steady
      ? [has({ [{ '=': 'exact', '^=': 'starts_with', '~=': 'contains' }[steady.operator]]: steady.text })]
      : []),
    ...(value
      ? [has({ [value.text === text ? 'same_value' : 'contains']: wording.values.mention(value.text) })]
      : []),
  ];
  const [only, other] = tests;
  const expect = other
    ? { type: 'AllOf' as const, conditions: tests }
    : (only ?? (text ? has({ non_empty: true }) : shows(element)));
  const doubts =
    only || !text
      ? []
      : [`${quote(text)} would be another in another run, so it is only checked that something shows.`];
  return [{ intent, action: { type: 'NoOp' }, expect, doubts }];
}

/** `outputs` gains its key. */
export function read(aim: Aim, outputs: string[]): Draft[] {
  const { control, verb } = aim.move;
  const showsData = control?.role === 'text';
  const element = showsData ? (aim.elementOf(control, { showsData }) ?? aim.own) : aim.own;
  if (!control || !element) return [];
  const beside = above(aim.scope, control)[0]?.children.findLast(
    (other) =>
      other.name.endsWith(':') &&
      other.bounds &&
      control.bounds &&
      other.bounds.x < control.bounds.x &&
      Math.abs(other.bounds.y - control.bounds.y) < other.bounds.height,
  );
  const label = showsData
    ? (beside?.name ?? aim.wording.names.ofLandmark(control)?.text ?? '')
    : aim.labels().label;
  const key = freshName(label, 'result', outputs);
  outputs.push(key);
  const isTable = verb === 'extract_table' || ['table', 'data grid'].includes(control.role);
  return [
    {
      intent: `read ${quote(key)}`,
      action: { type: isTable ? 'ExtractTable' : 'Extract', ...element, key },
      expect: always,
    },
  ];
}
