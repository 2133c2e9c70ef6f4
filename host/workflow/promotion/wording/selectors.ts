// Selectors that fit the same control in another run.
import type { ControlNode } from '../../../contract/index.ts';
import {
  bestSelector,
  mapValues,
  parseSelector,
  queryAll,
  quoteValue,
  type Selector,
} from '../../../selector/index.ts';
import { bindSelector } from '../../language/bound-selector.ts';
import { literal } from '../../language/template.ts';
import { above, inTree } from '../reading/move.ts';
import { isRowPart } from '../reading/rows.ts';
import type { NameTest, SteadyNames } from './steady-names.ts';
import type { Values } from './values.ts';

/** Parts a test's operator from its text, in the name that stands for that test while a selector is sought. */
const MARK = '\u{10FFFF}';
const fields = new Set(['edit', 'combo box', 'spinner', 'slider', 'check box', 'radio button', 'button']);

export const byRole = (role: string): string => `[role=${quoteValue(role)}]`;
export const byName = (role: string, { operator, text }: NameTest): string =>
  `${byRole(role)}[name${operator}${quoteValue(text)}]`;
/** `*` is the scope itself, which a longer selector leaves out. */
export const below = (outer: string, inner: string): string => (outer === '*' ? inner : `${outer} ${inner}`);

export class Selectors {
  readonly #names: SteadyNames;
  readonly #values: Values;

  constructor(names: SteadyNames, values: Values) {
    this.#names = names;
    this.#values = values;
  }

  /** `showsData` is for a control whose name is what it shows, such as a result. */
  of(scope: ControlNode, control: { id: string }, { showsData = false } = {}): string | undefined {
    const node = inTree(scope, control);
    if (!node || node === scope) return node && '*';
    for (const withLabels of [true, false]) {
      const steady = this.#steadyCopy(scope, node, { withLabels, showsData });
      const selector = withOperators(parseSelector(bestSelector(steady, inTree(steady, node) ?? steady)));
      if (this.matches(scope, selector)[0] === node) return selector;
    }
    return mapValues(parseSelector(bestSelector(scope, node)), literal).text;
  }

  /** The same control as one of several alike, by its place among them. A loop may need that. */
  amongAlike(scope: ControlNode, node: ControlNode): string[] {
    const test =
      this.#names.ofTarget(node) ?? (node.label ? { operator: '=', text: literal(node.label) } : undefined);
    const dialog = above(scope, node).find(({ role }) => role === 'dialog');
    const alike = below(
      (dialog && this.of(scope, dialog)) ?? '*',
      `>> ${test ? byName(node.role, test) : byRole(node.role)}`,
    );
    const matches = this.matches(scope, alike);
    const at = matches.indexOf(node);
    return at < 0 ? [] : [`${alike}:nth(${at})`, ...(at === matches.length - 1 ? [`${alike}:last`] : [])];
  }

  /** What it fits with the recorded values. */
  matches(scope: ControlNode, selector: string): ControlNode[] {
    return [...new Set(queryAll(scope, bindSelector(selector, this.#values.recorded), { leading: 'scope' }))];
  }

  #steadyCopy(
    scope: ControlNode,
    target: ControlNode,
    { withLabels, showsData }: Record<string, boolean>,
  ): ControlNode {
    // Only these can become part of its selector; the names of all others matter only in that they may be the same.
    const chain = [target, ...above(scope, target)];
    const near = new Set([...chain, ...chain.flatMap(({ children }) => children)]);
    const testOf = (node: ControlNode, isData: boolean): NameTest | undefined => {
      if (node === target && !showsData && node.role !== 'dialog') return this.#names.ofTarget(node);
      if (isData) return undefined;
      if (!near.has(node)) return { operator: '=', text: literal(node.name) };
      return fields.has(node.role) ? this.#names.ofTarget(node) : this.#names.ofLandmark(node);
    };
    const copy = (node: ControlNode, inData: boolean): ControlNode => {
      const isData = inData || isRowPart(node) || node.role === 'document';
      const test = testOf(node, isData);
      const label = withLabels && node.label ? literal(node.label) : '';
      return {
        ...node,
        name: !test ? label : test.operator === '=' ? test.text : test.operator + MARK + test.text,
        label: undefined,
        sentence: undefined,
        automationId:
          node.automationId && !this.#values.within(node.automationId).length
            ? literal(node.automationId)
            : undefined,
        help: node.help && this.#names.parts(node.help)[0] === node.help ? literal(node.help) : undefined,
        children: node.children.map((child) =>
          copy(child, (isRowPart(node) || node.role === 'combo box') && !fields.has(child.role)),
        ),
      };
    };
    return copy(scope, false);
  }
}

function withOperators(selector: Selector): string {
  const steps = selector.steps.map((step) => ({
    ...step,
    predicates: step.predicates.map((test) => {
      const [operator, rest] = test.values[0]?.split(MARK) ?? [];
      return rest === undefined ? test : { ...test, operator: operator as NameTest['operator'] };
    }),
  }));
  return mapValues({ ...selector, steps }, (value) => value.split(MARK).at(-1) ?? '').text;
}
