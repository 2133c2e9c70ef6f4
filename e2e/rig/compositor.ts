import { vi } from 'vitest';
import { startTethered } from '../../native/linux/tethered.ts';

const PRINT_COMPOSITED =
  'import gi; gi.require_version("Gdk", "3.0"); from gi.repository import Gdk; print(Gdk.Screen.get_default().is_composited())';

/** Puts Xfwm, with its compositor on, in Openbox's place. It ends with the desktop's X server. */
export async function useCompositor(desktop) {
  startTethered(
    'xfwm4',
    ['--replace', '--compositor=on', '--vblank=off', '--sm-client-disable'],
    desktop.env,
  );
  const isComposited = async () =>
    (await desktop.run('/usr/bin/python3', '-c', PRINT_COMPOSITED)).includes('True');
  await vi.waitUntil(isComposited, { timeout: 30_000 });
}
