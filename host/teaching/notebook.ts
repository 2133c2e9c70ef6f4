import pLimit from 'p-limit';
import { DeskhandError, Listeners, type WindowHandle } from '../contract/index.ts';
import type { LessonStep } from '../contract/teaching.ts';
import type { Recording } from '../recording/recording.ts';
import { describeControl, describeWindow, type StepDraft } from '../recording/step-lines.ts';
import { bestSelector } from '../selector/index.ts';
import { correctedBy, type Filled } from './corrections.ts';
import { lineageOf } from './hit.ts';
import { shotOf, wallTime, type Sight } from './seeing/sight.ts';
import { targetOf, wordsFor } from './step-words.ts';
import { addressIn } from './understanding/addresses.ts';
import type { Deed } from './understanding/deed.ts';
import { hasChanged } from './understanding/fields.ts';

/** A step that stands. `fills` is the control, where all that it does is to fill in a form. */
interface Entry extends LessonStep {
  window: WindowHandle;
  fills?: Filled;
  /** It only chooses a cell, or a place in a table. */
  isInTable: boolean;
  goes: boolean;
}

/** Writes a lesson's steps to its recording, and knows which of them stand. */
export class Notebook {
  readonly changes = new Listeners();
  readonly #recording: Recording;
  readonly #inTurn = pLimit(1);
  #entries: Entry[] = [];

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  get steps(): LessonStep[] {
    return this.#entries.map(({ n, text, doubt }) => ({ n, text, doubt }));
  }

  write(deeds: Promise<Deed[]>): Promise<void> {
    return this.#inTurn(async () => (await deeds).forEach((deed) => this.#add(deed)));
  }

  dropLast(): Promise<void> {
    return this.#inTurn(() => {
      const last = this.#entries.at(-1);
      if (!last) throw new DeskhandError('not_found', 'There is no step to drop.');
      this.#drop(last, 'taken back');
    });
  }

  #add(deed: Deed): void {
    const { act, before, after, control, time } = deed;
    const window = before.top.handle;
    const url = addressIn(before);
    if (url && act.type !== 'browser' && !this.#entries.some(({ goes }) => goes))
      this.#add({ act: { type: 'browser', action: 'navigate', url }, time, before, after: before });
    const isOption = act.type === 'click' && control?.role === 'radio button';
    const isFilling = isOption || act.type === 'set_value' || act.type === 'secret';
    const value = control && after?.tree.find(control.id)?.control.value;
    const fills = control && isFilling ? { id: control.id, role: control.role, value } : undefined;
    // A cell's step finds the cell by itself.
    for (let last; fills && control?.cell && (last = this.#entries.at(-1))?.isInTable;)
      this.#drop(last, 'part of the next');
    if (fills) this.#dropCorrected(window, fills, deed);
    const evidenceOf = (sight?: Sight) => {
      const [tree] =
        (sight && lineageOf(sight.tree.root, (node) => node.window === (deed.dialog?.handle ?? window))) ??
        [];
      return sight && tree && { tree, shot: Promise.resolve(shotOf(sight)) };
    };
    this.#recording.addStep(draftOf(deed), evidenceOf(before), evidenceOf(after));
    const doubt = act.type === 'missed' ? 'missed' : deed.fragile ? 'fragile' : undefined;
    const { steps: n } = this.#recording.status;
    const isInTable = act.type === 'click' && act.button === 'left' && !!(control?.cell ?? control?.grid);
    const goes = act.type === 'browser';
    this.#entries.push({ n, text: wordsFor(deed), doubt, window, fills, isInTable, goes });
    this.changes.emit();
  }

  /** A field that is filled in again, with nothing but other fields between, has only its last value. */
  #dropCorrected(window: WindowHandle, filled: Filled, { before, after }: Deed): void {
    const form = this.#entries
      .slice(this.#entries.findLastIndex(({ fills }) => !fills) + 1)
      .filter((entry) => entry.window === window);
    const corrected = correctedBy(
      filled,
      form.flatMap(({ fills }) => fills ?? []),
      (id) => before.tree.find(id)?.control,
      (id) => after?.tree.find(id)?.control,
    );
    for (const entry of form)
      if (entry.fills && corrected.includes(entry.fills)) this.#drop(entry, 'corrected');
  }

  #drop(entry: Entry, why: string): void {
    this.#entries = this.#entries.filter((other) => other !== entry);
    this.#recording.addStep({
      by: 'person',
      verb: 'drop',
      target: `step ${entry.n}, ${why}`,
      action: { type: 'drop', n: entry.n },
      startedAt: Date.now(),
      durationMs: 0,
      log: [],
    });
    this.changes.emit();
  }
}

function draftOf(deed: Deed): StepDraft {
  const { act, time, before, after, control, point, dialog } = deed;
  const node = control && before.tree.find(control.id)?.control;
  const step = {
    by: 'person' as const,
    verb: act.type,
    target: targetOf(deed),
    startedAt: wallTime(time),
    durationMs: Math.max(0, Math.round((after?.from ?? time) - time)),
    app: before.top.process.app,
    window: describeWindow(dialog ?? before.top),
    control: control && describeControl(control),
    selector: node && bestSelector(before.tree.root, node),
    point,
    log: [],
  };
  if (act.type === 'missed')
    return { ...step, error: { code: 'stale_observation', message: act.why, inputSent: 'yes' } };
  if (act.type === 'expect' || act.type === 'read_text') return { ...step, action: act };
  const isSeen = act.type === 'set_value' || (act.type !== 'secret' && hasChanged(before, after));
  return { ...step, action: act, route: 'foreground', effect: isSeen ? 'confirmed' : 'unverified' };
}
