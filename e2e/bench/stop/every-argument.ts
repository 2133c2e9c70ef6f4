/** Texts that are slow for something: long words and paths, white space, selectors, wildcards, lists, JSON. */
const pieces = ['a', ' ', 'a/', '[name=a]', '*a', 'a+', 'é\n', '{a}', '[1,'];

export function awkwardTexts(bytes) {
  const fill = (piece) => piece.repeat(bytes / (Buffer.byteLength(JSON.stringify(piece)) - 2));
  return [...pieces.map((piece) => `${fill(piece)}b`), `[name~=${fill('a|')}b]`];
}

function plausible(name, schema, window) {
  if (/^(window|hwnd|window_handle|handle)$/.test(name) && schema.type !== 'object') return window;
  if (schema.enum) return schema.enum[0];
  if (schema.type === 'object') return required(schema, window);
  if (schema.type === 'array') return [plausible('', schema.items ?? {}, window)];
  return { integer: 1, number: 1, boolean: false }[schema.type] ?? 'Customer';
}

function required({ properties = {}, required: names = [] }, window) {
  const wanted = Object.keys(properties).filter(
    (name) => names.includes(name) || /^(window|hwnd|window_handle)$/.test(name),
  );
  return Object.fromEntries(wanted.map((name) => [name, plausible(name, properties[name], window)]));
}

/** For each text that a schema takes, under each of its operations: a label, and the arguments around a given text. */
export function* placesForText(schema, window) {
  if (schema.type === 'string' && !schema.enum) yield ['', (text) => text];
  if (schema.type === 'array')
    for (const [label, around] of placesForText(schema.items ?? {}, window))
      yield [`[]${label}`, (text) => [around(text)]];
  if (schema.type !== 'object') return;
  const { properties = {} } = schema;
  const chooser = ['action', 'operation'].find((name) => properties[name]?.enum);
  if (schema.additionalProperties !== false)
    yield [' key', (text) => ({ ...required(schema, window), [text]: 'a' })];
  for (const choice of properties[chooser]?.enum ?? [undefined]) {
    const others = { ...required(schema, window), ...(choice && { [chooser]: choice }) };
    for (const [name, inner] of Object.entries(properties)) {
      for (const [label, around] of placesForText(inner, window))
        yield [
          `${choice ? ` ${choice}` : ''} ${name}${label}`,
          (text) => ({ ...others, [name]: around(text) }),
        ];
    }
  }
}
