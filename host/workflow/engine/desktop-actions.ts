import { DeskhandError, flatten, type Control, type WindowOperation } from '../../contract/index.ts';
import { click, type ClickRequest } from '../../session/actions/click.ts';
import { drag } from '../../session/actions/drag.ts';
import { menu } from '../../session/actions/menu.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { performSemantic, type Semantic } from '../../session/actions/semantic.ts';
import { setValue, type SetValueRequest } from '../../session/actions/set-value.ts';
import { operateWindow } from '../../session/actions/window.ts';
import type { Target } from '../../session/targets/targets.ts';
import { controlLabel, quote } from '../../base/text.ts';
import type { ActionOf } from '../format/actions.ts';
import { fill, holdsValue } from '../language/template.ts';
import {
  aimed,
  firstMatch,
  holderOf,
  noted,
  notTaken,
  on,
  pointIn,
  type Element,
  type Share,
} from './aiming.ts';
import type { Attempt, Performers } from './attempt.ts';
import type { Context } from './context.ts';
import { ambiguous, describeQuery, notFound, queryOf, type Query } from './find.ts';
import { soughtBy } from './sought.ts';
import { Watch } from './watch.ts';
import { semanticClick } from '../../session/input/routes.ts';

const DIALOG_CLOSES_WITHIN_MS = 500;

async function entered(context: Context, attempt: Attempt, request: SetValueRequest): Promise<void> {
  const outcome = await noted(context, attempt, setValue(context.call, request));
  if (outcome.mismatch) throw notTaken(outcome, request.value);
}

async function pointer(
  context: Context,
  element: Element,
  attempt: Attempt,
  how: Partial<ClickRequest>,
  share?: Share,
) {
  const request = await aimed(context, element, attempt, 'pointer', share);
  return noted(context, attempt, click(context.call, { ...request, ...how, route: 'foreground' }));
}

async function perform(context: Context, element: Element, attempt: Attempt, semantic: Semantic) {
  return noted(
    context,
    attempt,
    performSemantic(context.call, await aimed(context, element, attempt), semantic),
  );
}

const operate =
  (action: WindowOperation['type']) =>
  async (context: Context, element: { scope: string }, attempt: Attempt) =>
    noted(
      context,
      attempt,
      operateWindow(context.call, { ...on(await holderOf(context, element, attempt), attempt), action }),
    );

async function clickForeground(
  context: Context,
  action: ActionOf<'ClickForeground' | 'ClickForegroundButton'>,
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

function clickOf(kind: ActionOf<'ClickAt'>['kind']): Partial<ClickRequest> {
  return kind === 'double' ? { count: 2 } : kind === 'triple' ? { count: 3 } : { button: kind };
}

async function clickSighted(
  context: Context,
  action: ActionOf<'ClickText' | 'ClickImage'>,
  attempt: Attempt,
) {
  const target = { ...(await soughtBy(context, action, attempt.lookup)), nth: action.nth };
  const request = { ...on(await holderOf(context, action, attempt), attempt), ...clickOf(action.kind) };
  return noted(context, attempt, click(context.call, { ...request, target, route: 'foreground' }));
}

export const desktopActions = {
  ClickText: clickSighted,
  ClickImage: clickSighted,
  Click: (context, action, attempt) => pointer(context, action, attempt, {}),
  DoubleClick: (context, action, attempt) => pointer(context, action, attempt, { count: 2 }),
  Hover: (context, action, attempt) => pointer(context, action, attempt, { count: 0 }),
  ClickForeground: clickForeground,
  ClickForegroundButton: clickForeground,
  ActivateWindow: operate('activate'),
  MinimizeWindow: operate('minimize'),
  MaximizeWindow: operate('maximize'),
  RestoreWindow: operate('restore'),
  CloseWindow: operate('close'),

  ClickAt(context, action, attempt) {
    const { kind, modifiers } = action;
    return pointer(context, action, attempt, { ...clickOf(kind), modifiers }, action);
  },

  async Drag(context, action, attempt) {
    const query: Query = { ...queryOf(context, action), reach: 'showing' };
    const { control, holder } = await firstMatch(context, query, attempt);
    const [target, ...through] = action.path
      .flatMap((share) => pointIn(control, share) ?? [])
      .map((screen) => ({ screen }));
    if (!target) throw notFound(query);
    const { button, modifiers } = action;
    return noted(
      context,
      attempt,
      drag(context.call, { ...on(holder.handle, attempt), target, through, button, modifiers }),
    );
  },

  async Scroll(context, action, attempt) {
    const { dx, dy } = action;
    return noted(
      context,
      attempt,
      scroll(context.call, { ...(await aimed(context, action, attempt)), dx, dy }),
    );
  },

  async ScrollIntoView(context, action, attempt) {
    return noted(context, attempt, scroll(context.call, await aimed(context, action, attempt)));
  },

  Focus: (context, action, attempt) =>
    perform(context, action, attempt, { verb: 'focus', choose: () => ({ type: 'focus' }) }),

  Invoke: (context, action, attempt) =>
    perform(context, action, attempt, {
      verb: 'invoke',
      choose: (control) =>
        control.can.includes('invoke')
          ? { type: 'invoke' }
          : control.can.includes('text')
            ? undefined
            : semanticClick(control),
    }),

  Select: (context, action, attempt) =>
    perform(context, action, attempt, { verb: 'select', choose: () => ({ type: 'select' }) }),

  ExpandCollapse(context, action, attempt) {
    const expanded = action.state === 'expand';
    const shows = (control: Control) => control.expanded === expanded;
    return perform(context, action, attempt, {
      verb: action.state,
      choose: () => ({ type: 'expand', expanded }),
      shows,
    });
  },

  async SetValue(context, action, attempt) {
    const value = fill(action.value, attempt.lookup);
    return entered(context, attempt, { ...(await aimed(context, action, attempt)), value });
  },

  async SetToggle(context, action, attempt) {
    const request = await aimed(context, action, attempt);
    const pick: typeof request.target.pick = async (tree, reader) => {
      const match = await request.target.pick(tree, reader);
      if (!match || match.control.checked !== undefined) return match;
      throw new DeskhandError('unsupported_action', `${controlLabel(match.control)} cannot be checked.`);
    };
    const target = { ...request.target, pick, shortcut: undefined };
    return entered(context, attempt, { ...request, target, value: String(action.state) });
  },

  async Menu(context, action, attempt) {
    const path = action.path.map((label) => fill(label, attempt.lookup));
    return noted(
      context,
      attempt,
      menu(context.call, { ...on(await holderOf(context, action, attempt), attempt), path }),
    );
  },

  async DismissDialog(context, { scope }, attempt) {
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
    await pointer(context, { scope, selector: `${element.selector}:first >> [role=button]` }, attempt, {});
  },
} satisfies Partial<Performers>;
