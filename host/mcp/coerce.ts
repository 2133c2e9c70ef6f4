import type { z } from 'zod';
import { numberAsText } from '../base/number-text.ts';
import { isTooIntricate } from '../base/limits.ts';

type Schema = z.core.JSONSchema._JSONSchema | z.core.JSONSchema._JSONSchema[] | undefined;

/**
 * Undoes what clients do to arguments: numbers, booleans, arrays and objects sent as strings, numbers sent
 * for text, and null for "not given". What does not fit is left for validation to name.
 */
export function coerce(value: unknown, schema: Schema): unknown {
  if (typeof schema !== 'object' || Array.isArray(schema) || !schema.type) return value;
  if (schema.type === 'string' && typeof value === 'number') return numberAsText(value);
  if (schema.type === 'string') return typeof value === 'boolean' ? String(value) : value;
  const given = typeof value === 'string' ? fromJson(value) : value;
  if (schema.type === 'array') {
    const items = Array.isArray(given) ? given : [value];
    return items.map((item) => coerce(item, schema.items));
  }
  if (schema.type !== 'object' || typeof given !== 'object' || !given || Array.isArray(given))
    return given ?? value;
  const { properties = {}, additionalProperties } = schema;
  return Object.fromEntries(
    Object.entries(given)
      .filter(([, item]) => item !== null && item !== undefined)
      .map(([key, item]) => [
        key,
        coerce(item, Object.hasOwn(properties, key) ? properties[key] : additionalProperties),
      ]),
  );
}

function fromJson(text: string): unknown {
  if (isTooIntricate(text)) return text;
  try {
    return JSON.parse(/^(True|False)$/.test(text) ? text.toLowerCase() : text);
  } catch {
    return text;
  }
}
