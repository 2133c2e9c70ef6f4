import { chordOf, type Chord } from '../../keys/chord.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { checkOrRefuse } from '../compat/refusals.ts';

/** PyAutoGUI's names for keys, where they are not among the usual ones. */
// prettier-ignore
const ownNames = new Map(Object.entries({
  ' ': 'space', '\n': 'enter', '\r': 'enter', '\t': 'tab', '\b': 'backspace',
  prntscrn: 'printscreen', prtscr: 'printscreen', yen: '¥',
  add: 'kpadd', subtract: 'kpsubtract', multiply: 'kpmultiply', divide: 'kpdivide', decimal: 'kpdecimal',
}));

/** PyAutoGUI tells the left and right of a modifier apart; applications seldom do. */
function usualName(name: string): string {
  return (
    ownNames.get(name.toLowerCase()) ??
    name.replace(/^(ctrl|alt|shift|win|option)(left|right)$/i, '$1').replace(/^num(\d)$/i, 'kp$1')
  );
}

export function chordNamed(call: Call, names: readonly string[]): Promise<Chord> {
  return checkOrRefuse(call, () => chordOf(names.map(usualName)));
}
