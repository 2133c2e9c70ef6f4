import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { setValue } from '../../session/actions/set-value.ts';
import { MAX_TEXT_LENGTH } from '../../session/actions/type.ts';
import { defineTool } from '../tool.ts';
import { acting, changes, common, requiredTarget, route, target, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

const MAX_VALUES = 200;
const MAX_NAME_LENGTH = 1000;

/** Clients drop a schema that offers two types, so a number is also taken as it is. */
const place = z
  .preprocess(
    (given) => (typeof given === 'number' ? String(given) : given),
    z.string().min(1).max(MAX_NAME_LENGTH),
  )
  .optional();

function numberOrText(given?: string): number | string | undefined {
  if (given === undefined || !/^\d{1,9}$/.test(given)) return given?.replace(/^"(.*)"$/s, '$1');
  if (Number(given) > 0) return Number(given);
  throw new DeskhandError('invalid_request', 'Rows and columns count from 1.');
}

function valueOf({ value, values }: { value?: string; values?: string[] }): string | string[] {
  const given = value ?? values;
  if (given !== undefined && (value === undefined || values === undefined)) return given;
  throw new DeskhandError('invalid_request', 'Give either value or values.');
}

export const setValueTool = defineTool({
  name: 'set_value',
  description:
    "Makes a whole edit and reads it back: a field's or cell's text, a slider's number, a combo box's or list's option (a unique beginning will do), a check box or a row's (true, false), or a file dialog's path, which it accepts.",
  input: z.strictObject({
    window,
    ...target,
    value: z.string().max(MAX_TEXT_LENGTH).optional(),
    values: z
      .array(z.string().max(MAX_NAME_LENGTH))
      .max(MAX_VALUES)
      .optional()
      .describe('For a list that takes several'),
    row: place.describe(`In the target table: a number from 1, or one cell's text ("quoted" if all digits)`),
    column: place.describe('A number from 1, or a header'),
    route,
    changes,
    ...acting,
  }),
  check: (args) => [requiredTarget(args), valueOf(args), numberOrText(args.row), numberOrText(args.column)],
  async run(call, args) {
    const cell = { row: numberOrText(args.row), column: numberOrText(args.column) };
    const request = { ...common(args), target: requiredTarget(args), value: valueOf(args), ...cell };
    return actionReply(call, 'set_value', await setValue(call, request));
  },
});
