import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { calls, History, slots } from './history.ts';
import { apps } from './world.ts';

const HISTORIES = Number(process.env.DESKHAND_HISTORIES ?? 60);

const oneOf = (...values) => fc.constantFrom(...values);
const [slot, app] = [oneOf(...slots), oneOf(...apps)];
const all = ['see', 'act', 'input'];
const can = oneOf(all, all, ['see', 'act'], ['see', 'act'], ['see', 'input'], ['input'], ['see']);
const decision = oneOf('allow', 'allow', 'deny');
const of = (event, details = {}) => fc.record({ event: fc.constant(event), slot, ...details });

const setRule = of('setRule', { app, can: fc.oneof({ arbitrary: can, weight: 5 }, fc.constant([])) });
const call = of('call', { app, kind: oneOf(...Object.keys(calls)) });
const ask = of('ask', { app, can, steps: oneOf(1, 1, 2, 50), decision });
const risky = of('risky', {
  app,
  count: oneOf(1, 3),
  next: oneOf(1, 3),
  decision,
  meanwhile: oneOf('', '', '', 'early stop', 'early revoke', 'late stop', 'late revoke'),
});

/** Events that make sense together, since chance alone seldom puts them side by side. */
const episode = (...parts) =>
  fc
    .tuple(slot, app, ...parts)
    .map(([slot, app, ...events]) => events.flat().map((event) => ({ ...event, slot, app })));
const anything = fc.oneof(
  ...[call, call, call, call, ask, setRule, risky, of('revoke', { app }), of('handoff', { app, decision })],
  ...['lift', 'pause', 'unpause', 'takeOver', 'handBack', 'resume', 'reconnect', 'startRun', 'goOn'].map(
    (event) => of(event),
  ),
  of('wait', { minutes: oneOf(2, 7, 20) }),
);
const around = (begin, end) =>
  fc
    .tuple(
      episode(call, begin),
      fc.array(fc.oneof(anything, call, call, call, of('reconnect'), of('restart')), { maxLength: 4 }),
      end,
    )
    .map(([begun, during, ended]) => [...begun, ...during, { ...ended, slot: begun[0].slot }]);
const startingRules = fc.array(setRule, { minLength: 4, maxLength: 4 }).map((rules) =>
  rules.map((rule, index) => ({
    ...rule,
    slot: index % 2,
    app: apps[index >> 1],
    savedWithNext: index < 3,
  })),
);
const events = fc
  .tuple(
    startingRules,
    fc.array(
      fc.oneof(
        fc.array(anything, { minLength: 1, maxLength: 3 }),
        episode(ask, call, call, call),
        episode(ask, ask, risky, call),
        episode(risky, risky),
        around(of('takeOver'), of('handBack')),
        around(of('handoff', { decision }), of('handBack')),
        around(of('pause'), of('unpause')),
        around(of('stop'), of('resume')),
        episode(
          of('startRun'),
          fc.oneof(of('pause'), of('takeOver'), anything),
          of('goOn'),
          of('unpause'),
          of('handBack'),
        ),
      ),
      { minLength: 3, maxLength: 6 },
    ),
  )
  .map((parts) => parts.flat(2));

/** Sets both clocks forward. Timers stay as they are, so nothing may depend on one having fired. */
function clocks() {
  const [wall, steady] = [Date.now, performance.now];
  let ahead = 0;
  Date.now = () => wall() + ahead;
  performance.now = () => steady.call(performance) + ahead;
  onTestFinished(() => {
    Date.now = wall;
    performance.now = steady;
  });
  return (ms) => (ahead += ms);
}

test(
  'nothing reaches an application that the rules forbid, and nothing that they allow is refused',
  { timeout: 60_000 + HISTORIES * 1500 },
  async () => {
    const passTime = clocks();
    const met = new Map();
    const note = (what) => met.set(what, (met.get(what) ?? 0) + 1);
    await fc.assert(
      fc.asyncProperty(events, (history) => new History(passTime, note).play(history)),
      { numRuns: HISTORIES, endOnFailure: true },
    );
    // The histories must have reached what is hard to reach.
    expect(
      [...met]
        .filter(([, count]) => count >= 3)
        .map(([what]) => what)
        .sort(),
    ).toEqual([
      'a call beside a spent grant',
      'a call during a take-over',
      "a call on another's held application",
      'a completed run',
      'a denied request',
      'a paused call',
      'a paused run',
      'an allowed call',
      'an approved step',
      'another step than was approved',
    ]);
  },
);
