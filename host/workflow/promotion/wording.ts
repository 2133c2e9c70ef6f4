import { flatten, type ControlNode } from '../../contract/index.ts';
import { bestSelector, mapValues, parseSelector, quoteValue } from '../../selector/index.ts';
import { literal } from '../language/template.ts';

/** Shorter texts turn up in names by chance. */
const MIN_TELLING_LENGTH = 3;

/** `base`, made fit for a name and unlike any in `taken`. */
export function freshName(base: string, fallback: string, taken: Iterable<string>): string {
  const plain =
    base
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, '_')
      .slice(0, 40)
      .replace(/^[_\d]+|_+$/g, '') || fallback;
  const used = new Set(taken);
  let name = plain;
  for (let count = 2; used.has(name); count++) name = `${plain}_${count}`;
  return name;
}

/** The texts that were typed, as params, and the selectors that must not depend on them. */
export class Wording {
  readonly params: { name: string; description: string; example: string }[] = [];
  readonly #nameOf = new Map<string, string>();

  /** The token that stands for this text. */
  offer(text: string, field: string): string {
    const typedBefore = text.length >= MIN_TELLING_LENGTH ? this.#nameOf.get(text) : undefined;
    const name =
      typedBefore ??
      freshName(
        field,
        'text',
        this.params.map((param) => param.name),
      );
    if (!typedBefore) {
      this.params.push({
        name,
        description: field ? `What goes into ${JSON.stringify(field)}.` : 'The text to type.',
        example: text,
      });
      this.#nameOf.set(text, name);
    }
    return `{param.${name}}`;
  }

  /** The start of `name` that another run would show too: up to any digit or typed text. */
  steadyStart(name: string): string {
    const typed = [...this.#nameOf.keys()].flatMap((text) => [text, text.split(/[\\/]/).at(-1) ?? '']);
    const cuts = typed.filter((text) => text.length >= MIN_TELLING_LENGTH).map((text) => name.indexOf(text));
    return name.slice(0, Math.min(name.length, ...[...cuts, name.search(/\d/)].filter((at) => at >= 0)));
  }

  /** A name that is a typed text follows its param. */
  selector(text: string): string {
    const bound = (value: string) => {
      const name = value.length >= MIN_TELLING_LENGTH ? this.#nameOf.get(value) : undefined;
      return name ? `{param.${name}}` : literal(value);
    };
    const selector = parseSelector(text);
    const steps = selector.steps.map((step) =>
      step.predicates.filter(({ attribute }) => attribute === 'name').flatMap(({ values }) => values),
    );
    return mapValues(selector, (value) => (steps.flat().includes(value) ? bound(value) : literal(value)))
      .text;
  }

  /** For a control of `root`, with names that show typed text left out of the choice. */
  best(root: ControlNode, id: string): string | undefined {
    const typed = [...this.#nameOf.keys()].filter((text) => text.length >= MIN_TELLING_LENGTH);
    const varies = ({ name }: ControlNode) =>
      !typed.includes(name) && typed.some((text) => name.includes(text.split(/[\\/]/).at(-1) || text));
    const blanked = new Set(flatten(root).filter((node) => node.id !== id && varies(node)));
    const copy = (node: ControlNode): ControlNode => ({
      ...node,
      name: blanked.has(node) ? '' : node.name,
      children: node.children.map(copy),
    });
    const steady = copy(root);
    const node = flatten(steady).find((each) => each.id === id);
    return node && this.selector(node === steady ? '*' : bestSelector(steady, node));
  }

  /** Fits a dialog or label in another run too. Nothing where no part of its name would. */
  byName({ role, name }: Pick<ControlNode, 'role' | 'name'>): string | undefined {
    const start = this.steadyStart(name);
    if (!name || (start !== name && start.trim().length < MIN_TELLING_LENGTH)) return undefined;
    return `>> [role=${quoteValue(role)}][name${start === name ? '=' : '^='}${quoteValue(literal(start))}]`;
  }
}
