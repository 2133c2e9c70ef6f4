import { isPageControl, type ControlNode } from '../../contract/index.ts';
import type { Click, Keystroke } from '../seeing/ears.ts';
import type { Sight } from '../seeing/sight.ts';
import type { Task } from './task.ts';

/** A page's alert, confirm or prompt. The browser draws it, and does not tell where. */
function questionIn(sight: Sight | undefined): ControlNode | undefined {
  return sight?.tree.root.children.find(
    ({ role, id, bounds }) => role === 'dialog' && isPageControl(id) && !bounds,
  );
}

/** Whether the click or key went to such a dialog. The one that ends it is a step, with the answer that the page got. */
export async function answersPage(task: Task, gesture: Click | Keystroke): Promise<boolean> {
  const { time, spot } = gesture;
  const before = spot.watch.before(time);
  const question = questionIn(before);
  if (!before || !question) return false;
  await task.leave({ time, commits: true });
  const after = await spot.watch.after(gesture.type === 'click' ? (await gesture.release).time : time);
  const answer =
    questionIn(after)?.id !== question.id && task.answered !== question.id && (await spot.watch.lastAnswer());
  if (!answer) return true;
  task.answered = question.id;
  const act = {
    type: 'browser',
    action: answer.accepted ? 'accept' : 'dismiss',
    text: answer.text || undefined,
  } as const;
  task.note({ act, time, before, after });
  return true;
}
