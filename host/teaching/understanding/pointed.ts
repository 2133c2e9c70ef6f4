import { DeskhandError, type Point } from '../../contract/index.ts';
import type { Pointing } from '../../contract/teaching.ts';
import { hit } from '../hit.ts';
import type { Spot } from '../seeing/lookout.ts';
import type { Pictures } from './by-picture.ts';
import type { Act, Deed } from './deed.ts';
import { isField, valueOf } from './fields.ts';

/** The step for a control that must show, or is to be read out. With no tree, a text in the picture can be required. */
export async function pointedAt(
  spot: Spot,
  point: Point,
  purpose: Pointing,
  pictures: Pictures,
): Promise<Deed> {
  const time = performance.now();
  const sight = await spot.watch.sights.after(time);
  if (!sight) throw new DeskhandError('timeout', 'That window could not be read.', { hint: 'Point again.' });
  const base = { time, before: sight, after: sight, point };
  const [control] = hit(sight.tree, spot.holder.handle, point) ?? [];
  if (control?.password) throw new DeskhandError('hard_denied', 'A password field is never read.');
  if (control && control.window === undefined) {
    const text = isField(control) ? valueOf(control) : (control.value ?? control.name);
    const act: Act = purpose === 'read' ? { type: 'read_text' } : { type: 'expect', text };
    if (text || isField(control)) return { ...base, control, act };
  }
  const seen = purpose === 'expect' && (await pictures.textAt(sight, point));
  if (seen) return { ...base, act: { type: 'expect', text: seen.text }, fragile: true };
  throw new DeskhandError('not_found', 'No control with a text is there.', {
    hint: 'Point at the text itself.',
  });
}
