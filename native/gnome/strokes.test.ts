import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_COMMIT_CHARACTERS } from './protocol.ts';
import { StrokePlanner } from './strokes.ts';

const [ESCAPE, CTRL, A, SHIFT, Y, Z, Q, CAPS_LOCK, ALT_GR] = [1, 29, 30, 42, 21, 44, 16, 58, 100];
const US = { layout: 'us', options: [], capsLock: false, numLock: false, composes: false, takesText: true };
const text = (words) => [{ type: 'text', text: words }];
const chord = (...keys) => [
  ...keys.map((key) => ({ type: 'key', key, down: true })),
  ...keys.toReversed().map((key) => ({ type: 'key', key, down: false })),
];
const plan = (events, keyboard = {}) => new StrokePlanner().plan(events, () => ({ ...US, ...keyboard }));
const pressed = (...args) =>
  plan(...args).flatMap((piece) =>
    typeof piece === 'string' ? piece : piece.flatMap(({ down, code }) => (down ? code : [])),
  );

test.each([
  ['a capital', text('aA'), {}, [A, SHIFT, A]],
  ['a text with Caps Lock on', text('aA'), { capsLock: true }, [SHIFT, A, A]],
  ['a chord with Caps Lock on', chord('ctrl', 'a'), { capsLock: true }, [CTRL, A]],
  ['a German layout', text('zy@'), { layout: 'de' }, [Y, Z, ALT_GR, Q]],
  ['a dead key', text('^'), { layout: 'de' }, ['^']],
  ['a chord under a Russian layout', chord('ctrl', 'a'), { layout: 'ru' }, [CTRL, A]],
  ['a text under a Russian layout', text('фab'), { layout: 'ru' }, [A, 'ab']],
  ['Escape where it is swapped', chord('escape'), { options: ['caps:swapescape'] }, [CAPS_LOCK]],
  ['Escape', chord('escape'), {}, [ESCAPE]],
  [
    'a text that an application’s own input method would compose',
    text('a'),
    { composes: true, takesText: false },
    ['a'],
  ],
])('%s gets the right keys', (_, events, keyboard, codes) =>
  expect(pressed(events, keyboard)).toEqual(codes),
);

test('a chord that the layout lacks is refused, and nothing of it is remembered as held', () => {
  const planner = new StrokePlanner();
  expect(() => planner.plan(chord('ctrl', 'ß'), () => US)).toThrow(
    'No key of the keyboard layout types "ß".',
  );
  expect(planner.plan([{ type: 'key', key: 'ctrl', down: false }], () => US)).toEqual([]);
});

test('any text leaves no key down, and no piece of it is too long for a client', () => {
  const typeable = fc.string({ unit: 'grapheme', maxLength: 600, size: 'max' });
  fc.assert(
    fc.property(typeable, fc.constantFrom('us', 'de', 'fr', 'ru'), (words, layout) => {
      const down = new Set();
      for (const piece of plan(text(words), { layout })) {
        if (typeof piece === 'string') expect([...piece].length).toBeLessThanOrEqual(MAX_COMMIT_CHARACTERS);
        else for (const stroke of piece) down[stroke.down ? 'add' : 'delete'](stroke.code);
      }
      expect(down.size).toBe(0);
    }),
    { numRuns: 30 },
  );
});
