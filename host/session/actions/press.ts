import { abilityForChord } from '../../authority/chords.ts';
import { aimAt, runAction, type ActionRequest, type Outcome } from '../action.ts';
import { chordLabel, isModifier, keysDown, keysUp, tap, type Chord } from '../chord.ts';
import { Eyes, requireNoPassword } from '../eyes.ts';
import { Hands } from '../hands.ts';
import type { Call } from '../session.ts';
import { keyboardHolder } from './aim.ts';
import { focusTarget, sendFocusKey } from './typing.ts';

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
      const eyes = new Eyes(step);
      const bound =
        binding && step.session.profiles.binding(step, binding.target, binding.action, await eyes.tree());
      const chords = bound ? [bound.chord] : request.chords;
      step.record.arguments.chords = chords;
      for (const ability of chords.map(abilityForChord)) if (ability) await step.need(ability);
      const holder = target?.holder ?? keyboardHolder(step);
      const located = target ?? { holder, control: await eyes.focused(holder) };
      if (!target) aimAt(step, located);
      const labels = chords.map(chordLabel);
      const onlyLeaves = labels.every((label) => leavesControl.has(label));
      const hands = new Hands(step, {
        action: `Press ${labels.join(', ')}`,
        located: onlyLeaves ? { holder } : located,
        keys: labels,
        risk: bound?.risk,
        onlyIfInFront: request.onlyIfInFront,
      });
      const used = await hands.input(holder, route, async (sender) => {
        if (target) await focusTarget(step, hands, sender, target);
        for (const group of request.together ? [chords] : chords.map((chord) => [chord])) {
          if (group.some((chord) => !leavesControl.has(chordLabel(chord)) && !isModifier(chord.key))) {
            const focused = await eyes.focused(holder);
            requireNoPassword(focused);
            if (focused) hands.requireNotDenied(holder, focused);
          }
          const keys = [...new Set(group.flatMap((chord) => [...chord.modifiers, chord.key]))];
          const send = () => sender.send(holdMs ? keysDown(keys) : group.flatMap(tap));
          const isTab = !holdMs && group.some((chord) => /^(shift\+)?tab$/.test(chordLabel(chord)));
          await (isTab ? sendFocusKey(step, holder, await eyes.focused(holder), 'tab', send) : send());
          if (holdMs) {
            await sender.hold(holdMs);
            await sender.send(keysUp(keys));
          }
          if (request.gapMs) await sender.hold(request.gapMs);
        }
      });
      return { route: used, evidence: target ? 'changes' : 'focus' };
    },
  });
}
