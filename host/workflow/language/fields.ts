import { z } from 'zod';

export const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
export const Name = Text.refine((name) => name.trim() !== '', 'It must not be empty.');
export const Flag = z.union([z.boolean(), z.stringbool()]);

const Numeric = z
  .union([z.number(), z.string().regex(/^[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$/, 'Expected a number.')])
  .transform(Number);
export const number = (min: number, max: number) => Numeric.pipe(z.number().min(min).max(max));
export const integer = (min: number, max: number) => Numeric.pipe(z.int().min(min).max(max));

export const Duration = Text.describe('A duration, such as 500ms, 1.5s or 1m30s.');
export const Scope = Name.describe('The name of a mounted anchor.');

/** The control that `selector` finds under `scope`. */
export const element = {
  scope: Scope,
  selector: Text.describe(
    'For example: >> [role=button][name=Save]. With no leading > or >>, it tests the scope itself.',
  ),
};

export const shownText = {
  scope: Scope,
  text: Name.describe('Whole words, in any letter case, as OCR reads them.'),
};
export const shownImage = {
  scope: Scope,
  template: Name.describe('An image file, or a data: URL.'),
  threshold: number(0.5, 1).optional(),
};

/** One action or condition: its `type`, what it does, and its fields. */
export function variant<const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  description: string,
  shape: Shape,
) {
  return z.strictObject({ type: z.literal(type).describe(description), ...shape });
}
