import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { suggest } from '../language/mistake.ts';
import type { Note, Source } from './source.ts';
import { judgeUnknownKey } from './unknown-keys.ts';
import { valueAt } from './walk.ts';

type Issue = z.core.$ZodIssue;

const shapes: Record<string, string> = {
  array: 'a list',
  object: 'a map',
  record: 'a map',
  boolean: 'true or false',
};

const shapeOf = (value: unknown) =>
  Array.isArray(value)
    ? 'a list'
    : value === null
      ? 'nothing'
      : typeof value === 'object'
        ? 'a map'
        : quote(String(value), 40);

/** Of a union's alternatives, the complaints of the one whose shape the value has. */
function unwrap(issue: Issue, root: unknown): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const isText = typeof valueAt(root, issue.path) === 'string';
  const misfits = ({ code, path }: Issue) =>
    !path.length && (code === 'invalid_type' || (code === 'invalid_value' && !isText));
  const branch = issue.errors.find((issues) => !issues.some(misfits)) ?? issue.errors[0];
  return (
    branch?.flatMap((inner) => unwrap({ ...inner, path: [...issue.path, ...inner.path] }, root)) ?? [issue]
  );
}

function explain(issue: Issue, value: unknown, known: string[]): Note {
  const key = String(issue.path.at(-1) ?? '');
  if (value === undefined) return { message: `"${key}" is missing.` };
  if (known.length && typeof value === 'string') {
    return { message: `${quote(value, 40)} is not a known ${key}.`, suggestion: suggest(value, known) };
  }
  if (issue.code !== 'invalid_type') return { message: issue.message.replace(/\.?$/, '.') };
  const message = `Expected ${shapes[issue.expected] ?? (issue.expected === 'string' ? 'text' : 'a whole number')}, found ${shapeOf(value)}.`;
  if (key === 'params' && issue.expected === 'array')
    return { message, suggestion: 'Write each one as "- name: x".' };
  const unquoted = issue.expected === 'string' && typeof value === 'object' && value;
  return { message, suggestion: unquoted ? 'Put text that starts with { or [ in quotes.' : undefined };
}

/** The source's value in the shape of `schema`, or nothing if it has errors. */
export function decode<Schema extends z.ZodType>(
  source: Source,
  schema: Schema,
): z.output<Schema> | undefined {
  const root = source.value;
  if (root === undefined) return undefined;
  // What a complaint does not carry: the keys or types that would have been right.
  const known = new Map<string, string[]>();
  const keysOf = new Map<unknown, string[]>();
  const remember: z.core.$ZodErrorMap = (issue) => {
    if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject)
      keysOf.set(issue.input, Object.keys(issue.inst.shape));
    if (issue.code === 'invalid_union' && issue.inst instanceof z.ZodDiscriminatedUnion) {
      const types = [...(issue.inst._zod.propValues.type ?? [])].map(String);
      known.set(String(valueAt(issue.input, ['type'])), types);
    }
    return undefined;
  };
  const parsed = schema.safeParse(root, { error: remember });
  if (parsed.success) return parsed.data;
  for (const issue of parsed.error.issues.flatMap((each) => unwrap(each, root))) {
    const value = valueAt(root, issue.path);
    if (issue.code !== 'unrecognized_keys') {
      const types = issue.code === 'invalid_union' ? known.get(String(value)) : undefined;
      source.report(
        issue.path,
        explain(issue, value, issue.code === 'invalid_value' ? issue.values.map(String) : (types ?? [])),
      );
      continue;
    }
    for (const key of issue.keys) {
      source.report([...issue.path, key], judgeUnknownKey(key, keysOf.get(value) ?? [], value as object));
      Reflect.deleteProperty(value as object, key);
    }
  }
  return source.failed ? undefined : decode(source, schema);
}
