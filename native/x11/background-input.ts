import { readFile } from 'node:fs/promises';
import { DeskhandError, type InputEvent, type WindowInfo } from '../port/index.ts';

/** With Ctrl, these are handled by the field that has the focus. */
const EDITING_KEYS = /^([acvxyz]|left|right|up|down|home|end|backspace|delete|insert|shift|ctrl)$/;

function holdsShortcut(events: readonly InputEvent[]): boolean {
  const keys = events.flatMap((event) => (event.type === 'key' && event.down ? [event.key] : []));
  return keys.includes('alt') || (keys.includes('ctrl') && !keys.every((key) => EDITING_KEYS.test(key)));
}

/** Refuses what the window's toolkit is known to drop. Any other application may still drop it. */
export async function assertTakesPostedInput(
  window: WindowInfo,
  events: readonly InputEvent[],
): Promise<void> {
  const libraries = await readFile(`/proc/${window.process.pid}/maps`, 'utf8').catch(() => '');
  const isQt = /libQt\dGui/.test(libraries);
  if (isQt && !window.active && holdsShortcut(events)) {
    throw new DeskhandError('unsupported_action', 'Qt runs a shortcut only in the window that is in front.', {
      hint: 'Choose the command with menu, or press the keys in the foreground.',
    });
  }
  let dropped: string | undefined;
  if (isQt && events.some(({ type }) => type === 'wheel'))
    dropped = 'Qt drops a wheel turn that is posted to it.';
  else if (!isQt && /libgtk-[34]\.so/.test(libraries))
    dropped = 'GTK and Chromium drop input that is posted to them.';
  else if (window.process.app === 'xterm') dropped = 'xterm drops input that is posted to it.';
  if (dropped) {
    throw new DeskhandError('unsupported_action', dropped, {
      hint: 'Use an accessibility action, or input in the foreground.',
    });
  }
}
