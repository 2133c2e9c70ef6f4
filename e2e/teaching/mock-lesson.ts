import { setImmediate as nextTurn } from 'node:timers/promises';
import { vi } from 'vitest';
import { centre } from '../../host/contract/index.ts';
import { Trajectory } from '../../host/recording/index.ts';
import { mockHost } from '../rig/mock-host.ts';

const patiently = { timeout: 30_000, interval: 2 };

/** A lesson in the mock order form, whose person waits after each thing until the lesson has seen its outcome. */
export async function mockLesson(prepare = (_host) => {}) {
  const host = mockHost();
  const { desktop, form, operator, engine } = host;
  prepare(host);
  // A sight is a tree and then a picture, so a picture tells that the tree before it has been read.
  const driver = await desktop.driverFor(form.info, new AbortController().signal);
  const [tree, capture] = [driver.tree.bind(driver), driver.capture.bind(driver)];
  let [done, read, seen] = [0, 0, 0];
  driver.tree = (...args) => ((read = done), tree(...args));
  driver.capture = (...args) => ((seen = read), capture(...args));
  const unsubscribe = operator.subscribe(() => {});
  const { id } = await operator.call('startLesson', { apps: ['order-form'], name: 'An order' });

  async function doing(act) {
    act();
    const turn = ++done;
    if (form.family.some(({ info }) => info.active)) await vi.waitUntil(() => seen >= turn, patiently);
    await nextTurn();
  }
  const placeOf = (name) =>
    centre(
      form.family.findLast((one) => one.showing().some((control) => control.name === name)).boundsOf(name),
    );
  const steps = () => operator.state.lesson.steps.map(({ text }) => text);
  const folder = engine.recorder.library.folderOf(id);
  return {
    ...host,
    id,
    folder,
    doing,
    placeOf,
    steps,
    unsubscribe,
    async click(...names) {
      for (const name of names) await doing(() => desktop.hand.click(placeOf(name)));
    },
    type: (text) => doing(() => desktop.hand.type(text)),
    async press(...chords) {
      for (const chord of chords) await doing(() => desktop.hand.press(...chord.split('+')));
    },
    async point(purpose, at) {
      const pointing = operator.call('pointInLesson', { purpose });
      await vi.waitUntil(() => operator.state.lesson.pointing, patiently);
      desktop.hand.click(at);
      return pointing;
    },
    recorded: () => Trajectory.read(folder),
    /** Ends it, and gives its steps. */
    finish: () => operator.call('finishLesson', {}).then(steps),
  };
}
