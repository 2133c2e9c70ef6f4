import { abilityForChord } from '../../authority/chords.ts';
import type { Control, WindowInfo } from '../../contract/index.ts';
import { aimAt, runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { chordLabel, isModifier, keysDown, keysUp, tap, type Chord } from '../../keys/chord.ts';
import { WindowReader, requireNoPassword } from '../reading/window-reader.ts';
import type { Sender } from '../input/foreground.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { keyboardHolder } from './aim.ts';
import { focusTarget, isMasking, keyTarget, sendFocusKey, tryFieldByKeys } from './text/typing.ts';
import { noteOpenEdit } from './text/leaving.ts';
import { profilesOf } from '../targets/session-profiles.ts';

export interface PressRequest extends ActionRequest {
  /** Pressed one after another. */
  chords: readonly Chord[];
  /** In place of `chords`: the keys that a profile's target binds to an action. */
  binding?: { target: string; action: string };
  holdMs?: number;
  /** With `holdMs`: all the chords are down at once. */
  together?: boolean;
  /** The pause after each chord. */
  gapMs?: number;
}

/** These only leave a control, so they are the way out of a password field. */
const leavesControl = new Set(['tab', 'shift+tab', 'escape']);

export function press(call: Call, request: PressRequest): Promise<Outcome> {
  const { binding, holdMs, route = 'auto' } = request;
  return runAction(call, request, {
    verb: 'press',
    anyOf: ['input'],
    async perform(step, target) {
      const reader = new WindowReader(step);
      const bound =
        binding &&
        profilesOf(step.session).binding(
          step,
          binding.target,
          binding.action,
          await reader.treeBeforeActing(),
        );
      const chords = bound ? [bound.chord] : request.chords;
      step.record.arguments.chords = chords;
      for (const ability of chords.map(abilityForChord)) if (ability) await step.need(ability);
      const holder = target?.holder ?? keyboardHolder(step);
      const located = target ?? { holder, control: await reader.focused(holder) };
      if (!target) aimAt(step, located);
      const labels = chords.map(chordLabel);
      const onlyLeaves = labels.every((label) => leavesControl.has(label));
      const actor = new Actor(step, {
        action: `Press ${labels.join(', ')}`,
        located: onlyLeaves ? { holder } : located,
        keys: labels,
        risk: bound?.risk,
        onlyIfInFront: request.onlyIfInFront,
      });
      const used = await actor.input(holder, route, async (sender) => {
        if (target) await focusTarget(step, actor, sender, target);
        for (const group of request.together ? [chords] : chords.map((chord) => [chord])) {
          const entering = group.some(
            (chord) => !leavesControl.has(chordLabel(chord)) && !isModifier(chord.key),
          );
          const focused = entering ? await keyTarget(step, holder) : undefined;
          if (focused) actor.requireNotDenied(holder, focused);
          if (focused && group.some((chord) => abilityForChord(chord) === 'clipboard'))
            await tryFieldByKeys(step, sender, { control: focused, holder }, '0');
          const keys = [...new Set(group.flatMap((chord) => [...chord.modifiers, chord.key]))];
          const send = () => sender.send(holdMs ? keysDown(keys) : group.flatMap(tap));
          const isTab = !holdMs && group.some((chord) => /^(shift\+)?tab$/.test(chordLabel(chord)));
          await (isTab ? sendFocusKey(step, holder, await reader.focused(holder), 'tab', send) : send());
          if (holdMs) {
            await sender.hold(holdMs);
            await sender.send(keysUp(keys));
          }
          if (focused) noteOpenEdit(step, { control: focused, holder });
          if (focused?.maybePassword) await undoInPasswordField(step, sender, holder, focused, keys.at(-1));
          if (request.gapMs) await sender.hold(request.gapMs);
        }
      });
      return { route: used, evidence: target ? 'changes' : 'focus' };
    },
  });
}

/** An empty field may show only by this key that it hides its text. It is then left empty again. */
async function undoInPasswordField(
  step: Step,
  sender: Sender,
  holder: WindowInfo,
  field: Control,
  key = '',
): Promise<void> {
  // The key may have closed the window.
  const now = await new WindowReader(step).focused(holder).catch(() => step.progress.check());
  if (!now || now.id !== field.id || !isMasking(now, key)) return;
  await sender.send([...tap({ modifiers: ['ctrl'], key: 'a' }), ...tap({ modifiers: [], key: 'backspace' })]);
  requireNoPassword({ ...now, password: true });
}
