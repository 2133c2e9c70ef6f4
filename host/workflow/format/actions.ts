import { z } from 'zod';
import { modifiers } from '../../contract/index.ts';
import {
  Duration,
  element,
  Flag,
  integer,
  Name,
  number,
  Scope,
  shownImage,
  shownText,
  Text,
  variant,
} from './fields.ts';

const window = { scope: Scope };
const percent = number(0, 100);
const place = { x_pct: percent, y_pct: percent };
const held = z.array(z.enum(modifiers)).optional();
const direct = Flag.optional().describe(
  'Changes nothing: it always goes to the control that the step names.',
);
const kind = z.enum(['left', 'double', 'triple', 'right', 'middle']);
const sighted = {
  kind: kind.default('left'),
  nth: integer(0, 1000).optional().describe('Which match, from 0.'),
};
const notches = integer(-1000, 1000).default(0);

export const Action = z
  .discriminatedUnion('type', [
    variant('Click', 'Clicks its centre with the real pointer.', element),
    variant('DoubleClick', 'Double-clicks its centre with the real pointer.', element),
    variant('ClickAt', 'Clicks at a percentage of its box.', {
      ...element,
      ...place,
      kind,
      modifiers: held,
    }),
    variant('ClickText', 'Clicks where its window’s picture shows this text.', { ...shownText, ...sighted }),
    variant('ClickImage', 'Clicks where its window’s picture shows this image.', {
      ...shownImage,
      ...sighted,
    }),
    variant('Hover', 'Moves the pointer over it.', element),
    variant('Drag', 'Drags through places given as percentages of its box.', {
      ...element,
      path: z.array(z.strictObject(place)).min(2),
      button: z.enum(['left', 'middle', 'right']).optional(),
      modifiers: held,
    }),
    variant('Scroll', 'Scrolls it by notches; positive is right and down.', {
      ...element,
      dx: notches,
      dy: notches,
    }),
    variant('Focus', 'Gives it the keyboard focus.', element),
    variant('ScrollIntoView', 'Scrolls until it shows.', element),
    variant('Invoke', 'Presses or selects it through the accessibility layer; never clicks.', element),
    variant('Select', 'Selects it through the accessibility layer, without opening it.', element),
    variant('TypeText', 'Gives it the focus and types text. For a window, into whatever has the focus.', {
      ...element,
      text: Text,
      direct,
    }),
    variant('PressKey', 'Gives it the focus and presses keys: {enter}, {ctrl}a, ctrl+shift+s.', {
      ...element,
      key: Text,
      direct,
    }),
    variant('SetValue', 'Sets its text, number or option, and fails if it does not then hold that.', {
      ...element,
      value: Text,
    }),
    variant('SetToggle', 'Checks or unchecks it.', { ...element, state: Flag }),
    variant('ExpandCollapse', 'Expands or collapses it.', {
      ...element,
      state: z.enum(['expand', 'collapse']),
    }),
    variant('Menu', 'Runs a menu bar command by its labels.', { ...window, path: z.array(Name).min(1) }),
    variant('ActivateWindow', 'Brings the window to the front.', window),
    variant('MinimizeWindow', 'Minimises the window.', window),
    variant('MaximizeWindow', 'Maximises the window.', window),
    variant('RestoreWindow', 'Restores the window.', window),
    variant('CloseWindow', 'Asks the window to close.', window),
    variant('DismissDialog', 'Closes its first dialog, or else presses that one’s first button.', window),
    variant('ClickForegroundButton', 'Clicks the button of this name in the window in front.', {
      name: Text,
    }),
    variant('ClickForeground', 'Clicks the control of this name in the window in front.', { name: Text }),
    variant('NoOp', 'Does nothing; the step only waits for its expect.', {}),
    variant('Sleep', 'Waits.', { duration: Duration }),
    variant('Extract', 'Reads its text into an output or a local.', {
      ...element,
      key: Name,
      attribute: z.enum(['text', 'name', 'inner_text']).default('text'),
      multiple: Flag.default(false),
    }),
    variant('Eval', 'Sets a local to an expression’s value, and appends it to output.', {
      key: Name,
      expr: Text,
      output: Name.optional(),
    }),
    variant('WriteOutput', 'Writes an output to a file, one quoted value a line.', { key: Name, path: Name }),
    variant('Exec', 'Runs a program, with no shell.', {
      command: Name,
      args: z.array(Text).default([]),
      key: Name.optional(),
      encoding: Name.optional().describe('Of what it prints, if not UTF-8.'),
    }),
    variant('MoveFile', 'Moves a file; fails if the destination exists.', {
      source: Name,
      destination: Name,
    }),
    variant('BrowserNavigate', 'Loads an address in a tab.', { scope: Scope, url: Name }),
    variant('BrowserEval', 'Runs JavaScript in a tab.', { scope: Scope, expr: Text, key: Name.optional() }),
  ])
  .meta({ id: 'Action' });

export type Action = z.output<typeof Action>;
export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;
