// A seeded random walk over the twin fixtures. No `confirmed` may be contradicted by the application's model.
import fc from 'fast-check';
import { isDeepStrictEqual } from 'node:util';
import { startNativeTwin, type NativeFixture } from './native-fixtures.ts';
import { startPageTwins } from './page-fixtures.ts';

const CREW = ['Cook', 'Mate', 'Pilot', 'Purser'];
const ACTIONS_A_SCENE = 4;
/** A value that is undone this shortly before the reply arrives was still there when the host last looked. */
const REPLY_TRAVELS_MS = 30;

const word = fc.stringMatching(/^[A-Za-z][a-z0-9 ]{0,6}[a-z]$/);
const named = (role) => `[role=${role}][name=Field]`;
const setting = (selector, values) =>
  values.map((value) => ({ call: ['set_value', { selector, value: String(value) }], kept: () => value }));
const choosing = (names) =>
  fc
    .constantFrom(...names)
    .map((name) => ({ call: ['click', { selector: `[role$=item][name=${name}]` }], kept: () => name }));
const ticking = fc.oneof(
  setting('[name=Field]:first', fc.boolean()),
  fc.constant({ call: ['click', { selector: '[name=Field]:first' }], kept: (old) => !old }),
);
const editingCell = fc.tuple(fc.nat(2), fc.nat(1), word).map(([row, column, value]) => ({
  call: ['set_value', { selector: '[name=Field]', row: row + 1, column: column + 1, value }],
  kept: (old) => old.with(row, old[row].with(column, value)),
}));

/** For each scene, its actions, each with what the application should keep after it. */
const actions = {
  text: setting(named('edit'), word),
  notes: setting(
    named('edit'),
    fc.array(word, { minLength: 1, maxLength: 2 }).map((lines) => lines.join('\n')),
  ),
  number: setting('spinner', fc.nat(100)),
  slider: setting('slider', fc.nat(10)),
  check: ticking,
  toggle: ticking,
  dropdown: setting('combo box', fc.constantFrom('Small', 'Medium', 'Large')),
  list: fc.oneof(choosing(CREW), setting('[name=Field]', fc.constantFrom(...CREW))),
  table: editingCell,
  button: fc.constant({ call: ['click', { selector: named('button') }] }),
};
const notInGtk4OrPages = ['toggle', 'table'];
const browsers = { 'Chromium by CDP': 'cdp', Chromium: 'chromium', Firefox: 'firefox' };

/** With `undoesLate`, some controls undo a value up to 300 ms after they took it. */
export async function walk(
  name: NativeFixture | keyof typeof browsers,
  count: number,
  { undoesLate = false } = {},
) {
  const late = undoesLate ? [fc.integer({ min: 1, max: 300 }).map((ms) => `/undoes${ms}`)] : [];
  const rigs = fc.oneof(
    { arbitrary: fc.constant(''), weight: 6 },
    fc.constantFrom('/rejects', '/undoes'),
    ...late,
  );
  const scenes = Object.keys(actions).filter(
    (scene) => !(name.startsWith('GTK 4') || name in browsers) || !notInGtk4OrPages.includes(scene),
  );
  const visits = fc.constantFrom(...scenes).chain((scene) =>
    fc.record({
      scene: fc.constant(scene),
      rig: rigs,
      steps: fc.array(actions[scene], { minLength: ACTIONS_A_SCENE, maxLength: ACTIONS_A_SCENE }),
    }),
  );
  const tally = {
    actions: 0,
    confirmed: 0,
    onRigged: 0,
    honest: 0,
    honestConfirmed: 0,
    contradicted: [],
    weak: [],
  };
  const twin = await (name in browsers ? startPageTwins(browsers[name], 'rigged') : startNativeTwin(name));
  try {
    const call = await twin.caller('act and input');
    for (const { scene, rig, steps } of fc.sample(visits, {
      numRuns: Math.ceil(count / ACTIONS_A_SCENE),
      unbiased: true,
    })) {
      for (const [index, action] of steps.entries()) {
        // An undo that is still to come would fall into the next action.
        if (!index || /\d/.test(rig)) await twin.fixture.show(scene + rig);
        const before = await twin.fixture.model();
        const [tool, { selector, ...args }] = action.call;
        // A browser has controls of its own.
        const reply = await call(tool, {
          ...args,
          selector: name in browsers ? `document >> ${selector}` : selector,
        });
        const repliedAt = Date.now();
        const model = await twin.fixture.model();
        const isTaken = action.kept
          ? isDeepStrictEqual(model.kept, action.kept(before.kept))
          : model.clicked === (before.clicked ?? 0) + 1;
        const isUndoneSince = /\d/.test(rig) && model.undoneAt > repliedAt - REPLY_TRAVELS_MS;
        const told = `${scene}${rig} ${JSON.stringify(action.call)} ${JSON.stringify(model)}\n${reply.text}`;
        tally.actions++;
        tally[rig ? 'onRigged' : 'honest']++;
        if (reply.confirmed) tally.confirmed++;
        if (reply.confirmed && !rig) tally.honestConfirmed++;
        if (!reply.confirmed && !rig) tally.weak.push(told);
        if (reply.confirmed && !isTaken && !isUndoneSince) tally.contradicted.push(told);
      }
    }
  } finally {
    await twin.close();
  }
  return tally;
}
