import { setTimeout as pause } from 'node:timers/promises';
import { keymapOf } from '../../native/gnome/keymap.ts';
import { modifiers } from '../../native/port/index.ts';

const buttons = { left: 1, middle: 2, right: 3 };
const US = { layout: 'us', options: [], capsLock: false, numLock: false };
const SIT = `{
  const seat = imports.gi.Clutter.get_default_backend().get_default_seat();
  globalThis.person = { mouse: seat.create_virtual_device(0), keyboard: seat.create_virtual_device(1) };
  person.mouse.notify_absolute_motion(0, 700, 700);
}`;
/** Mutter takes input in with its next frame. */
const FRAMES_MS = 35;

/** A mouse and a US keyboard that are not Deskhand's, as those of a remote desktop would be. */
export function seatGnomePerson(shell) {
  const use = async (device, action, ...values) => {
    await shell(`person.${device}.notify_${action}(GLib.get_monotonic_time(), ${values}); 0`);
  };
  /** A number is a keycode, as X11 counts. */
  async function key(name, down) {
    const code = typeof name === 'number' ? name - 8 : keymapOf(US).keysFor.get(name)[0];
    // In 43 a modifier overtakes a key that is still with IBus.
    if (modifiers.includes(name)) await pause(FRAMES_MS);
    // A release is lost if it comes while the focus passes from a list that the press has closed.
    if (name === 'escape' && !down) await pause(2 * FRAMES_MS);
    await use('keyboard', 'key', code, Number(down));
  }
  const button = (name, down) => use('mouse', 'button', buttons[name], Number(down));
  // No hand comes back to the very same place.
  let moves = 0;
  const move = ({ x, y }) => use('mouse', 'absolute_motion', x + 0.4 + (moves++ % 2) / 5, y);
  return {
    sit: () => shell(SIT),
    key,
    button,
    move,
    untilClickArrives: () => pause(FRAMES_MS),
    async press(chord) {
      const keys = chord.split('+');
      for (const name of keys) await key(name, true);
      for (const name of keys.toReversed()) await key(name, false);
    },
    async click(at, name = 'left') {
      await move(at);
      await button(name, true);
      await button(name, false);
    },
    leave() {},
  };
}
