import { DeskhandError } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { element } from '../language/fields.ts';
import { lookForOne, queryOf } from '../targets/find.ts';
import { Watch } from '../targets/watch.ts';
import { firstMatch } from './aiming.ts';
import { defineAction } from './define.ts';

/** A password is never read, so all that can be seen of the person's work is that they have been in the field. */
export const waitForPerson = defineAction({
  type: 'WaitForPerson',
  description:
    'Waits until the person has filled it in, and has moved on to another control or sent the form.',
  fields: element,
  needs: [],
  effect: 'looks',
  entersValue: true,
  async perform(context, action, attempt) {
    const { call, around } = context;
    const query = { ...queryOf(context, action), reach: 'showing' as const };
    const { control } = await firstMatch(context, query, attempt);
    if (call.session.context.restrictions.dryRun) return attempt.note(false);
    const label = controlLabel(control);
    around.log('INFO', `waiting for the person: fill in ${label}, and then press Tab`);
    const { person } = call.session.desktop;
    let hasBeenThere = false;
    const isDone = await Watch.run(call, 'wait_for', `the person, in ${label}`, (watch) =>
      watch.until(attempt.readyMs, async () => {
        const { matches, view } = await lookForOne(context, query, watch);
        const field = matches[0]?.control;
        const isAtWork = !!person.activity();
        hasBeenThere ||= isAtWork && !!field?.focused;
        // In another window, they may only be looking the password up.
        const hasMovedOn = view?.tree
          .nodes()
          .some(({ id, focused, can }) => focused && id !== field?.id && can.includes('focus'));
        return !isAtWork && (!field || (hasBeenThere && !field.focused && hasMovedOn));
      }),
    );
    if (!isDone) throw new DeskhandError('timeout', `Nobody filled in ${label}.`);
  },
});
