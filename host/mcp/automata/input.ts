import { z } from 'zod';
import type { Outcome } from '../../session/actions/run-action.ts';
import { click } from '../../session/actions/click.ts';
import { drag } from '../../session/actions/drag.ts';
import { readClipboard, writeClipboard } from '../../session/actions/outside.ts';
import { press } from '../../session/actions/press.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { MAX_TEXT_LENGTH, type } from '../../session/actions/type.ts';
import { chooseWindow } from '../../session/queries/choose-window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { parseKeys } from '../../workflow/language/keys.ts';
import { acted, actionTool, changed, given, hwnd, json } from './define.ts';

interface Place {
  hwnd?: number;
  x?: number;
  y?: number;
}

async function aim(call: Call, args: Place) {
  const screen = { x: await given(call, args, 'x'), y: await given(call, args, 'y') };
  return { window: (await chooseWindow(call, { handle: args.hwnd }, screen)).handle, target: { screen } };
}

/** Keys go to the window in front, unless one is named. */
async function keyboard(call: Call, { hwnd: handle }: Place) {
  return {
    window: (await chooseWindow(call, { handle })).handle,
    onlyIfInFront: handle === undefined,
    route: 'foreground',
  } as const;
}

const notches = z.int().min(-500).max(500).default(0);

export const inputTool = actionTool({
  name: 'input',
  description:
    'The real pointer, at screen pixels, and keyboard. key is written as in workflows: "{ENTER}", "ctrl+s".',
  fields: {
    hwnd,
    x: z.int().optional(),
    y: z.int().optional(),
    to_x: z.int().optional(),
    to_y: z.int().optional(),
    button: z.enum(['left', 'right', 'middle']).default('left'),
    count: z.int().min(1).max(3).default(1),
    delta_x: notches.describe('Wheel notches; positive is right'),
    delta_y: notches.describe('Wheel notches; positive is up'),
    key: z.string().min(1).max(1000).optional(),
    text: z.string().max(MAX_TEXT_LENGTH).optional(),
  },
  actions: {
    mouse_click: async (call, args) =>
      acted(await click(call, { ...(await aim(call, args)), button: args.button, count: args.count })),
    mouse_move: async (call, args) => acted(await click(call, { ...(await aim(call, args)), count: 0 })),
    mouse_scroll: async (call, args) =>
      acted(await scroll(call, { ...(await aim(call, args)), dx: args.delta_x, dy: 0 - args.delta_y })),
    async mouse_drag(call, args) {
      const screen = { x: await given(call, args, 'to_x'), y: await given(call, args, 'to_y') };
      return acted(
        await drag(call, { ...(await aim(call, args)), through: [{ screen }], button: args.button }),
      );
    },
    type_text: async (call, args) =>
      acted(await type(call, { text: await given(call, args, 'text'), ...(await keyboard(call, args)) })),
    async key_press(call, args) {
      const strokes = parseKeys(await given(call, args, 'key'));
      const request = await keyboard(call, args);
      call.keepsLease = true;
      let last: Pick<Outcome, 'effect' | 'notes'> = { effect: 'unverified', notes: [] };
      for (const stroke of strokes) {
        last = await ('text' in stroke
          ? type(call, { ...request, ...stroke })
          : press(call, { ...request, chords: [stroke] }));
      }
      return acted(last);
    },
  },
});

export const clipboardTool = actionTool({
  name: 'clipboard',
  description: "Reads or writes the clipboard's text.",
  fields: { text: z.string().optional() },
  actions: {
    read: async (call) => json({ text: await readClipboard(call) }),
    write: async (call, args) => changed(await writeClipboard(call, await given(call, args, 'text'))),
  },
});
