import { DeskhandError } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { kernel32, shcore, user32, wtsapi32 } from '../api/ffi.ts';
import { cell, fieldsOf, textBuffer, textIn } from '../api/memory.ts';

/** A manifest may have fixed the process's awareness already, as Electron's does; the thread's can still be set. */
export function usePhysicalPixels(): void {
  user32.SetProcessDpiAwarenessContext(C.DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
  user32.SetThreadDpiAwarenessContext(C.DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
}

/** Asked of the process, as the threads that call into applications have its awareness and not this thread's. */
export function hasPhysicalPixels(): boolean {
  const awareness = cell('int');
  shcore.GetProcessDpiAwareness(null, awareness);
  return awareness.value === C.PROCESS_PER_MONITOR_DPI_AWARE;
}

function desktopName(desktop: number): string {
  const name = textBuffer(256);
  user32.GetUserObjectInformationW(desktop, C.UOI_NAME, name, name.length, null);
  return textIn(name);
}

function inputDesktopIsOurs(): boolean {
  const input = user32.OpenInputDesktop(0, 0, C.DESKTOP_READOBJECTS);
  if (!input) return false;
  const name = desktopName(input);
  user32.CloseDesktop(input);
  return name === desktopName(user32.GetThreadDesktop(kernel32.GetCurrentThreadId()));
}

/** The lock screen's picture is drawn on the ordinary desktop, so only the session's state tells of it. */
function sessionObstacle(): string | undefined {
  const [info, size] = [cell(), cell('uint')];
  if (!wtsapi32.WTSQuerySessionInformationW(null, C.WTS_CURRENT_SESSION, C.WTSSessionInfoEx, info, size))
    return;
  const fields = fieldsOf('WTSINFOEXW', info.value);
  wtsapi32.WTSFreeMemory(info.value);
  if (fields['Data.WTSInfoExLevel1.SessionState'] === C.WTSDisconnected)
    return 'This Windows session is disconnected.';
  return fields['Data.WTSInfoExLevel1.SessionFlags'] === C.WTS_SESSIONSTATE_LOCK
    ? 'Windows is locked.'
    : undefined;
}

/** Why the desktop cannot be used just now. */
export function desktopObstacle(): string | undefined {
  const obstacle = sessionObstacle();
  if (obstacle || inputDesktopIsOurs()) return obstacle;
  return 'Windows is showing another desktop: the sign-in screen, a security prompt or a screen saver.';
}

export function requireDesktop(): void {
  const obstacle = desktopObstacle();
  if (obstacle) {
    throw new DeskhandError('desktop_unavailable', obstacle, {
      hint: 'Ask the person to return to the desktop.',
    });
  }
}
