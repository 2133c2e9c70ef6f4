import { DeskhandError, type Control } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { aimAt, runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';
import { WindowReader, requireNoPassword } from '../reading/window-reader.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import type { Located } from '../targets/targets.ts';
import type { Placed } from '../shown/window-tree.ts';
import { keyboardHolder } from './aim.ts';
import { NOT_READ_BACK, textOf, verifyEntry } from './text/entered-text.ts';
import type { Verdict } from './read-back.ts';
import { TypedText, type TextPart } from './text/text-runs.ts';
import { focusTarget, tryField } from './text/typing.ts';
import { isInGrid, Typist, type TypingOptions } from './text/typist.ts';
import { abilitiesFor, typesSemantically } from '../input/routes.ts';

export { MAX_TEXT_LENGTH } from './text/entered-text.ts';
export type { TextPart } from './text/text-runs.ts';

export interface TypeRequest extends ActionRequest, TypingOptions {
  /** A plain string is one literal part. */
  text: string | readonly TextPart[];
  /** The target gets the keyboard focus also where the text needs none. */
  focusFirst?: boolean;
  /** Never by keys. */
  semanticOnly?: boolean;
}

export function type(call: Call, request: TypeRequest): Promise<Outcome> {
  const { text } = request;
  const recorded = {
    ...request,
    text: typeof text === 'string' ? text : text.map((part) => part.text).join(''),
  };
  return runAction(call, recorded, {
    verb: 'type',
    anyOf: request.paste ? ['input'] : abilitiesFor(request.route),
    perform: (step, located) => enterText(step, located, request),
  });
}

export async function enterText(
  step: Step,
  target: Located | undefined,
  request: TypeRequest,
): Promise<Acted> {
  const typed = new TypedText(request.text, request.keystrokes);
  const { text } = typed;
  const { replace = false, paste = false } = request;
  if (!text && !replace) throw new DeskhandError('invalid_request', 'There is no text to type.');
  const holder = target?.holder ?? keyboardHolder(step);
  const located = target ?? { holder, control: await new WindowReader(step).focused(holder) };
  const { control } = located;
  if (!target) aimAt(step, located);
  requireNoPassword(control);
  if (control?.readOnly && control.role === 'edit' && !located.point && !request.keystrokes) {
    throw new DeskhandError('target_unavailable', `${controlLabel(control)} is read-only.`);
  }
  const actor = new Actor(step, {
    action: `Type into ${step.record.target || 'the window'}`,
    located,
    text,
    onlyIfInFront: request.onlyIfInFront,
  });

  const bySemantics = typesSemantically(step, located, { route: request.route, paste, isAimed: !!target });
  const kept = { tab: !bySemantics && !paste, lastLineBreak: step.may('input') };
  // What the target is known not to take is refused before anything is sent.
  if (isInGrid(control) || (!control && located.point))
    typed.requireAllKeys(0, control ? controlLabel(control) : 'a window that shows no controls');
  const first = control && isField(control) ? typed.runAt(0, control, kept) : undefined;

  if (control && bySemantics && first && !first.key) {
    const placed = { control, holder };
    const isReady =
      !request.focusFirst ||
      control.focused ||
      (await actor.tryPerform(placed, { type: 'focus', keepCaret: true }));
    const acted =
      (isReady || !step.may('input')) && (await enterSemantically(step, actor, placed, text, replace));
    if (acted) return acted;
  }
  if (request.semanticOnly) {
    throw new DeskhandError('unsupported_action', `${step.record.target} takes text only by keys.`);
  }
  if (paste) await step.need('clipboard');
  let verify = () => Promise.resolve<Verdict>(NOT_READ_BACK);
  const route = await actor.input(holder, request.route ?? 'auto', async (sender) => {
    if (target) await focusTarget(step, actor, sender, target);
    const typist = new Typist(step, actor, sender, holder, { ...request, bySemantics });
    verify = await typist.enter(typed, kept, control);
  });
  return { route, ...(await verify()) };
}

/** Anything else may pass the focus on to a part of itself. */
function isField({ role, can, cell }: Control): boolean {
  return can.includes('text') || (!cell && (role === 'edit' || role === 'spinner'));
}

async function enterSemantically(
  step: Step,
  actor: Actor,
  placed: Placed,
  text: string,
  replace: boolean,
): Promise<Acted | undefined> {
  const { control } = placed;
  const setText = (trial = '') => actor.tryPerform(placed, { type: 'setText', text: trial });
  await tryField(step, placed, text, setText, setText);
  const isEmpty = control.value === '' && !control.maybePassword;
  const before = replace || isEmpty ? { text: '' } : await textOf(step, placed);
  const route = await actor.tryPerform(placed, { type: replace ? 'setText' : 'insertText', text });
  if (!route) return undefined;
  return { route, ...(before ? await verifyEntry(step, { placed, before, text }) : NOT_READ_BACK) };
}
