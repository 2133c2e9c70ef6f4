import { DeskhandError, flatten, type WindowOperation } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { operateWindow } from '../../session/actions/window.ts';
import type { Target } from '../../session/targets/targets.ts';
import { quote } from '../../base/text.ts';
import { fill, holdsValue } from '../language/template.ts';
import { firstMatch, holderOf, noted, on } from './aiming.ts';
import type { StepContext } from '../targets/step-context.ts';
import { ambiguous, describeQuery, notFound, queryOf, type Query } from '../targets/find.ts';
import { putBack } from '../targets/put-back.ts';
import { Watch } from '../targets/watch.ts';
import { Scope, Text } from '../language/fields.ts';
import { defineAction, type Attempt } from './define.ts';
import { usePointer } from './pointer.ts';

const DIALOG_CLOSES_WITHIN_MS = 500;

const operate =
  (action: WindowOperation['type']) =>
  async (context: StepContext, element: { scope: string }, attempt: Attempt) =>
    noted(
      context,
      attempt,
      operateWindow(context.call, { ...on(await holderOf(context, element, attempt), attempt), action }),
    );

async function clickForeground(
  context: StepContext,
  action: { type: string; name: string },
  attempt: Attempt,
) {
  const name = fill(action.name, attempt.lookup);
  const { usable } = await Watch.run(context.call, 'find', 'the window in front', (watch) => watch.windows());
  const front = usable.find((window) => window.active);
  if (!front) throw new DeskhandError('missing_window', 'No window that may be worked is in front.');
  await context.tally.dialogs.beforeActingOn(context.call, front.handle);
  const target: Target = {
    description: `${quote(name)} in the window in front`,
    pick(tree) {
      const { children } = tree.root;
      const [control, ...others] = [...children, ...children.flatMap((child) => child.children)].filter(
        (node) => node.name === name && (action.type === 'ClickForeground' || node.role === 'button'),
      );
      if (control && others.length && holdsValue(action.name))
        throw ambiguous(
          quote(name),
          [control, ...others].map((one) => ({ control: one })),
        );
      if (control) context.tally.dialogs.matched(control, tree.root);
      return Promise.resolve(control && { control, holder: tree.holderOf(control) });
    },
  };
  return noted(
    context,
    attempt,
    click(context.call, { ...on(front.handle, attempt), target, route: 'foreground' }),
  );
}

export const windowActions = [
  defineAction({
    type: 'ActivateWindow',
    description: 'Brings the window to the front.',
    fields: { scope: Scope },
    needs: ['window'],
    effect: 'looks',
    perform: operate('activate'),
  }),
  defineAction({
    type: 'MinimizeWindow',
    description: 'Minimises the window.',
    fields: { scope: Scope },
    needs: ['window'],
    effect: 'looks',
    perform: operate('minimize'),
  }),
  defineAction({
    type: 'MaximizeWindow',
    description: 'Maximises the window.',
    fields: { scope: Scope },
    needs: ['window'],
    effect: 'looks',
    perform: operate('maximize'),
  }),
  defineAction({
    type: 'RestoreWindow',
    description: 'Restores the window.',
    fields: { scope: Scope },
    needs: ['window'],
    effect: 'looks',
    perform: operate('restore'),
  }),
  defineAction({
    type: 'CloseWindow',
    description: 'Asks the window to close.',
    fields: { scope: Scope },
    needs: ['window'],
    effect: 'changes',
    perform: operate('close'),
  }),
  defineAction({
    type: 'DismissDialog',
    description: 'Closes its first dialog, or else presses that one’s first button.',
    fields: { scope: Scope },
    needs: ['window'],
    effect: 'changes',
    async perform(context, { scope }, attempt) {
      const element = { scope, selector: '> [role=dialog]' };
      const query: Query = { ...queryOf(context, element), reach: 'showing' };
      const { control, holder } = await firstMatch(context, query, attempt);
      if (control.window !== undefined) {
        await noted(
          context,
          attempt,
          operateWindow(context.call, { ...on(holder.handle, attempt), action: 'close' }),
        );
        const gone = await Watch.run(context.call, 'find', describeQuery(query), (watch) =>
          watch.until(
            DIALOG_CLOSES_WITHIN_MS,
            async () => !(await watch.windows()).all.some(({ handle }) => handle === holder.handle),
          ),
        );
        if (gone) return;
      }
      if (!flatten(control).some(({ role }) => role === 'button')) throw notFound(query);
      await usePointer(
        context,
        { scope, selector: `${element.selector}:first >> [role=button]` },
        attempt,
        {},
      );
    },
  }),
  defineAction({
    type: 'CancelDialogs',
    description:
      'Cancels the dialogs and menus that this run has opened. It fails for one that the run never matched.',
    fields: {},
    needs: [],
    effect: 'looks',
    async perform({ call, tally: { dialogs } }) {
      // Such a dialog is how an application says that it went wrong, so it must not be tidied away.
      const unexpected = await dialogs.left(call);
      if (unexpected) throw unexpected;
      const stays = await putBack(call, dialogs, { closesWindows: false });
      if (stays) throw new DeskhandError('target_covered', `A dialog could not be cancelled: ${stays}`);
    },
  }),
  defineAction({
    type: 'ClickForegroundButton',
    description: 'Clicks the button of this name in the window in front.',
    fields: { name: Text },
    needs: ['input'],
    effect: 'changes',
    perform: clickForeground,
  }),
  defineAction({
    type: 'ClickForeground',
    description: 'Clicks the control of this name in the window in front.',
    fields: { name: Text },
    needs: ['input'],
    effect: 'changes',
    perform: clickForeground,
  }),
] as const;
