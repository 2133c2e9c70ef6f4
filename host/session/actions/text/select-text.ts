import { DeskhandError, flatten, type Route } from '../../../contract/index.ts';
import { controlLabel, quote } from '../../../base/text.ts';
import { tap } from '../../../keys/chord.ts';
import type { Sender } from '../../input/foreground.ts';
import { abilityToAssist } from '../../input/routes.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { isSheetCell } from '../aim.ts';
import type { Job } from '../by-route.ts';
import { readBack } from '../read-back.ts';
import type { Acted } from '../run-action.ts';
import { textOf } from './entered-text.ts';
import { focusTarget } from './typing.ts';

const ADDRESS = /^([A-Z]{1,3}[1-9]\d*)(?::([A-Z]{1,3}[1-9]\d*))?$/;
const KEYS_AT_ONCE = 16;
/** Beyond this, a selection by arrow keys would outlast the call. */
const MAX_BY_KEYS = 5000;

interface Found extends Placed {
  start: number;
  end: number;
}

/** Selects the one place where a control, or a paragraph of it, has this text. */
export async function selectText(job: Job<Placed>, text: string): Promise<Acted> {
  const { step, actor, target, request } = job;
  const { route: asked = 'auto' } = request;
  // Whether a text is there is for those who may see it.
  await step.need('see');
  if (target.control.grid || isSheetCell(target.control)) return selectCells(job, text);
  const found = await find(job, text);
  const { start, end } = found;
  const select = () => actor.tryPerform(found, { type: 'selectText', start, end }, abilityToAssist(step));
  let route: Route | undefined;
  if (asked === 'semantic' || !step.may('input')) route = await select();
  route ??= await actor.input(found.holder, asked, async (sender) => {
    await focusTarget(step, actor, sender, found);
    if (!(await select())) await selectByKeys(sender, found);
  });
  const verdict = await readBack(step, async () => {
    const now = await textOf(step, found);
    if (!now?.selection) return 'The selection could not be read back.';
    const selected = [...now.text].slice(...now.selection).join('');
    return String(now.selection) === String([start, end])
      ? undefined
      : `Selected instead: ${quote(selected)}.`;
  });
  return { route, note: `Selected: ${quote(text)}.`, ...verdict };
}

async function find({ step, target }: Job<Placed>, text: string): Promise<Found> {
  const { control, holder } = target;
  const node = control.holdsParagraphs && (await new WindowReader(step).tree({ root: control.id })).root;
  const parts = node ? flatten(node).filter(({ paragraph }) => paragraph) : [control];
  const found: Found[] = [];
  for (const part of parts) {
    const whole = (await textOf(step, { control: part, holder }))?.text ?? '';
    for (
      let at = whole.indexOf(text);
      text && at >= 0 && found.length < 2;
      at = whole.indexOf(text, at + 1)
    ) {
      const start = [...whole.slice(0, at)].length;
      found.push({ control: part, holder, start, end: start + [...text].length });
    }
  }
  const [only, other] = found;
  if (only && !other) return only;
  const label = controlLabel(control);
  throw only
    ? new DeskhandError('ambiguous', `${label} has ${quote(text, 80)} more than once.`, {
        hint: 'Give more of the text around it.',
      })
    : new DeskhandError('not_found', `${label} does not have ${quote(text, 80)}.`, {
        hint: 'read_text gives its exact text.',
      });
}

async function selectByKeys(sender: Sender, { control, start, end }: Found): Promise<void> {
  if (end > MAX_BY_KEYS) {
    throw new DeskhandError(
      'unsupported_action',
      `${controlLabel(control)} selects only by keys, and the text is too far in.`,
      {
        hint: "Use the application's own Find.",
      },
    );
  }
  await sender.send(tap({ modifiers: control.multiline ? ['ctrl'] : [], key: 'home' }));
  for (let at = 0; at < end; at += KEYS_AT_ONCE) {
    const offsets = Array.from({ length: Math.min(KEYS_AT_ONCE, end - at) }, (_, index) => at + index);
    await sender.send(
      offsets.flatMap((offset) => tap({ modifiers: offset < start ? [] : ['shift'], key: 'right' })),
    );
  }
}

async function selectCells({ step, actor, target }: Job<Placed>, text: string): Promise<Acted> {
  const reader = new WindowReader(step);
  const address = text.trim().toUpperCase();
  if (!ADDRESS.test(address)) {
    throw new DeskhandError(
      'invalid_request',
      `In a table, select_text takes cells such as "A1:B3", not ${quote(text, 40)}.`,
    );
  }
  const holds = ({ children }: { children: { id: string }[] }) =>
    children.some(({ id }) => id === target.control.id);
  const sheet = target.control.grid ? target.control : (await reader.tree()).nodes().find(holds);
  const placed = { control: sheet ?? target.control, holder: target.holder };
  const route = await actor.perform(placed, { type: 'selectCells', address }, abilityToAssist(step));
  const verdict = await readBack(step, async () => {
    const { selectedCells } = await reader.read(placed.holder, placed.control.id);
    return selectedCells === address
      ? undefined
      : `Selected instead: ${selectedCells ?? 'nothing that can be read'}.`;
  });
  return { route, note: `Selected: ${address}.`, ...verdict };
}
