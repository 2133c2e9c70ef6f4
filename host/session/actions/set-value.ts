import {
  DeskhandError,
  flatten,
  pickByLabel,
  plainLabel,
  type Control,
  type Route,
} from '../../contract/index.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';
import { tap } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { obstacleTo, requireControl, type Target } from '../targets/targets.ts';
import type { Placed } from '../shown/window-tree.ts';
import { isSheetCell, pointOf } from './aim.ts';
import { clickAt } from './click.ts';
import { textOf } from './text/entered-text.ts';
import { readBackValue } from './read-back.ts';
import { exactDecimal, isSameValue, readingsOf } from './text/same-value.ts';
import { requireOneLine, type TextPart } from './text/text-runs.ts';
import { enterText } from './type.ts';
import { abilitiesFor, actionForToggle, fallsBackToPointer } from '../input/routes.ts';

export interface SetValueRequest extends ActionRequest {
  target: Target;
  value: string;
  /** Only a control's text is set, and never by keys. */
  semanticOnly?: boolean;
}

const LIST_OPENS_MS = 3000;
/** A spreadsheet rounds a number that has more. */
const CELL_DIGITS = 15;

const truths = new Map([
  ...['true', 'checked', 'on', 'yes', '1'].map((name) => [name, true] as const),
  ...['false', 'unchecked', 'off', 'no', '0'].map((name) => [name, false] as const),
]);

export function setValue(call: Call, request: SetValueRequest): Promise<Outcome> {
  const { value } = request;
  return runAction(call, request, {
    verb: 'set_value',
    anyOf: request.semanticOnly ? ['act'] : abilitiesFor(request.route),
    perform(step, located) {
      const placed = requireControl(located);
      const { control } = placed;
      const actor = new Actor(step, { action: `Set ${step.record.target}`, located, text: value });
      if (request.semanticOnly && !control.can.includes('text'))
        throw new DeskhandError('unsupported_action', `${controlLabel(control)} has no text to set.`);
      if (control.checked !== undefined) return setChecked(step, actor, placed, value);
      if (!control.multiline) requireOneLine(control, value);
      const editable = control.can.includes('text') || control.role === 'edit';
      if (control.can.includes('range')) return setNumber(step, actor, placed, value);
      if (isSheetCell(control)) return setCell(step, placed, request);
      if (editable) return enterText(step, placed, { ...request, text: [asValue(value)], replace: true });
      if (control.role === 'combo box' || control.role === 'list') return choose(step, actor, placed, value);
      throw new DeskhandError('unsupported_action', `${controlLabel(control)} has no value to set.`, {
        hint: 'Click it instead.',
      });
    },
  });
}

function asValue(text: string): TextPart {
  return { kind: 'value', text };
}

function unfit(control: Control, wanted: string, value: string): DeskhandError {
  return new DeskhandError(
    'invalid_request',
    `${controlLabel(control)} takes ${wanted}, not ${quote(value, 40)}.`,
  );
}

async function setChecked(step: Step, actor: Actor, placed: Placed, value: string): Promise<Acted> {
  const { control, holder } = placed;
  const wanted = truths.get(value.trim().toLowerCase());
  if (wanted === undefined) throw unfit(control, 'true or false', value);
  if (control.checked === wanted) {
    await actor.commit('act');
    return {
      route: await new WindowReader(step).route(holder),
      evidence: 'read back',
      note: 'It was so already.',
    };
  }
  if (control.role === 'radio button' && !wanted)
    throw unfit(control, 'only true; choose another to clear it', value);
  const action = actionForToggle(step, control);
  const route = await (action
    ? actor.perform(placed, action)
    : actor.input(holder, 'foreground', async (sender) =>
        clickAt(sender, placed, await pointOf(step, actor, placed)),
      ));
  const verdict = await readBackValue(step, async () => {
    const { checked } = await new WindowReader(step).read(holder, control.id);
    return checked === wanted ? undefined : String(checked);
  });
  return { route, ...verdict };
}

