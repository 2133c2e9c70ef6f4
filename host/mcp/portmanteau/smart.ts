import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { isOnScreen, type Role } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { seeableWindows } from '../../session/queries/screen.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import { listWindows, type ListedWindow } from '../../session/queries/windows.ts';
import type { Placed } from '../../session/shown/window-tree.ts';
import { refuse } from '../compat/refusals.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import { done, flatTool, needed, success, type Result } from './define.ts';
import { methodOf, routesFor } from './dispatch.ts';
import { operationIn } from './unused-arguments.ts';
import { defaultDispatch } from './variables.ts';

const MAX_LISTED = 500;
const MAX_CANDIDATES = 10;

const input = z.strictObject({
  operation: z.enum(['discover', 'list_apps', 'list_controls', 'click']),
  query: z.string().optional().describe("For discover: part of an application's name or title"),
  window_handle: z.int().positive().optional(),
  description: z.string().max(500).optional().describe('For click, such as "the Save button"'),
  button: z.enum(['left', 'right', 'middle']).default('left'),
});
type Args = z.output<typeof input>;

export const smartTool = flatTool({
  name: 'automation_smart',
  description:
    'Lists the open applications and their controls, or clicks the one control in the granted windows that a description fits.',
  input,
  onlyLooks: operationIn(['discover', 'list_apps', 'list_controls']),
  run(call, args) {
    if (args.operation === 'click') return clickDescribed(call, args);
    return args.operation === 'list_controls' ? listControls(call, args) : listApps(call, args);
  },
});

/** `window` is the one that was read, where `holder` may be its menu or dialog. */
type Shown = Placed & { window: number };

async function showing(call: Call, window: number): Promise<Shown[]> {
  const { tree } = await snapshot(call, { window });
  return tree
    .nodes()
    .filter(({ offscreen, role }) => !offscreen && role !== 'window' && role !== 'dialog')
    .map((control) => ({ control, holder: tree.holderOf(control), window }));
}

async function listApps(call: Call, { operation, query = '' }: Args): Promise<Result> {
  const windows = (await listWindows(call)).filter(isOnScreen);
  const named = ({ process, title, handle }: ListedWindow) => ({ app: process.app, title, handle });
  if (operation === 'list_apps') return success('Listed the applications.', { apps: windows.map(named) });
  const apps = [];
  for (const window of windows) {
    if (![window.process.app, window.title].some((text) => text.toLowerCase().includes(query.toLowerCase())))
      continue;
    const controls = window.can.includes('see') ? (await showing(call, window.handle)).length : 0;
    apps.push({ ...named(window), class_name: window.className, controls });
  }
  return success(`Found ${apps.length} applications.`, { apps, total_windows: windows.length });
}

const groups: Partial<Record<Role, string>> = {
  button: 'buttons',
  'radio button': 'buttons',
  'split button': 'buttons',
  edit: 'edits',
  document: 'edits',
  text: 'texts',
};

async function listControls(call: Call, args: Args): Promise<Result> {
  const { window_handle } = await needed(call, args, 'window_handle');
  const all = await showing(call, window_handle);
  const data: Record<string, object[]> = { buttons: [], edits: [], texts: [], others: [] };
  for (const { control } of all.slice(0, MAX_LISTED)) {
    data[groups[control.role] ?? 'others']?.push({
      title: control.name,
      class_name: control.className ?? '',
      handle: control.window ?? null,
      control_type: controlTypeOf(control),
    });
  }
  return success(`Listed ${Math.min(all.length, MAX_LISTED)} of ${all.length} controls.`, data);
}

/** The words with which a description says what kind of control it means. */
const kinds: [RegExp, Role[]][] = [
  [/ radio( button)?$/, ['radio button']],
  [/ button$/, ['button', 'split button', 'radio button']],
  [/ check ?box$/, ['check box']],
  [/ (combo ?box|drop ?down)$/, ['combo box']],
  [/ (text field|text ?box|field|input|box)$/, ['edit', 'combo box', 'spinner', 'document', 'check box']],
  [/ menu( item)?$/, ['menu item']],
  [/ tab$/, ['tab item']],
  [/ link$/, ['hyperlink']],
];

/** Without letter case, quotes, or the dots and colon that end a label. */
const plain = (text: string) =>
  text
    .toLowerCase()
    .split(/[\s"“”…:]+|\.{3}/)
    .filter(Boolean)
    .join(' ');

/** Those that fit best: by the whole name, then with the kind apart, then by the words that a name starts with. */
function fitting(controls: readonly Shown[], description: string): Shown[] {
  const whole = plain(description);
  const bare = whole.replace(/^the /, '');
  const [ending, roles] = kinds.find(([words]) => words.test(bare)) ?? [];
  const name = (ending ? bare.replace(ending, '') : bare).replace(/^'(.+)'$/, '$1');
  const ofKind = (role: Role) => roles?.includes(role) ?? true;
  const tests: ((has: string, role: Role) => boolean)[] = [
    (has) => has === whole || has === bare,
    (has, role) => has === name && ofKind(role),
    (has, role) => has.startsWith(`${name} `) && ofKind(role) && role !== 'text',
  ];
  const named = controls.filter(({ control }) => plain(control.name));
  const best =
    tests
      .map((fits) => named.filter(({ control }) => fits(plain(control.name), control.role)))
      .find((matches) => matches.length) ?? [];
  // A label has the name of the control that it stands for.
  const workable = best.filter(({ control }) => control.role !== 'text');
  return workable.length ? workable : best;
}

const candidateOf = ({ control, holder }: Placed) => ({
  handle: control.window ?? null,
  title: control.name,
  control_type: controlTypeOf(control),
  window_handle: holder.handle,
  window_title: holder.title,
});

async function clickDescribed(call: Call, args: Args): Promise<Result> {
  const { description } = await needed(call, args, 'description');
  const { window_handle: only, button } = args;
  const controls: Shown[] = [];
  for (const window of only ? [only] : (await seeableWindows(call)).map(({ handle }) => handle))
    controls.push(...(await showing(call, window)));
  const matches = fitting(controls, description);
  const [match] = matches;
  if (!match) {
    const advice = 'Only granted windows were searched; list_controls shows what one has.';
    return refuse(call, `No element found matching ${quote(description)}. ${advice}`, 'not_found');
  }
  if (matches.length > 1) {
    return {
      status: 'clarification_needed',
      message: `${quote(description)} fits ${matches.length} controls, so nothing was clicked.`,
      data: { candidates: matches.slice(0, MAX_CANDIDATES).map(candidateOf) },
      recovery_tip: 'Give window_handle or the whole name, or use get_window_state and element_index.',
    };
  }
  const dispatch = defaultDispatch(call.session);
  const target = { ref: call.session.refs.refOf(match.control, match.holder) };
  const outcome = await click(call, { window: match.window, target, button, ...routesFor(dispatch) });
  return done('click', outcome, {
    clicked: candidateOf(match),
    dispatch: { method: methodOf(outcome.route ?? dispatch, dispatch), dispatch, code: 'ok' },
  });
}
