import type { Outline } from '../../../../host/contract/index.ts';
import { framesAt, type Frame } from './yaml-context.ts';

/** As much of JSON Schema as the format's own uses. */
export interface Schema {
  $ref?: string;
  definitions?: Record<string, Schema>;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  type?: string | string[];
  const?: string;
  enum?: string[];
  description?: string;
}

export interface Suggestion {
  label: string;
  kind: 'key' | 'value';
  about?: string;
  /** What is put in, where that is more than the label. Each `${}` is a place for the cursor. */
  template?: string;
  isRequired?: boolean;
}

/** Each shape that a value, or an item of it, may have. */
function shapesOf(schema: Schema | boolean | undefined, root: Schema): Schema[] {
  if (typeof schema !== 'object') return [];
  const { $ref, allOf = [], anyOf = [], oneOf = [], items } = schema;
  const inner = [
    $ref && root.definitions?.[$ref.split('/').at(-1) ?? ''],
    items,
    ...allOf,
    ...anyOf,
    ...oneOf,
  ];
  return [schema, ...inner.flatMap((one) => (one ? shapesOf(one, root) : []))];
}

const ofType = (shapes: Schema[], type?: string) =>
  shapes.filter(({ properties }) => !type || (properties?.type?.const ?? type) === type);

function shapesAt(frames: Frame[], root: Schema): Schema[] {
  return frames.reduce(
    (shapes, { key = '', type }) =>
      ofType(shapes, key === 'type' ? undefined : type).flatMap(({ properties = {}, additionalProperties }) =>
        shapesOf(Object.hasOwn(properties, key) ? properties[key] : additionalProperties, root),
      ),
    [root],
  );
}

const isVariant = ({ properties }: Schema) => !!properties?.type?.const;

function keysFor(shapes: Schema[], { type, keys }: Frame, root: Schema): Suggestion[] {
  const needsType = !type && shapes.some(isVariant);
  return ofType(shapes, type).flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties)
      .filter(([key]) => !keys.includes(key) && (key === 'type' || !needsType))
      .map(([key, schema]) => {
        const takesVariant = !schema.items && shapesOf(schema, root).some(isVariant);
        return {
          label: key,
          kind: 'key',
          about: key === 'type' ? undefined : schema.description,
          template: `${key}: ${takesVariant ? '{ type: ${} }' : key === 'selector' ? '">> ${}"' : ''}`,
          isRequired: required.includes(key),
        };
      }),
  );
}

/** An action or condition, with the keys that it cannot do without. */
function withRequiredKeys({ properties, required = [] }: Schema, outline?: Outline): string {
  const values: Record<string, string> = {
    type: properties?.type?.const ?? '',
    scope: `\${${outline?.anchors[0] ?? ''}}`,
    selector: '">> ${}"',
  };
  const valueOf = (key: string) => {
    const { items, type } = properties?.[key] ?? {};
    return values[key] ?? (items ? '[${}]' : type?.includes('number') ? '"${}"' : '${}');
  };
  return required.map((key) => (key === 'type' ? valueOf(key) : `${key}: ${valueOf(key)}`)).join(', ');
}

function namesFor(key = '', outline?: Outline): string[] | undefined {
  if (['scope', 'anchor', 'parent', 'mount', 'unmount', 'wait_for'].includes(key)) return outline?.anchors;
  if (key === 'go_to') return outline?.phases.map(({ name }) => name);
  return key === 'handlers' ? outline?.handlers : key === 'for_each' ? ['lines'] : undefined;
}

function valuesFor(frames: Frame[], root: Schema, mayAddKeys: boolean, outline?: Outline): Suggestion[] {
  const { key, opening } = frames.at(-1) ?? {};
  const variants = key === 'type' ? shapesAt(frames.slice(0, -1), root).filter(isVariant) : [];
  if (variants.length)
    return variants.map((variant) => ({
      label: variant.properties?.type?.const ?? '',
      kind: 'value',
      about: variant.properties?.type?.description,
      template: mayAddKeys && opening === '{' ? withRequiredKeys(variant, outline) : undefined,
    }));
  const listed = shapesAt(frames, root).flatMap(
    (shape) =>
      shape.enum ??
      (shape.type?.includes('boolean') && !shape.type.includes('number') ? ['true', 'false'] : []),
  );
  return (namesFor(key, outline) ?? listed).map((label) => ({ label, kind: 'value' }));
}

/** What may stand between `before` and the rest of its line, by the format's schema and the file's own names. */
export function suggestionsAt(
  before: string,
  after: string,
  schema: Schema,
  outline?: Outline,
): Suggestion[] {
  const frames = framesAt(before);
  const [last, outer] = [frames.at(-1), frames.slice(0, -1)];
  const keys = last && !last.key ? keysFor(shapesAt(outer, schema), last, schema) : [];
  const isAlone = last?.keys.length === 1 && /^\s*(\}|$)/.test(after);
  const found = keys.length ? keys : valuesFor(last?.key ? frames : outer, schema, isAlone, outline);
  return [...new Map(found.map((one) => [one.label, one])).values()];
}

/** What may follow a `{` inside a text. */
export function tokensOf(outline?: Outline): Suggestion[] {
  const { params = [], lines = [], keys = [] } = outline ?? {};
  return [
    ...params.map(({ name, description }) => ({ label: `param.${name}`, about: description })),
    ...lines.map(({ name, description }) => ({ label: `line.${name}`, about: description })),
    ...keys.map((key) => ({ label: `output.${key}` })),
    { label: 'workflow.dir', about: 'The folder that this file is in.' },
  ].map((token) => ({ ...token, kind: 'value' }));
}
