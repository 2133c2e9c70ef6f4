import { centre, contains, type Rect, type WindowHandle } from '../../contract/index.ts';
import { readScreen } from '../../session/queries/read-screen.ts';
import { seeableWindows } from '../../session/queries/screen.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { ReadOptions } from '../../session/reading/picture-search.ts';
import type { TextMatch } from '../../session/shown/picture-match.ts';

/** OCR of one window; or with none, of all that the session may see, where no other window lies over it. */
export async function textOnScreen(
  call: Call,
  window: WindowHandle | undefined,
  options: ReadOptions = {},
): Promise<TextMatch[]> {
  if (window !== undefined) return (await readScreen(call, { window, ...options })).lines;
  const lines: TextMatch[] = [];
  const above: Rect[] = [];
  for (const { handle, frame } of await seeableWindows(call)) {
    const read = await readScreen(call, { window: handle, ...options });
    lines.push(...read.lines.filter(({ box }) => !above.some((cover) => contains(cover, centre(box)))));
    above.push(frame);
  }
  return lines;
}
