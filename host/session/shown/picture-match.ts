import type { Control, Rect, WindowInfo } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { folded, type Phrase } from '../../vision/phrases.ts';
import type { TemplateSearch } from '../../vision/template.ts';

/** Something found in a window's picture. Its box is on the screen. */
export interface PictureMatch {
  box: Rect;
  holder: WindowInfo;
  /** The smallest control beneath it, where the window has any. */
  control?: Control;
  /** What OCR read there. */
  text?: string;
  /** The search that found it there, and how well it fits. */
  match?: { search: TemplateSearch; score: number; scale: number };
}

export type TextMatch = PictureMatch & Phrase;

export function pictureMatchLabel({
  text,
  match,
}: {
  text?: string;
  match?: { search: TemplateSearch };
}): string {
  return match
    ? `template ${quote(match.search.template.name.replace(/^.*[\\/]/, ''), 80)}`
    : `text ${quote(text ?? '', 500)}`;
}

/** The control that a match is a picture of, and not merely a part of, as a word is of a canvas. */
export function controlShown({ control, text, box }: PictureMatch): Control | undefined {
  if (!control?.bounds) return undefined;
  if (text !== undefined && control.name && folded(control.name) === folded(text)) return control;
  const snug = control.bounds.height <= box.height + 32 && control.bounds.width <= box.width + 96;
  return snug && control.can.length && !control.can.includes('text') ? control : undefined;
}
