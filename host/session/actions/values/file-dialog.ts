import { controlLabel, quote } from '../../../base/text.ts';
import {
  centre,
  type Rect,
  DeskhandError,
  flatten,
  plainLabel,
  type ControlNode,
  type WindowInfo,
} from '../../../contract/index.ts';
import { tap } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import type { Sender } from '../../input/foreground.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { modalOver } from '../../targets/targets.ts';
import type { Job } from '../by-route.ts';
import type { Verdict } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { requireOneLine } from '../text/text-runs.ts';
import { focusTarget } from '../text/typing.ts';
import { setField } from './field.ts';

const LOOKS_UP_MS = 250;
const FIELD_SHOWS_MS = 2000;
/** A dialog may first list the folder that was named. */
const ANSWERS_MS = 5000;

/** Enters a path and accepts it. A question that follows, such as whether to replace a file, is left open. */
export async function chooseFile(job: Job<Placed>, file: string): Promise<Acted> {
  const { step, actor, target, request } = job;
  const { control, holder } = target;
  const tree = await new WindowReader(step).tree({ root: control.id, view: 'raw' }, holder);
  const nodes = tree.nodes().filter((node) => tree.holderOf(node).handle === holder.handle);
  const named = nameFieldAmong(nodes);
  if (!named && !nodes.some(({ choosesFile }) => choosesFile)) {
    throw new DeskhandError('unsupported_action', `${controlLabel(control)} is not a file dialog.`, {
      hint: 'Set one of its fields instead.',
    });
  }
  if (!file.trim() || request.route === 'semantic')
    throw new DeskhandError('invalid_request', 'A file dialog takes a path, and needs the keyboard for it.');
  requireOneLine(control, file);
  const accepting = nodes.filter(isAccepting);
  for (const button of accepting) actor.requireNotDenied(holder, button);
  const press = (work: (sender: Sender) => Promise<void>) =>
    actor.input(holder, request.route ?? 'auto', work);
  await step.need('input');
  // A dialog that opens files shows a field for the path only when it is asked to.
  if (!named) await press((sender) => sender.send(tap({ modifiers: ['ctrl'], key: 'l' })));
  const field = { holder, control: named ?? (await fieldThatShows(step, target)) };
  const staying = { ...request, staysInField: true };
  const entered = await setField({ ...job, target: field, request: staying }, file);
  if (entered.evidence !== 'read back') {
    const note = `${entered.note ?? 'The path could not be read back.'} It was not accepted.`;
    return { ...entered, evidence: 'not read back', note };
  }
  const route = await press(async (sender) => {
    await untilAcceptable(step, sender, holder, accepting);
    await focusTarget(step, actor, sender, field);
    await sender.send(tap({ modifiers: [], key: 'enter' }));
  });
  return { route, ...(await answerTo(step, target, file)) };
}

const isAccepting = ({ role, name, offscreen }: ControlNode) =>
  role === 'button' && !offscreen && /^(save|open|select|choose|export|ok)$/.test(plainLabel(name));

/** The name may be that of a drop-down around the field, or of a label beside it that has no role. */
function nameFieldAmong(nodes: readonly ControlNode[]): ControlNode | undefined {
  const showing = nodes.filter(({ offscreen }) => !offscreen);
  const labelOf = ({ label, name }: ControlNode) => plainLabel(label ?? name);
  const hasTypes = showing.some((node) =>
    /^(file type|files of type|save as type|filter):?$/.test(labelOf(node)),
  );
  const listsFiles = hasTypes && showing.some(({ name }) => /^(parent folder|up one level)$/i.test(name));
  const isChooser = listsFiles || nodes.some(({ choosesFile }) => choosesFile);
  const names = isChooser ? /^((file ?)?name|location):?$/ : /^file ?name:?$/;
  const named = showing.filter((node) => names.test(labelOf(node)));
  const isField = ({ role, readOnly }: ControlNode) => role === 'edit' && !readOnly;
  const isBeside = ({ bounds }: ControlNode) =>
    named.some(
      ({ role, bounds: label }) => role === 'pane' && label && bounds && isOnLineAfter(bounds, label),
    );
  return (
    named.flatMap((node) => (node.role === 'combo box' ? flatten(node) : node)).find(isField) ??
    showing.filter(isField).find(isBeside)
  );
}

const isOnLineAfter = (box: Rect, label: Rect) =>
  box.x > label.x && centre(label).y >= box.y && centre(label).y < box.y + box.height;

async function fieldThatShows(step: Step, { holder }: Placed) {
  const found = await step.until(FIELD_SHOWS_MS, async () => {
    const focused = await new WindowReader(step).focused(holder);
    return focused?.role === 'edit'
      ? focused
      : new DeskhandError('target_unavailable', 'The dialog shows no field for a path.');
  });
  return orThrow(found);
}

/** GTK looks the path up a moment after the last key, and drops an Enter that comes before it has. */
async function untilAcceptable(
  step: Step,
  sender: Sender,
  holder: WindowInfo,
  buttons: readonly ControlNode[],
) {
  await sender.hold(LOOKS_UP_MS);
  await step.until(FIELD_SHOWS_MS, async () => {
    const now = await Promise.all(buttons.map(({ id }) => new WindowReader(step).read(holder, id)));
    const isReady = !now.length || now.some(({ enabled }) => enabled);
    return isReady
      ? undefined
      : new DeskhandError('target_unavailable', 'The dialog does not take the path yet.');
  });
}

async function answerTo(step: Step, { holder }: Placed, file: string): Promise<Verdict> {
  const stays = new DeskhandError(
    'completion_unknown',
    `The dialog is still open. ${quote(file, 80)} may be a folder, or a file that it does not take.`,
  );
  const answer = await step.desktop.until<Verdict>(
    step.progress,
    holder.process.pid,
    ANSWERS_MS,
    async () => {
      const isOpen = (await step.stillOpen()) && step.all.some(({ handle }) => handle === holder.handle);
      if (!isOpen) return { evidence: 'read back' };
      if (!modalOver(step, holder)) return stays;
      return {
        evidence: 'not read back',
        note: 'The dialog has a question or a message, which is yours to answer.',
      };
    },
  );
  return answer instanceof DeskhandError ? { evidence: 'not read back', note: answer.message } : answer;
}
