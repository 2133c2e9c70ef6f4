import { DeskhandError, type Ability } from '../contract/index.ts';
import { chordLabel, type Chord } from '../keys/chord.ts';

// Matched against `chordLabel`, which writes modifiers in the order ctrl, alt, shift, super.
const desktopWide = [
  /\bsuper\b/,
  /\balt\+(shift\+)?(tab|escape|`)$/,
  /^alt\+(space|f1|f2)$/,
  /^ctrl\+(shift\+)?escape$/,
  /^ctrl\+alt\+(shift\+)?(t|l|d|delete|backspace|end|up|down|left|right|f\d+|kp\w+)$/,
  /\bprintscreen$/,
];

const usesClipboard = /^(ctrl\+(alt\+)?(shift\+)?[cvx]|(ctrl|shift)\+insert|shift\+delete)$/;

export function isDesktopWide(chord: Chord): boolean {
  return desktopWide.some((pattern) => pattern.test(chordLabel(chord)));
}

/** Refuses a chord that the desktop would take, and names any ability that it needs besides `input`. */
export function abilityForChord(chord: Chord): Ability | undefined {
  const label = chordLabel(chord);
  if (isDesktopWide(chord)) {
    throw new DeskhandError('hard_denied', `${label} acts on the whole desktop, not on one window.`, {
      hint: 'Use the window and launch tools.',
      facts: { superKey: chord.modifiers.includes('super') || chord.key === 'super' },
    });
  }
  if (label === 'alt+f4') return 'window';
  return usesClipboard.test(label) ? 'clipboard' : undefined;
}
