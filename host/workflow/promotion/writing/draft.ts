import type { z } from 'zod';
import { controlLabel } from '../../../base/text.ts';
import { flatten, type ControlNode } from '../../../contract/index.ts';
import { Rows } from '../../../session/shown/rows.ts';
import type { Action } from '../../actions/index.ts';
import type { Condition } from '../../format/conditions.ts';
import { above, treeOf, type Move } from '../reading/move.ts';
import { keyOf, rowAround, type Cell, type Row } from '../reading/rows.ts';
import { labelsOf } from '../wording/labels.ts';
import type { Place, Places } from '../wording/places.ts';
import { below, byName, byRole, type Selectors } from '../wording/selectors.ts';
import type { SteadyNames } from '../wording/steady-names.ts';
import type { Value, Values } from '../wording/values.ts';

/** A file may write these as numbers too. */
type WithTexts<Written> = {
  [Key in keyof Written]: Key extends 'scope' | 'selector' | 'row_number' ? string : Written[Key];
};

/** A step to be. */
export interface Draft {
  intent: string;
  action: WithTexts<z.input<typeof Action>>;
  /** Left out, it is worked out from what changed. */
  expect?: Condition;
  precondition?: Condition;
  timeout?: string;
  retry?: 'none';
  on_failure?: 'continue';
  once?: true;
  risk?: string;
  pixels?: true;
  doubts?: string[];
  /** It only prepares the next step, so lines may differ in it. */
  isAside?: true;
}

/** A draft, and the move that it came from. */
export interface Drafted extends Draft {
  move: Move;
  doubts: string[];
}

export interface Wording {
  names: SteadyNames;
  values: Values;
  selectors: Selectors;
  places: Places;
}

export interface Element {
  scope: string;
  selector: string;
}

export const always: Condition = { type: 'Always' };
export const shows = (element: Element): Condition => ({ type: 'ElementVisible', ...element });
export const not = (condition: Condition): Condition => ({ type: 'Not', condition });

/** The ways to name what one move was aimed at. */
export class Aim {
  readonly move: Move;
  readonly wording: Wording;
  readonly place: Place;
  /** What the place's scope stood for. */
  readonly scope?: ControlNode;
  readonly row?: Row;
  #own?: { element?: Element };

  constructor(move: Move, wording: Wording) {
    this.move = move;
    this.wording = wording;
    this.place = wording.places.of(move);
    this.scope = this.place.nodeIn(treeOf(move));
    this.row = rowAround(this.scope, move.control);
  }

  /** For an intent. */
  get label(): string {
    const { control } = this.move;
    const { label } = this.labels();
    return !control
      ? 'the window'
      : label
        ? controlLabel({ role: control.role, name: label })
        : `the ${control.role}`;
  }

  labels(control = this.move.control): Pick<Value, 'label' | 'group'> {
    return labelsOf(treeOf(this.move), control, this.wording.names);
  }

  /** Gives the token for a value of this move. */
  offer(text: string, kind: Value['kind'], more: Partial<Value> = {}): string {
    return this.wording.values.add({ text, kind, ...this.labels(), at: this.move.step.n, ...more });
  }

  elementOf(node: ControlNode | undefined, options?: { showsData: boolean }): Element | undefined {
    const selector = this.scope && node && this.wording.selectors.of(this.scope, node, options);
    return selector === undefined ? undefined : { scope: this.place.scope, selector };
  }

  /** The window, or the dialog that the move was bound to. Keys that are sent there follow the focus. */
  get whole(): Element {
    const { dialog } = this.move;
    const bound =
      dialog && this.scope ? flatten(this.scope).find(({ window }) => window === dialog) : undefined;
    return this.elementOf(bound) ?? { scope: this.place.scope, selector: '*' };
  }

  /** The control itself, unless that is the window. */
  get own(): Element | undefined {
    const { control } = this.move;
    this.#own ??= {
      element: control && (this.#inRow(control) ?? this.elementOf(control) ?? this.#byName(control)),
    };
    return this.#own.element?.selector === '*' ? undefined : this.#own.element;
  }

  /** The token for the cell that says which row is meant. */
  offerKey({ text, header }: Pick<Cell, 'text' | 'header'>): string {
    const { label, group } = this.labels(this.row?.table);
    return this.offer(text, 'option', {
      label: header ?? (label || group || 'row'),
      group: header ? label || group : group,
    });
  }

  keyOfRow(preferred?: Cell): Cell | undefined {
    return this.row && keyOf(this.row, (text) => this.wording.values.has(text), preferred);
  }

  /** It is in no tree that was kept. */
  #byName(control: ControlNode): Element | undefined {
    const test = this.wording.names.ofTarget(control);
    return test && { scope: this.place.scope, selector: `>> ${byName(control.role, test)}` };
  }

  /** One of the buttons or fields that each row has goes by what its row shows, and that is a param. */
  #inRow(control: ControlNode): Element | undefined {
    const { scope, row } = this;
    const isButton = ['button', 'hyperlink', 'check box'].includes(control.role);
    if (!scope || !(isButton || ['edit', 'combo box', 'spinner'].includes(control.role))) return undefined;
    const nodes = flatten(scope);
    const alike = nodes.filter(
      ({ role, name, label }) => role === control.role && name === control.name && label === control.label,
    );
    const isInTable = row?.cells.some(({ header }) => header);
    if (alike.length < 2 && !(isButton && isInTable)) return undefined;
    const key = isInTable ? this.keyOfRow(row?.own) : { text: new Rows(scope).of(control)?.unique[0] ?? '' };
    if (!key || !/\p{L}/u.test(key.text) || key.text.endsWith(':')) return undefined;
    const chain = [control, ...above(scope, control)];
    const shows = ({ name, value }: ControlNode) => name.trim() === key.text && value === undefined;
    const parts = row ? row.cells.map(({ node }) => node) : chain;
    const named = shows(control) ? control : parts.map((part) => flatten(part).findLast(shows)).find(Boolean);
    const holder = this.elementOf(row?.table ?? chain.find(({ role }) => role === 'dialog'))?.selector;
    if (!named) return undefined;
    const start = below(
      holder ?? '*',
      `>> ${byName(named.role, { operator: '=', text: this.offerKey(key) })}`,
    );
    const test = this.wording.names.ofTarget(control);
    const inner = `>> ${test ? byName(control.role, test) : byRole(control.role)}`;
    const climb = above(scope, named).findIndex((node) => chain.includes(node)) + 1;
    const ways =
      named === control ? [start] : [`${start}:row ${inner}`, `${start}:ancestor(${climb}) ${inner}`];
    for (const way of ways) {
      const matches = this.wording.selectors.matches(scope, way);
      if (matches.includes(control) && matches.length < Math.max(2, alike.length))
        return {
          scope: this.place.scope,
          selector: matches.length > 1 ? `${way}:nth(${matches.indexOf(control)})` : way,
        };
    }
    return undefined;
  }
}