async function setCell(step: Step, placed: Placed, request: SetValueRequest): Promise<Acted> {
  const { value } = request;
  const text: TextPart[] = value ? [asValue(value), { kind: 'literal', text: '\n' }] : [];
  const { route } = await enterText(step, placed, { ...request, text, replace: true });
  let shown = '';
  const verdict = await readBackValue(step, async () => {
    const now = await new WindowReader(step).read(placed.holder, placed.control.id);
    shown = (now.valueCut ? (await textOf(step, placed))?.text : now.value) ?? '';
    // A cell takes "007" for the number 7, and the zeros are lost.
    return isSameValue(value, shown, /^\s*0\d/.test(value) ? 'text' : 'number') ? undefined : shown;
  });
  if (!verdict.mismatch || !mayShowOtherwise(value, shown)) return { route, ...verdict };
  const shows = step.may('see') ? ` It shows ${quote(shown)}.` : '';
  return { route, evidence: 'not read back', note: `What the cell holds could not be read back.${shows}` };
}

/** A cell shows a formula's result, and a number only to as many places as its format has. */
function mayShowOtherwise(value: string, shown: string): boolean {
  if (value.startsWith('=') || /^#+$/.test(shown)) return true;
  const digits = exactDecimal(value)?.replace(/^-|e.*/g, '').length ?? Infinity;
  if (digits > CELL_DIGITS || /^\s*0\d/.test(value)) return false;
  const rounded = Array.from({ length: CELL_DIGITS }, (_, places) => Number(value).toFixed(places));
  return rounded.some((one) => isSameValue(one, shown, 'number'));
}

async function setNumber(step: Step, actor: Actor, placed: Placed, value: string): Promise<Acted> {
  const { control, holder } = placed;
  const [exact, number] = [exactDecimal(value), Number(value)];
  if (exact === undefined) throw unfit(control, 'a number', value);
  const { min = -Infinity, max = Infinity } = control.range ?? {};
  if (number < min || number > max) throw unfit(control, `a number from ${min} to ${max}`, value);
  if (exactDecimal(String(number)) !== exact) throw unfit(control, 'a number of at most 15 digits', value);
  const route = await actor.perform(placed, { type: 'setRange', value: number });
  const verdict = await readBackValue(step, async () => {
    const { value: held = '' } = await new WindowReader(step).read(holder, control.id);
    if (!isSameValue(value, held, 'number')) return held;
    // A spin box may keep more places than it shows, until it is left and takes what it shows.
    const shown =
      control.role === 'spinner' && control.can.includes('text') && (await textOf(step, placed))?.text;
    return shown && readingsOf(shown).length && !isSameValue(value, shown, 'number') ? shown : undefined;
  });
  return { route, ...verdict };
}

/** For a combo box whose options exist only while its list is open. */
function chooseByPointer(step: Step, actor: Actor, placed: Placed, option: string): Promise<Route> {
  return actor.input(placed.holder, 'foreground', async (sender) => {
    await clickAt(sender, placed, await pointOf(step, actor, placed));
    const found = await step.until(LIST_OPENS_MS, async () => {
      const tree = await new WindowReader(step).tree();
      const named = flatten(tree.root).filter(
        (node) => node.name && !node.offscreen && tree.holderOf(node).grabsInput,
      );
      const options = named.filter((node, index) => node.name !== named[index - 1]?.name);
      try {
        const control = pickByLabel(options, option, controlLabel(placed.control));
        const located = { control, holder: tree.holderOf(control) };
        return obstacleTo(step, located) ?? located;
      } catch (error) {
        return DeskhandError.from(error);
      }
    });
    if (found instanceof DeskhandError && step.family.some((member) => member.grabsInput))
      await sender.send(tap({ modifiers: [], key: 'escape' }));
    const located = orThrow(found);
    await clickAt(sender, located, await pointOf(step, actor, located));
  });
}

async function choose(step: Step, actor: Actor, placed: Placed, option: string): Promise<Acted> {
  const route = await actor.perform(placed, { type: 'choose', option }).catch((error: unknown) => {
    if (placed.control.role !== 'combo box' || !fallsBackToPointer(step, error)) throw error;
    return chooseByPointer(step, actor, placed, option);
  });
  const reader = new WindowReader(step);
  let tells = true;
  const isOption = (text = '') => plainLabel(text) === plainLabel(option);
  const verdict = await readBackValue(step, async () => {
    const now = await reader.read(placed.holder, placed.control.id);
    tells = true;
    if (isOption(now.value)) return undefined;
    const item = now.role === 'list' ? await reader.findItem(placed, option) : undefined;
    tells = now.role === 'list' || now.value !== undefined;
    return item?.selected ? undefined : (now.value ?? '');
  });
  if (!tells) return { route, evidence: 'not read back', note: 'The choice could not be read back.' };
  return { route, ...verdict };
}
