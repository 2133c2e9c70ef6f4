import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { fill, tokensIn } from '../language/template.ts';
import type { StepContext } from '../targets/step-context.ts';
import {
  describeQuery,
  everyMatchIn,
  look,
  lookForOne,
  matchesIn,
  queryOf,
  textOf,
  type Match,
} from '../targets/find.ts';
import { Watch } from '../targets/watch.ts';
import { wantedName } from '../../selector/index.ts';
import type { WindowReader } from '../../session/reading/window-reader.ts';
import { parseDuration } from '../language/duration.ts';
import { evaluate } from '../language/expression.ts';
import { parseExpression, variablesIn } from '../language/expression-parser.ts';
import { mistake } from '../language/mistake.ts';
import { Duration, element, Flag, Name, Text } from '../language/fields.ts';
import { defineAction, type Attempt } from './define.ts';

/** What an expression makes of a secret is one too, unless it is so short that hiding it would blank other values. */
const MIN_DERIVED_SECRET_LENGTH = 4;

const extractFields = {
  ...element,
  key: Name,
  attribute: z.enum(['text', 'name', 'inner_text']).default('text'),
  multiple: Flag.default(false),
};
type Extraction = z.output<z.ZodObject<typeof extractFields>>;

async function textsOf(action: Extraction, matches: Match[], reader: WindowReader): Promise<string[]> {
  const texts: string[] = [];
  for (const match of matches) {
    const { name, children } = match.control;
    if (action.attribute === 'text') texts.push(await textOf(match, reader));
    else if (action.attribute === 'name') texts.push(name);
    else texts.push(children.flatMap((child) => child.name || []).join('\n'));
  }
  return texts;
}

/** Also those that are scrolled out of view, but not those of closed menus and other tabs while any show. */
const matchesToExtract: typeof matchesIn = async (context, query, looking) => {
  const found = await matchesIn(context, query, looking);
  const { matches, whole } = await everyMatchIn(context, query, looking);
  if (!whole && wantedName(query.selector) === undefined) {
    throw mistake(
      `Not all that ${describeQuery(query)} may fit can be read: the window or table is too large.`,
      'Narrow it, or filter the table first.',
    );
  }
  const showing = new Set(found.filter(({ control }) => !control.offscreen).map(({ control }) => control.id));
  const wanted = matches.filter(
    ({ control }) => !showing.size || showing.has(control.id) || control.bounds || control.cell,
  );
  return wanted.length > found.length ? wanted : found;
};

async function extract(context: StepContext, action: Extraction, attempt: Attempt): Promise<void> {
  const key = fill(action.key, attempt.lookup);
  const query = queryOf(context, action);
  const values = await Watch.run(context.call, 'extract', describeQuery(query), async (watch) => {
    const { matches, view } = await watch.until(
      attempt.readyMs,
      () =>
        action.multiple ? look(context, query, watch, matchesToExtract) : lookForOne(context, query, watch),
      (found) => found.matches.length,
    );
    return view ? textsOf(action, matches, view.reader) : [];
  });
  if (!values.length)
    context.around.log('WARN', `extract[${key}]: nothing fits ${describeQuery(query)}, so it has no value`);
  for (const value of values) context.around.log('INFO', `extract[${key}]: ${quote(value)}`);
  context.variables.storeExtracted(key, values, attempt.origin);
}

export const dataActions = [
  defineAction({
    type: 'NoOp',
    description: 'Does nothing; the step only waits for its expect.',
    fields: {},
    needs: [],
    effect: 'looks',
    perform: () => Promise.resolve(),
  }),
  defineAction({
    type: 'Sleep',
    description: 'Waits.',
    fields: { duration: Duration },
    needs: [],
    effect: 'looks',
    perform: ({ call }, { duration }, { lookup }) =>
      call.progress.pause(parseDuration(fill(duration, lookup))),
  }),
  defineAction({
    type: 'Extract',
    description: 'Reads its text into an output or a local.',
    fields: extractFields,
    needs: [],
    effect: 'looks',
    perform: extract,
  }),
  defineAction({
    type: 'Eval',
    description: 'Sets a local to an expression’s value, and appends it to output.',
    fields: { key: Name, expr: Text, output: Name.optional() },
    needs: [],
    effect: 'computes',
    entersValue: true,
    async perform({ variables, call, around }, action, { lookup, origin }) {
      const { expr } = action;
      const key = fill(action.key, lookup);
      const output = action.output && fill(action.output, lookup);
      // A dry run has run no program, so what one would have printed is unset.
      const { dryRun } = call.session.context.restrictions;
      const environment = dryRun
        ? variables.forTesting(lookup)
        : variables.forComputing(lookup, [key, output]);
      const result = await evaluate(expr, environment);
      const value = String(result);
      const inputs = [
        ...variablesIn(parseExpression(expr)).map(environment.variable),
        ...tokensIn(expr).map(lookup),
      ];
      const isTelling = typeof result === 'string' && value.length >= MIN_DERIVED_SECRET_LENGTH;
      if (isTelling && !around.holdsSecret(value) && inputs.some((input = '') => around.holdsSecret(input)))
        around.addSecret(value);
      variables.setLocal(key, value);
      if (output) variables.append(output, value, origin);
    },
  }),
] as const;
