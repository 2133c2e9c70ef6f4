import { onTestFinished } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from './agent.ts';
import { startTestDesktop } from './desktop.ts';

/** A private desktop with `deskhand serve` on it and an operator attached, for one Vitest test. */
export async function superviseDesktop(allow = [], options = {}) {
  const desktop = await startTestDesktop(options);
  onTestFinished(() => desktop.close());
  const host = await serveHost({ env: desktop.env, allow });
  onTestFinished(() => host.close());
  const { operator, close } = await attachToHost(host.home);
  onTestFinished(close);

  /** Resolves with the first truthy thing that `pick` finds in the console's state. */
  function shown(pick) {
    let unsubscribe;
    return new Promise((resolve) => {
      unsubscribe = operator.subscribe((state) => pick(state) && resolve(pick(state)));
    }).finally(() => unsubscribe());
  }

  async function answer(decision, more = {}) {
    const prompt = await shown((state) => state.prompts[0]);
    await operator.call('answerPrompt', { id: prompt.id, decision, ...more });
    await shown((state) => !state.prompts.some(({ id }) => id === prompt.id));
    return prompt;
  }

  return { desktop, host, operator, shown, answer };
}
