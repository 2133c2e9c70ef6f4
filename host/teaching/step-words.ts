import { controlLabel, quote } from '../base/text.ts';
import { displayChord } from '../keys/chord.ts';
import type { Deed } from './understanding/deed.ts';

const clickWords = ['Click', 'Double-click', 'Triple-click'];

/** What a step was aimed at, as a recording names it. */
export function targetOf({ act, control }: Deed): string {
  if (act.type === 'click' && act.seen) return `text ${quote(act.seen, 80)}`;
  if (act.type === 'menu') return act.path.map((name) => quote(name, 80)).join(' > ');
  if (act.type === 'browser' && act.action === 'navigate') return quote(act.url);
  return control ? controlLabel(control) : '';
}

/** A step as the person would say it. */
export function wordsFor(deed: Deed): string {
  const { act, control } = deed;
  const target = targetOf(deed);
  switch (act.type) {
    case 'click': {
      const verb =
        act.button === 'left'
          ? clickWords[act.count - 1]
          : act.button === 'right'
            ? 'Right-click'
            : 'Middle-click';
      const held = act.modifiers.length ? ` with ${act.modifiers.join('+')}` : '';
      return `${verb} ${deed.fragile && !act.seen ? `a place in ${target || 'the window'}` : target}${held}`;
    }
    case 'set_value':
      if (control?.checked === undefined)
        return `Set ${target} to ${(act.values ?? [act.value ?? '']).map((value) => quote(value, 80)).join(', ')}`;
      return `${act.value === 'true' ? 'Tick' : 'Untick'} ${target}`;
    case 'type':
      return act.text === undefined
        ? 'Type a text that did not show, and is not kept'
        : `Type ${quote(act.text, 80)}`;
    case 'press':
      return `Press ${act.chords.map(displayChord).join(', ')}`;
    case 'drag':
      return `Drag ${target || 'in the window'}`;
    case 'menu':
      return `Choose ${target}`;
    case 'window':
      return `Close ${quote((deed.dialog ?? deed.before.top).title, 80)}`;
    case 'browser':
      if (act.action === 'navigate') return `Go to ${target}`;
      return act.action === 'accept' ? "Accept the page's dialog" : "Dismiss the page's dialog";
    case 'expect':
      return `Check that ${control?.name === act.text || !target ? 'it' : target} shows ${quote(act.text, 80)}`;
    case 'read_text':
      return `Read out ${target}`;
    case 'secret':
      return `Wait for you to fill in ${target}`;
    case 'missed':
      return `${act.why} Do it again, a little more slowly.`;
  }
}
