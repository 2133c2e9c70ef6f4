import {
  hasCode,
  type Span,
  type TablePage,
  type TextPage,
  type WindowHandle,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import { locate, requireControl, type Target } from '../targets/targets.ts';

export interface ReadTextRequest {
  window: WindowHandle;
  target: Target;
  /** Which characters of a text, and which rows of a table. */
  characters: Span;
  rows: Span;
}

/** A control's exact text, or a table's cells. */
export function readText(call: Call, { window, ...request }: ReadTextRequest): Promise<TextPage | TablePage> {
  return runStep(call, { verb: 'read_text', window, arguments: request }, async (step) => {
    const reader = new WindowReader(step);
    const placed = requireControl(orThrow(await locate(step, request.target, await reader.tree())));
    const { control } = placed;
    step.record.control = control;
    step.record.target = controlLabel(control);
    if (control.grid) return reader.table(placed, request.rows);
    try {
      return await reader.text(placed, request.characters);
    } catch (error) {
      if (!hasCode(error, 'unsupported_action')) throw error;
      const { start, count } = request.characters;
      const characters = [...(control.value ?? control.name)];
      return { text: characters.slice(start, start + count).join(''), total: characters.length };
    }
  });
}
