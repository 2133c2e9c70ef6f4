import { DeskhandError, type Control } from '../../../contract/index.ts';
import { controlLabel, quote } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Placed } from '../../shown/window-tree.ts';
import type { Job } from '../by-route.ts';
import type { Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { enterText, type EntryRequest, type Manner } from '../text/enter-text.ts';
import { textOf, verifyEntry } from '../text/entered-text.ts';
import { isDateOrTime, respellMoment } from '../text/same-value.ts';
import { typeKeys } from '../text/typing.ts';

export type FieldRequest = Pick<EntryRequest, 'staysInField'>;

export function unfit(control: Control, wanted: string, value: string): DeskhandError {
  return new DeskhandError(
    'invalid_request',
    `${controlLabel(control)} takes ${wanted}, not ${quote(value, 40)}.`,
  );
}

/** Replaces a field's text by a whole edit. */
export async function setField(
  job: Job<Placed>,
  value: string,
  verify?: () => Promise<Verdict>,
): Promise<Acted> {
  const { control } = job.target;
  const isMoment = control.role === 'spinner' && !control.range && isDateOrTime(control.value ?? '');
  return isMoment ? setMoment(job, value) : editWhole(job, value, { verify });
}

function editWhole(job: Job<Placed>, text: string, manner: Pick<Manner, 'verify' | 'keys'>): Promise<Acted> {
  const request = { ...job.request, text: [{ kind: 'value' as const, text }], replace: true };
  return enterText({ ...job, request }, { ...manner, isAimed: true, isWholeEdit: true });
}

/** A box of a date or a time takes digits part by part, in its own order, whatever they were meant to be. */
function setMoment(job: Job<Placed>, value: string): Promise<Acted> {
  const { step, target } = job;
  const { value: shown = '' } = target.control;
  const text = respellMoment(value, shown);
  if (text === undefined)
    throw unfit(
      target.control,
      step.may('see') ? `a value written like ${quote(shown)}` : 'its own spelling',
      value,
    );
  return editWhole(job, text, {
    keys: (sender) => typeParts(job, sender, partsOf(shown)[0] ?? '', partsOf(text)),
    verify: () => verifyEntry(step, { placed: target, before: { text: '' }, text }),
  });
}

function partsOf(text: string): string[] {
  return text.match(/\p{L}+|\d+/gu) ?? [];
}

/** Each part is typed over while it is selected. The box selects the next by itself if the part is full, or else at Tab. */
async function typeParts(
  { step, actor, target }: Job<Placed>,
  sender: Sender,
  first: string,
  parts: string[],
) {
  const press = (key: string, ...modifiers: 'shift'[]) => tap({ modifiers, key });
  await sender.send([...press('home'), ...[...first].flatMap(() => press('right', 'shift'))]);
  for (const [index, part] of parts.entries()) {
    const [start, end] = (await textOf(step, target))?.selection ?? [];
    if (index && start === end) await sender.send(press('tab'));
    await typeKeys(step, actor, sender, target.holder, part);
  }
}
