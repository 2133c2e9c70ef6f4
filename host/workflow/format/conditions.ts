import { z } from 'zod';
import { element, Flag, Name, Scope, shownImage, shownText, Text, variant } from '../language/fields.ts';

const titleTests = { exact: Text.optional(), contains: Text.optional(), starts_with: Text.optional() };

const TitleMatch = z
  .strictObject(titleTests)
  .meta({ id: 'TitleMatch', description: 'Each test must hold; case-sensitive.' });
const TextMatch = z
  .strictObject({
    ...titleTests,
    same_value: Text.optional().describe('Like exact, but a number or a date may be in another spelling.'),
    regex: Text.optional(),
    non_empty: Flag.optional(),
  })
  .meta({ id: 'TextMatch', description: 'Each test must hold; case-sensitive.' });
export type TextMatch = z.output<typeof TextMatch>;

const Simple = z.discriminatedUnion('type', [
  variant('ElementFound', 'The control exists.', element),
  variant('ElementEnabled', 'The control is enabled.', element),
  variant('ElementVisible', 'The control is not off screen.', element),
  variant('ElementHasChildren', 'The control has children.', element),
  variant('ElementHasText', 'Its value, or else its name, fits.', { ...element, pattern: TextMatch }),
  variant('ElementChecked', 'It is checked as state says; without state, it can be.', {
    ...element,
    state: Flag.optional(),
  }),
  variant('ElementSelected', 'It is selected as state says; without state, it can be.', {
    ...element,
    state: Flag.optional(),
  }),
  variant('TextVisible', 'Its window’s picture shows this text.', shownText),
  variant('ImageVisible', 'Its window’s picture shows this image.', shownImage),
  variant('WindowWithAttribute', 'A top-level window fits all that is given.', {
    title: TitleMatch.optional(),
    automation_id: Text.optional(),
    pid: Text.optional(),
    process: Name.optional(),
  }),
  variant('ProcessRunning', 'The process owns a top-level window.', { process: Name }),
  variant('WindowClosed', 'The anchor’s window is gone.', { anchor: Scope }),
  variant('WindowWithState', 'Its process is in front, or its window is on the screen.', {
    anchor: Scope,
    state: z.enum(['active', 'visible']),
  }),
  variant('DialogPresent', 'A direct child is a dialog.', { scope: Scope }),
  variant('DialogAbsent', 'No direct child is a dialog.', { scope: Scope }),
  variant('ForegroundIsDialog', 'The window in front is a dialog.', { title: TitleMatch.optional() }),
  variant('FileExists', 'The file or folder exists.', { path: Name }),
  variant('ExecSucceeded', 'The last Exec exited with 0.', {}),
  variant('EvalCondition', 'The expression is true.', { expr: Text }),
  variant('TabWithAttribute', 'The tab’s title and address fit.', {
    scope: Scope,
    title: TextMatch.optional(),
    url: TextMatch.optional(),
  }),
  variant('TabWithState', 'The JavaScript gives true.', { scope: Scope, expr: Text }),
  variant('Always', 'Always true.', {}),
]);

export type SimpleCondition = z.output<typeof Simple>;
export type Condition =
  | SimpleCondition
  | { type: 'AllOf'; conditions: Condition[] }
  | { type: 'AnyOf'; conditions: Condition[] }
  | { type: 'Not'; condition: Condition };
export type ConditionOf<Type extends Condition['type']> = Extract<Condition, { type: Type }>;

const Inner: z.ZodType<Condition> = z.lazy(() => Condition);

export const Condition = z
  .discriminatedUnion('type', [
    ...Simple.options,
    variant('AllOf', 'Every condition holds.', { conditions: z.array(Inner) }),
    variant('AnyOf', 'At least one condition holds.', { conditions: z.array(Inner) }),
    variant('Not', 'The condition does not hold.', { condition: Inner }),
  ])
  .meta({ id: 'Condition' });
