import {
  DeskhandError,
  type Control,
  type InputEvent,
  type Point,
  type Rect,
} from '../../../contract/index.ts';
import { tap } from '../../../keys/chord.ts';
import type { Sender } from '../../input/foreground.ts';
import { chooseRoute } from '../../input/routes.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { pointOf } from '../aim.ts';
import { byRoute, type Job } from '../by-route.ts';
import { readBackValue, type Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { textOf } from '../text/entered-text.ts';
import { exactDecimal, isSameValue, readingsOf } from '../text/same-value.ts';
import { focusTarget } from '../text/typing.ts';
import { setField, unfit } from './field.ts';

const THUMB_LENGTH = 16;
const KEY_SHOWS_MS = 300;
const KEYS_AT_ONCE = 16;
const MAX_KEYS = 2000;

export async function setNumber(job: Job<Placed>, value: string): Promise<Acted> {
  const { step, actor, target, request } = job;
  const { control } = target;
  const [exact, number] = [exactDecimal(value), Number(value)];
  if (exact === undefined) throw unfit(control, 'a number', value);
  const { min = -Infinity, max = Infinity } = control.range ?? {};
  if (number < min || number > max) throw unfit(control, `a number from ${min} to ${max}`, value);
  if (exactDecimal(String(number)) !== exact) throw unfit(control, 'a number of at most 15 digits', value);
  const verify = () => verifyNumber(job, value);
  if (control.role === 'spinner' && chooseRoute(step, control, 'set_value', request) === 'raw') {
    const hasComma = /,\d{1,2}\D*$|,\d{4,}/.test((await textOf(step, target))?.text ?? '');
    const digits = number.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 20 });
    return setField(job, hasComma ? digits.replace('.', ',') : digits, verify);
  }
  return byRoute(job, 'set_value', {
    semantic: () => actor.tryPerform(target, { type: 'setRange', value: number }),
    raw: (sender) => slide(job, sender, number),
    verify,
  });
}

function verifyNumber({ step, target }: Job<Placed>, value: string): Promise<Verdict> {
  const { control, holder } = target;
  return readBackValue(step, async () => {
    const { value: held = '' } = await new WindowReader(step).read(holder, control.id);
    if (!isSameValue(value, held, 'number')) return held;
    // A spin box may keep more places than it shows, until it is left and takes what it shows.
    const shown =
      control.role === 'spinner' && control.can.includes('text') && (await textOf(step, target))?.text;
    return shown && readingsOf(shown).length && !isSameValue(value, shown, 'number') ? shown : undefined;
  });
}

/**
 * Applications listen for a slider's release, or for its keys. No pixel may stand for the number, so that is set while
 * the thumb is held, and a key then goes there and back.
 */
async function slide(job: Job<Placed>, sender: Sender, wanted: number): Promise<void> {
  const { step, actor, target } = job;
  const { control, holder } = target;
  const set = () => actor.tryPerform(target, { type: 'setRange', value: wanted }, 'input');
  // A page may keep the slider out of sight, behind a picture of its own.
  const ifUnseen = (error: unknown) =>
    DeskhandError.from(error).facts.offscreen ? undefined : Promise.reject(error);
  const point =
    control.can.includes('range') &&
    (await pointOf(step, actor, target, (box) => thumbIn(box, control)).catch(ifUnseen));
  if (point) {
    const aim = { point, holder };
    const button = (down: boolean): InputEvent[] => [{ type: 'button', button: 'left', down }];
    await sender.reach(aim);
    await sender.send([{ type: 'move', to: aim.point }, ...button(true)], aim);
    await set();
    await sender.send(button(false), aim);
  }
  // A slider that takes no focus takes no keys either.
  const hasFocus = await focusTarget(step, actor, sender, target).then(
    () => true,
    (error: unknown) =>
      control.can.includes('range') && error instanceof DeskhandError && error.code === 'focus_lost'
        ? false
        : Promise.reject(error),
  );
  if (hasFocus) await stepTo(job, sender, wanted);
  if (control.can.includes('range') && (await valueOf(job)) !== wanted) await set();
}

function thumbIn({ x, y, width, height }: Rect, { value, range }: Control): Point {
  const share = range && range.max > range.min ? (Number(value) - range.min) / (range.max - range.min) : 0.5;
  const along = (length: number, part: number) => THUMB_LENGTH / 2 + (length - THUMB_LENGTH) * part;
  return width >= height
    ? { x: Math.round(x + along(width, share)), y: Math.round(y + height / 2) }
    : { x: Math.round(x + width / 2), y: Math.round(y + along(height, 1 - share)) };
}

async function valueOf({ step, target }: Job<Placed>): Promise<number> {
  return Number((await new WindowReader(step).read(target.holder, target.control.id)).value);
}

/** By arrow keys, whose direction and size the first one shows. It always presses one. */
async function stepTo(job: Job<Placed>, sender: Sender, wanted: number): Promise<void> {
  const { bounds, range } = job.target.control;
  const [more, less] = bounds && bounds.height > bounds.width ? ['up', 'down'] : ['right', 'left'];
  let now = await valueOf(job);
  /** Gives how far the value moved. */
  async function press(key: string, times: number): Promise<number> {
    const before = now;
    await sender.send(Array.from({ length: times }, () => tap({ modifiers: [], key })).flat());
    const unmoved = new DeskhandError('completion_unknown', 'The slider has not moved yet.');
    await job.step.until(KEY_SHOWS_MS, async () =>
      (now = await valueOf(job)) === before ? unmoved : undefined,
    );
    return now - before;
  }
  const startsUp = wanted === now ? now !== range?.max : wanted > now;
  const stride = (await press(startsUp ? more : less, 1)) * (startsUp ? 1 : -1);
  for (let keys = 0, isOverstep = false; stride && keys < MAX_KEYS && !isOverstep;) {
    const steps = Math.round((wanted - now) / stride);
    const times = Math.min(Math.abs(steps), KEYS_AT_ONCE);
    const away = Math.abs(wanted - now);
    if (times) await press(steps > 0 ? more : less, times);
    isOverstep = Math.abs(wanted - now) >= away;
    keys += times;
  }
}
