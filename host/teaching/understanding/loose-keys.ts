// Keys that no field took: they chose a row or an option, or they went to something that has no tree.
import type { Chord } from '../../keys/chord.ts';
import { isWorked } from '../hit.ts';
import { isBlind, passwordFieldsIn, type Sight } from '../seeing/sight.ts';
import type { Pictures } from './by-picture.ts';
import { plainClick, type Act, type Deed } from './deed.ts';
import type { Edit, Ending } from './edit.ts';
import { newlyChosen, opensDialog } from './fields.ts';

function actOf(piece: string | Chord, isKept: boolean): Act {
  if (typeof piece !== 'string') return { type: 'press', chords: [piece] };
  return isKept ? { type: 'type', text: piece } : { type: 'type', withheld: ['text'] };
}

/** Their steps are ready only once the pictures have been read, for which the next gesture need not wait. */
export async function looseKeys(
  edit: Edit,
  ending: Ending,
  pictures: Pictures,
): Promise<{ deeds: Promise<Deed[]> }> {
  const { watch, before, typed, startedAt: time } = edit;
  const focus = edit.focusBy(ending.time);
  const settled = await watch.after(ending.time);
  const last = watch.sights.between(edit.lastAt, ending.time).at(-1);
  const after = last ?? (ending.commits ? watch.before(ending.time) : settled);
  const control = edit.grid;
  const views = control ? [] : [edit.moved, last, settled].filter((sight) => sight !== undefined);
  const chosen = views
    .flatMap((sight) => newlyChosen(before, sight))
    .find(({ role }) => role !== 'check box');
  const [secret] = passwordFieldsIn(before);
  // A button or a row takes no password, unless the keys were typed ahead of a dialog that asks for one.
  const lately = [before, ...watch.sights.beyond(time)];
  const mayAsk = (sight: Sight) =>
    passwordFieldsIn(sight).length > 0 ||
    opensDialog(before, sight) ||
    sight.family.some((one) => one.active && isBlind(sight, one));
  const isHarmless = !edit.isDoubtful && !control && !!focus && isWorked(focus) && !lately.some(mayAsk);

  async function deeds(): Promise<Deed[]> {
    if (chosen) {
      const seenIn = [before, ...views].find((sight) => sight.tree.find(chosen.id)) ?? before;
      return [{ act: plainClick(), time, before: seenIn, after: edit.moved ?? after, control: chosen }];
    }
    if (secret && typed.hasText && !focus)
      return [{ act: { type: 'secret' }, time, before, after, control: secret }];
    const texts = typed.pieces.filter((piece) => typeof piece === 'string');
    const isKept = !texts.length || isHarmless || (await pictures.show(texts, [last, settled]));
    // Even the keys between the parts of a password tell something of it.
    const pieces = isKept ? typed.pieces : typed.pieces.slice(0, typed.pieces.indexOf(texts[0] ?? '') + 1);
    return pieces.map((piece) => ({
      act: actOf(piece, isKept),
      time,
      before,
      after,
      control,
      fragile: true,
    }));
  }
  return { deeds: deeds() };
}
