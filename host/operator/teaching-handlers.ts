import type { pickingCommands } from '../contract/picking.ts';
import type { teachingCommands } from '../contract/teaching.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';

export function teachingHandlers(
  { lessons }: OperatorServices,
  isWatched: () => boolean,
): Handlers<keyof typeof teachingCommands | keyof typeof pickingCommands> {
  return {
    pickControl: ({ app }) => lessons.picker.control(app),
    cancelPick: () => lessons.picker.cancel(),
    startLesson: async (request) => ({ id: await lessons.start(request, isWatched) }),
    dropLessonStep: () => lessons.running.dropLast(),
    pointInLesson: ({ purpose }) => lessons.running.point(purpose),
    finishLesson: () => lessons.running.end('finished'),
    discardLesson: () => lessons.discard(),
  };
}
