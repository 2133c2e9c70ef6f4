import { z } from 'zod';
import { flatten, type Control } from '../../contract/index.ts';
import { writeClipboard } from '../../session/actions/outside.ts';
import { press } from '../../session/actions/press.ts';
import { MAX_TEXT_LENGTH, type } from '../../session/actions/type.ts';
import { chordOf, isModifier, parseKey, type Chord } from '../../keys/chord.ts';
import type { Target } from '../../session/targets/targets.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import { target } from './arguments.ts';
import { acted, desktopTool, misuse } from './define.ts';
import { postedNote } from './pointer.ts';
import { guardedWindow, hasTarget } from './targets.ts';
import { wouldAllow } from '../../session/queries/permissions.ts';

const area = ({ bounds }: Control) => (bounds ? bounds.width * bounds.height : 0);

/** The largest field of the window, or of the dialog in front of it; with none, the window itself. */
const largestField: Target = {
  description: 'the largest text field',
  pick(tree) {
    const top =
      tree.nodes().findLast((node) => node.window !== undefined && tree.holderOf(node).modal) ?? tree.root;
    const [control = top] = flatten(top)
      .filter(
        ({ role, enabled, readOnly, offscreen }) =>
          (role === 'document' || (role === 'edit' && !readOnly)) && enabled && !offscreen,
      )
      .sort((a, b) => area(b) - area(a));
    return Promise.resolve({ control, holder: tree.holderOf(control) });
  },
};

export const typeTextTool = desktopTool({
  name: 'type_text',
  description:
    "Types text: into the target window's largest field, or with no target, wherever the focus is.",
  input: z.strictObject({
    text: z.string().max(MAX_TEXT_LENGTH),
    ...target,
    method: z.enum(['clipboard', 'sendinput', 'background']).optional().meta({
      default: 'clipboard',
      description: 'Left out, it is sendinput where the clipboard is not granted',
    }),
    restoreClipboard: z.boolean().default(true),
  }),
  async run(call, args) {
    const { text, restoreClipboard } = args;
    const targeted = hasTarget(args);
    if (!text) throw misuse('text is required.');
    if (args.method === 'background' && !targeted)
      throw misuse("method:'background' requires a window target.");
    const window = await guardedWindow(call, args);
    const method = args.method ?? (wouldAllow(call, window, 'clipboard') ? 'clipboard' : 'sendinput');
    const request = { window: window.handle, text };
    if (method === 'background') {
      const outcome = await type(call, { ...request, route: method });
      const posted = outcome.effect === 'confirmed' ? { verified: true } : postedNote;
      return { ...acted('type_text', outcome), length: text.length, method: 'postmessage-wmchar', ...posted };
    }
    const paste = method === 'clipboard';
    const outcome = await type(call, {
      ...request,
      target: targeted ? largestField : undefined,
      paste,
      route: 'foreground',
      onlyIfInFront: true,
    });
    if (paste && !restoreClipboard) await writeClipboard(call, text);
    const field = outcome.located?.control?.window === undefined ? outcome.located?.control : undefined;
    const after = field && outcome.after?.find(field.id)?.control;
    const verifyValue =
      after?.value === undefined ? undefined : `${after.value}${after.valueCut ? '...' : ''}`;
    return {
      ...(!paste && { note: 'It was typed as real keys.' }),
      ...acted('type_text', outcome),
      length: text.length,
      method: paste ? 'clipboard-paste' : 'sendinput-unicode',
      focusedControl: field ? controlTypeOf(field) : null,
      ...(paste && { restoreClipboard, verifyValue }),
    };
  },
});

const sendKeysMarks: Record<string, string> = {
  ctrl: '^',
  alt: '%',
  shift: '+',
  pageup: '{PGUP}',
  pagedown: '{PGDN}',
  space: ' ',
  escape: '{ESC}',
};

function sendKeysOf(keys: string[]): string {
  return keys
    .map((key) => sendKeysMarks[key] ?? ([...key].length === 1 ? key : `{${key.toUpperCase()}}`))
    .join('');
}

export const keypressTool = desktopTool({
  name: 'keypress',
  description: 'Presses one chord, given one key an item: ["Ctrl", "S"].',
  input: z.strictObject({
    keys: z.array(z.string()).min(1).max(8),
    ...target,
    dispatch: z.enum(['foreground', 'background']).default('foreground'),
  }),
  async run(call, args) {
    const { keys, dispatch } = args;
    const named = keys.map((key) => parseKey(key === ' ' ? 'space' : key.trim()));
    const ordered = [...named.filter(isModifier), ...named.filter((key) => !isModifier(key))];
    if (named.every(isModifier) && !named.includes('super')) throw misuse('A non-modifier key is required.');
    if (dispatch === 'background' && !hasTarget(args))
      throw misuse('background dispatch requires a window target.');
    const chords: Chord[] = [chordOf(ordered)];
    const { handle } = await guardedWindow(call, args);
    const outcome = await press(call, { window: handle, chords, route: dispatch, onlyIfInFront: true });
    const how =
      dispatch === 'background'
        ? { method: 'postmessage-wmchar', ...postedNote }
        : { method: 'sendkeys', sendKeys: sendKeysOf(ordered) };
    return { ...acted('keypress', outcome), keys, ...how };
  },
});
