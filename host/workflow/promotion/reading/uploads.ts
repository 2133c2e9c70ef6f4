// A page's file chooser, which a person works by hand. In a run the page gets its file without one.
import { flatten, isPageControl, type ControlNode } from '../../../contract/index.ts';
import { backsOut } from './detours.ts';
import { dialogsOnlyIn, showsIn, type Move } from './move.ts';
import { isRowPart } from './rows.ts';

/** Chromium's own chooser may have no tree. No other window that a page opens is without one. */
const choosesFile = (dialog: ControlNode) =>
  dialog.window !== undefined &&
  (!dialog.children.length || flatten(dialog).some((node) => node.choosesFile));

/** The click that opened it and all that was done in it, as one upload; or as nothing, if it was cancelled. */
export function upload(moves: Move[]): { count: number; as: Move[] } | undefined {
  const [first] = moves;
  if (first?.verb !== 'click' || !first.control || !isPageControl(first.control.id)) return undefined;
  const chooser = dialogsOnlyIn(first.after, first.before).find(choosesFile);
  const count = chooser ? moves.findIndex(({ after }) => !showsIn(after, chooser)) + 1 : 0;
  const last = moves[count - 1];
  if (!last) return undefined;
  if (backsOut(last) || last.asked.seen === 'Cancel') return { count, as: [] };
  const named = moves
    .slice(1, count)
    .flatMap(
      ({ asked, control }) =>
        asked.value ?? asked.text ?? (control && isRowPart(control) ? control.name : []),
    );
  const asked = { files: [named.at(-1) ?? 'file'] };
  return { count, as: [{ ...first, verb: 'browser upload', asked, after: last.after }] };
}
