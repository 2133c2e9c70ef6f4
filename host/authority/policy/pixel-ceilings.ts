import { DEFAULT_PIXELS_MINUTES, pixelRights, type PixelsOnly } from '../../contract/index.ts';

export function minutesOf(ceiling: PixelsOnly): number {
  return ceiling.ttl_minutes ?? DEFAULT_PIXELS_MINUTES;
}

/** What both allow. No ceiling allows every action, but none of what only a ceiling can give. */
export function lowerCeiling(a: PixelsOnly | undefined, b: PixelsOnly | undefined): PixelsOnly | undefined {
  if (!a || !b) {
    const only = a ?? b;
    return only && { ...only, recording: undefined, capture_preparation: undefined };
  }
  const [one, other] = [a.capture_preparation, b.capture_preparation];
  return {
    allowed_actions: a.allowed_actions?.filter((action) => b.allowed_actions?.includes(action)),
    window_operations: a.window_operations?.filter((operation) => b.window_operations?.includes(operation)),
    ttl_minutes: Math.min(minutesOf(a), minutesOf(b)),
    recording: a.recording?.output_root === b.recording?.output_root ? a.recording : undefined,
    capture_preparation: one &&
      other && {
        journal_root: one.journal_root === other.journal_root ? one.journal_root : undefined,
        allow_snapshot: one.allow_snapshot && other.allow_snapshot,
      },
    allow_native_capture_popup_keyboard:
      a.allow_native_capture_popup_keyboard && b.allow_native_capture_popup_keyboard,
  };
}

export function raisesCeiling(next: PixelsOnly | undefined, current: PixelsOnly | undefined): boolean {
  if (!next) return !!current;
  const shared = lowerCeiling(next, current) ?? next;
  return pixelRights(next).length > pixelRights(shared).length || minutesOf(next) > minutesOf(shared);
}
