import { existsSync } from 'node:fs';
import path from 'node:path';
import { ownerChain } from '../../authority/grant.ts';
import type { Risk } from '../../authority/intents.ts';
import { isBrowser, isOnScreen, plainLabel, type WindowInfo } from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';
import type { Plan } from '../targets/plan.ts';

const approval = (what: string): Risk => ({ needs: 'approval', what });

const PASTES = /^(ctrl\+(alt\+)?(shift\+)?v|shift\+insert)$/;

/** The ways, besides the `browser` tool, by which a step could hand a page a file: a picker, a drop and a paste. */
export async function fileRisk(step: Step, plan: Plan): Promise<Risk | undefined> {
  if (step.spec.window === undefined || !step.reliedOn.some((one) => one === 'act' || one === 'input'))
    return undefined;
  if (!isInBrowser(step.window, step)) return undefined;
  // From its list of downloads, say. No drag from another application may enter a browser at all.
  if (plan.through?.some(({ holder }) => holder.handle !== plan.located?.holder.handle))
    return approval('dropping something, perhaps a file, on a web page');
  if (step.family.some((member) => isPicker(member, step))) return pickerRisk(step, plan);
  return pastes(plan) && (await mayHoldFile(step)) ? approval('pasting a file into a web page') : undefined;
}

function isInBrowser(window: WindowInfo, { all }: Step): boolean {
  return ownerChain(window, all).some(({ process }) => isBrowser(process.app));
}

/** A picker often shows no controls, so nothing more than this can be told of it. A page's dialogs are not windows. */
function isPicker(window: WindowInfo, step: Step): boolean {
  return window.kind === 'dialog' && isOnScreen(window) && isInBrowser(window, step);
}

/** Any key or click there may be the one that chooses. */
async function pickerRisk(step: Step, { keys, text, located }: Plan): Promise<Risk | undefined> {
  const control = located?.control;
  const cancels = keys
    ? keys.every((key) => key === 'escape')
    : step.spec.verb === 'click' && control?.role === 'button' && plainLabel(control.name) === 'cancel';
  if (cancels) return undefined;
  const typed = text?.replace(/\r?\n$/, '');
  // The dialog would follow a link before a `..`, which is not how the path is judged.
  const isPlain = !!typed && path.resolve(typed) === typed && !/[\t\r\n]/.test(typed);
  // It may be a dialog that saves.
  if (typed && !(isPlain && step.fileWithoutExec(typed, 'write'))) await step.need('exec');
  return approval("choosing a file in a browser's dialog");
}

function pastes({ keys, menuPath, located }: Plan): boolean {
  const label = menuPath?.at(-1) ?? (located?.control?.role === 'menu item' ? located.control.name : '');
  return keys ? keys.some((key) => PASTES.test(key)) : /^paste\b/.test(plainLabel(label));
}

/** A copied file or picture has no text, or its path as its text. */
async function mayHoldFile({ desktop, progress }: Step): Promise<boolean> {
  const text = await desktop.native.clipboard.readText(progress.signal);
  const lines = text.trim().split(/\r?\n/, 3);
  return (
    !text || lines.some((line) => line.startsWith('file:') || (line.startsWith('/') && existsSync(line)))
  );
}
