import { DeskhandError, flatten, type Control, type ControlNode } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { aimAt, runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { obstacleTo, requireControl, type Target } from '../targets/targets.ts';
import type { Placed } from '../shown/window-tree.ts';
import { isSheetCell } from './aim.ts';
import type { Job } from './by-route.ts';
import { editorOver } from './text/painted-grid.ts';
import { requireOneLine } from './text/text-runs.ts';
import { abilitiesFor, selectedByClick, type RouteRequest } from '../input/routes.ts';
import { editCell, isEditedInPlace, setSheetCell } from './values/cell-editor.ts';
import { cellOf, type CellAddress } from './values/cell-address.ts';
import { checkBoxOfRow, setChecked, truthOf } from './values/check-box.ts';
import { isDateBox, setDateBox } from './values/date-box.ts';
import { chooseInDrawnList } from './values/drawn-list.ts';
import { setDropDown } from './values/drop-down.ts';
import { setField, type FieldRequest } from './values/field.ts';
import { chooseFile } from './values/file-dialog.ts';
import { selectInList } from './values/list.ts';
import { setNumber } from './values/number.ts';

export interface SetValueRequest extends ActionRequest, RouteRequest, FieldRequest, CellAddress {
  target: Target;
  value: string | readonly string[];
}

const lists = new Set<Control['role']>(['list', 'table', 'tree', 'data grid', 'tab']);

/** `onTaken` is given the control as it is once the value has been read back. */
export function setValue(
  call: Call,
  request: SetValueRequest,
  onTaken?: (taken: Placed) => void,
): Promise<Outcome> {
  const { value, row, column } = request;
  const { value: _value, ...withValues } = { ...request, values: value };
  return runAction(call, typeof value === 'string' ? request : withValues, {
    verb: 'set_value',
    anyOf: abilitiesFor(request.route),
    async perform(step, located) {
      const named = requireControl(located);
      const placed = row === undefined && column === undefined ? named : await cellOf(step, named, request);
      const target = typeof value === 'string' ? await holderOfValue(step, placed, value) : placed;
      if (target !== named) {
        orThrow(obstacleTo(step, target));
        new Actor(step, { action: '' }).requireNotDenied(named.holder, named.control);
        if (placed !== named) aimAt(step, placed);
      }
      const text = typeof value === 'string' ? value : value.join(', ');
      const plan = {
        action: `Set ${step.record.target}`,
        located: placed === named ? located : placed,
        text,
      };
      const job = { step, actor: new Actor(step, plan), target, request };
      const acted = await (typeof value === 'string' ? setOne(job, value) : setSeveral(job, value));
      if (onTaken && acted.evidence === 'read back' && step.may('see')) {
        const control = await new WindowReader(step)
          .read(target.holder, target.control.id)
          .catch(() => step.progress.check());
        if (control) onTaken({ ...target, control });
      }
      return acted;
    },
  });
}

function setOne(job: Job<Placed> & { request: SetValueRequest }, value: string): Promise<Acted> {
  const { control } = job.target;
  const { role, can } = control;
  if (role === 'dialog' && control.window !== undefined) return chooseFile(job, value);
  if (control.checked !== undefined && (truthOf(value) !== undefined || !control.cell))
    return setChecked(job, value);
  if (!control.multiline) requireOneLine(control, value);
  if (isDateBox(control)) return setDateBox(job, value);
  if (control.drawsOwnList) return chooseInDrawnList(job, [value]);
  if (can.includes('range') || role === 'slider') return setNumber(job, value);
  if (isSheetCell(control)) return setSheetCell(job, value);
  if (role === 'combo box') return setDropDown(job, value);
  if (can.includes('text') || role === 'edit' || role === 'spinner') return setField(job, value);
  if (lists.has(role)) return selectInList(job, [value]);
  // A row may tell of its check box only while that is ticked.
  if ((role === 'list item' || role === 'tree item') && /^(true|false)$/i.test(value))
    return setChecked(job, value);
  if (isEditedInPlace(control)) return editCell(job, value, true);
  throw new DeskhandError('unsupported_action', `${controlLabel(control)} has no value to set.`, {
    hint: 'Click it instead.',
  });
}

async function setSeveral(
  job: Job<Placed> & { request: SetValueRequest },
  values: readonly string[],
): Promise<Acted> {
  const { control } = job.target;
  if (lists.has(control.role)) return selectInList(job, values);
  if (control.drawsOwnList && values.length) return chooseInDrawnList(job, values);
  let acted: Acted | undefined;
  if (
    control.role === 'combo box' &&
    (control.multiple || control.can.includes('text') || values.length === 1)
  ) {
    for (const value of values) if (!acted?.mismatch) acted = await setDropDown(job, value);
  }
  if (acted) return acted;
  throw new DeskhandError('invalid_request', `${controlLabel(control)} takes one value.`, {
    hint: 'Give "value".',
  });
}

/** A row or cell stands for the check box or field that it has, and a painted grid for its current cell. */
async function holderOfValue(step: Step, placed: Placed, value: string): Promise<Placed> {
  const { control, holder } = placed;
  const editor = control.can.includes('focus') ? await editorOver(step, placed) : undefined;
  if (editor) return { control: editor, holder };
  const isRow = selectedByClick.has(control.role) && control.role !== 'tab item';
  // In a page, a row tells of its check box and takes the click only there.
  const isOwnBox = control.checked !== undefined && !!control.cell;
  if (!isRow || isOwnBox || control.can.includes('text') || isSheetCell(control)) return placed;
  const { root } = await new WindowReader(step).tree({ root: control.id }, holder);
  const takesValue = ({ role, checked, offscreen }: ControlNode) =>
    !offscreen &&
    (checked === undefined ? /^(edit|combo box|spinner|slider)$/.test(role) : truthOf(value) !== undefined);
  const own = root.children.filter(({ role }) => role !== 'tree item' || control.checked === undefined);
  const inner = own.flatMap(flatten).find(takesValue);
  if (!inner && control.checked !== undefined) return placed;
  const beside =
    inner ?? (/^(true|false|(un)?checked)$/i.test(value) ? await checkBoxOfRow(step, placed) : undefined);
  return beside ? { control: await new WindowReader(step).read(holder, beside.id), holder } : placed;
}
