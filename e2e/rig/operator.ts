import { onTestFinished } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';

/** Plays an operator who allows everything, for one Vitest test. The list that it gives grows with each prompt. */
export async function allowEveryPrompt(home) {
  const { operator, close } = await attachToHost(home);
  onTestFinished(close);
  const asked = [];
  operator.subscribe(({ prompts: [prompt] }) => {
    if (!prompt || asked.some(({ id }) => id === prompt.id)) return;
    asked.push(prompt);
    void operator.call('answerPrompt', { id: prompt.id, decision: 'allow' });
  });
  return asked;
}
