import { promptTarget } from '../../authority/access-request.ts';
import { riskOfIntent, type Risk } from '../../authority/intents.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { DeskhandError, plainLabel, type Control, type WindowInfo } from '../../contract/index.ts';
import { fileRisk } from '../page-guards/file-routes.ts';
import { riskByProfiles } from '../pipeline/profile-guard.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Plan } from '../targets/plan.ts';
import { obstacleTo, type Located } from '../targets/targets.ts';

type Named = Pick<Control, 'name'> & Partial<Control>;

/** Arguments that the plan already words, or that only say how the target is found or reached. */
// prettier-ignore
const needNoWords = new Set([
  'target', 'through', 'points', 'seen', 'intent', 'route', 'fallbackRoute', 'onlyIfInFront', 'chords', 'binding',
  'onlyFaithful', 'staysInField', 'manner',
]);

/** A step that starts again after a wait for the person keeps its approval, if it is still the same request. */
const approvedIn = new WeakMap<Step, string>();

/** Returns once the step is neither denied nor risky, or the operator has approved the whole of it. */
export async function requireApproval(step: Step, plan: Plan): Promise<void> {
  const { session, spec, record, call, all } = step;
  const { located, menuPath, through = [] } = plan;
  const window = located?.holder ?? record.window;
  const command = menuPath && { role: 'menu item' as const, name: menuPath.at(-1) ?? '' };
  const control = command ?? located?.control;
  const subjects = [
    `step:${window?.handle}:${plan.action}`,
    ...(window && control ? subjectsOf(window, control) : []),
  ];
  session.access.denials.requireNone(session.options.client, subjects);
  const risk = await riskOf(step, plan, window, control);
  if (!risk) return;
  if (risk.needs === 'refusal') {
    throw new DeskhandError('hard_denied', `An agent is never allowed ${risk.what}.`, {
      hint: 'Leave it to the person.',
    });
  }
  if (session.context.restrictions.dryRun) return;

  const app = window?.process.app ?? spec.app ?? '';
  const stands = step.grantsLast();
  if (risk.needs === 'handoff')
    throw session.handoffs.ask({ need: risk.what, app, window, all, subjects, stands });
  const places = [...(located ? [located] : []), ...through];
  const shown = { action: wholeAction(step, plan), text: plan.text };
  const risky = {
    risk: risk.what,
    key: JSON.stringify([subjects, risk.what, window?.title, shown, places.map(placeKey)]),
    subjects,
    target: promptTarget({ app, process: window?.process, window: window?.handle }, all),
    mark: located?.point ? { ...located.point, width: 1, height: 1 } : located?.control?.bounds,
    stands,
    ...(call.secrets?.hideIn(shown) ?? shown),
  };
  if (approvedIn.get(step) === risky.key) return;
  await step.aside(() => session.approvals.require(risky, step.progress, call.unattended));
  await step.refresh();
  for (const place of places) await requireUnchanged(step, place);
  const obstacle = located && obstacleTo(step, located);
  if (obstacle) throw obstacle;
  approvedIn.set(step, risky.key);
}

/** Throws if the operator has denied a step on this control, whatever route now leads to it. */
export function requireNotDenied({ session }: Step, holder: WindowInfo, control: Named): void {
  session.access.denials.requireNone(session.options.client, subjectsOf(holder, control));
}

async function riskOf(
  step: Step,
  plan: Plan,
  window?: WindowInfo,
  control?: Named,
): Promise<Risk | undefined> {
  const seen = plan.located?.pictureMatch?.text;
  const aimed = control || seen ? { role: 'text' as const, name: '', ...control, seen } : undefined;
  const profiled = window && aimed && riskByProfiles(step, window, aimed);
  const risks = [riskOfIntent(step.spec.intent), profiled, plan.risk, await fileRisk(step, plan)];
  return risks.find((one) => one && one.needs !== 'approval') ?? risks.find(Boolean);
}

/** Every argument is worded, known here or not, so that none can differ between what is approved and what is done. */
function wholeAction({ record }: Step, { action, text, through = [] }: Plan): string {
  const way = through.map(
    (place, index) => `${index < through.length - 1 ? 'through' : 'to'} ${placeLabel(place)}`,
  );
  const terms = Object.entries(record.arguments).flatMap(([name, value]) => {
    const isShown = value === text && (name === 'text' || name === 'value');
    return needNoWords.has(name) || isShown ? [] : (termFor(name, value) ?? []);
  });
  return [[action, ...way].join(' '), ...terms].join(', ');
}

function termFor(name: string, value: unknown): string | undefined {
  if (value === undefined || value === false || (Array.isArray(value) && !value.length)) return undefined;
  if (name === 'count') return value === 1 ? undefined : `${Number(value)} times`;
  if (name === 'button') return value === 'left' ? undefined : `with the ${String(value)} button`;
  if (name === 'modifiers') return `holding ${[value].flat().join('+')}`;
  const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  if (value === true) return words;
  const parts = [value]
    .flat()
    .map((part) => (typeof part === 'string' ? quote(part, Infinity) : JSON.stringify(part)));
  return `${words}: ${parts.join(' ')}`;
}

function placeLabel({ control, point }: Located): string {
  return [control && controlLabel(control), point && `point ${point.x},${point.y}`]
    .filter(Boolean)
    .join(' at ');
}

function placeKey({ holder, control, point }: Located): unknown {
  return [
    holder.handle,
    fingerprint(control),
    point && [point.x - holder.bounds.x, point.y - holder.bounds.y],
  ];
}

async function requireUnchanged(step: Step, { holder, control, point }: Located): Promise<void> {
  const now = step.family.find((member) => member.handle === holder.handle);
  const moved = !!point && (now?.bounds.x !== holder.bounds.x || now.bounds.y !== holder.bounds.y);
  const live = now && control && (await new WindowReader(step).read(now, control.id));
  if (now && !moved && now.title === holder.title && fingerprint(live) === fingerprint(control)) return;
  throw new DeskhandError('stale_observation', 'The target changed while the operator was deciding.', {
    hint: 'Take a new snapshot. The step needs a new approval.',
  });
}

function fingerprint(control: Control | undefined): string {
  return JSON.stringify(
    control && [control.id, control.role, control.name, control.value, control.checked, !control.hidden],
  );
}

/** A command is barred by its label too, since a button and a menu item often do the same. */
function subjectsOf({ process }: WindowInfo, control: Named): string[] {
  const isCommand = control.role === 'button' || control.role === 'menu item';
  return [
    ...(control.id ? [`control:${process.pid}:${control.id}`] : []),
    ...(isCommand && control.name ? [`command:${process.pid}:${plainLabel(control.name)}`] : []),
  ];
}
