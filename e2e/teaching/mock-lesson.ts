import { setImmediate as nextTurn } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';
import { centre } from '../../host/contract/index.ts';
import { Trajectory } from '../../host/recording/index.ts';
import { Watch } from '../../host/teaching/seeing/watch.ts';
import { mockHost } from '../rig/mock-host.ts';

const patiently = { timeout: 30_000, interval: 2 };

/** A lesson in the mock order form, whose person waits after each thing until the lesson has seen its outcome. */
export async function mockLesson(prepare = (_host) => {}) {
  const host = mockHost();
  const { desktop, form, operator, engine } = host;
  prepare(host);
  const touched = vi.spyOn(Watch.prototype, 'touched');
  onTestFinished(() => touched.mockRestore());
  operator.subscribe(() => {});
  const { id } = await operator.call('startLesson', { apps: ['order-form'], name: 'An order' });

  async function doing(act) {
    act();
    const now = performance.now();
    await nextTurn();
    const watch = touched.mock.contexts.at(-1);
    await Promise.all([watch?.sights.after(now), watch?.glances.after(now)]);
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
