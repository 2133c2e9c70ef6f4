import { quote } from '../../base/text.ts';
import type { Action } from '../format/actions.ts';
import type { Condition } from '../format/conditions.ts';
import { fill, type Lookup } from '../language/template.ts';

/** `Click(app:>> [name=Save])`, `ElementHasText(app:* contains "x")`: one line, for logs and failures. */
export function describe(node: Action | Condition, lookup: Lookup): string {
  if (node.type === 'Not') return `Not(${describe(node.condition, lookup)})`;
  if ('conditions' in node)
    return `${node.type}(${node.conditions.map((inner) => describe(inner, lookup)).join(', ')})`;
  const { type, scope, anchor, selector, ...fields } = node as { type: string } & Record<string, unknown>;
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
