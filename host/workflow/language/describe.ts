import { quote } from '../../base/text.ts';
import { fill, type Lookup } from './template.ts';

/** An action or a condition. */
interface Node {
  type: string;
  condition?: Node;
  conditions?: Node[];
}

/** `Click(app:>> [name=Save])`, `ElementHasText(app:* contains "x")`: one line, for logs and failures. */
export function describe(node: Node, lookup: Lookup): string {
  if (node.condition) return `Not(${describe(node.condition, lookup)})`;
  if (node.conditions)
    return `${node.type}(${node.conditions.map((inner) => describe(inner, lookup)).join(', ')})`;
  const { type, scope, anchor, selector, ...fields } = node as Node & Record<string, unknown>;
  const place = [scope ?? anchor, selector].filter(Boolean).join(':');
  const show = (value: unknown): string => {
    if (typeof value === 'string') return quote(fill(value, lookup));
    if (Array.isArray(value)) return `[${value.slice(0, 10).map(show).join(', ')}]`;
    if (typeof value !== 'object' || !value) return String(value);
    return Object.entries(value)
      .map(([key, inner]) => (key === 'pattern' ? show(inner) : `${key} ${show(inner)}`))
      .join(', ');
  };
  const inside = [fill(place, lookup).replace(/\p{Cc}/gu, ' '), show(fields)].filter(Boolean).join(' ');
  return inside ? `${type}(${inside})` : type;
}
