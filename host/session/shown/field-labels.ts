// The text that a person takes for a field's name, where the application has not tied the two together.
import { centre, type Control, type ControlNode, type Rect, type Role } from '../../../native/port/index.ts';

const fieldRoles = new Set<Role>(['edit', 'combo box', 'spinner', 'slider', 'check box']);
/** In heights of the label, so that they hold at any scale. */
const MAX_GAP = { left: 12, above: 0.8 };
const MAX_LABEL_LENGTH = 60;
const BAND = 32;

type Boxed = Control & { bounds: Rect };

/** The controls of one window, by where they are. */
export class Neighbours {
  readonly #bands = new Map<number, Boxed[]>();

  constructor(controls: readonly Control[]) {
    for (const control of controls.filter(mayStandBeside)) {
      for (const band of bandsOf(control.bounds)) {
        const others = this.#bands.get(band) ?? [];
        this.#bands.set(band, others);
        others.push(control);
      }
    }
  }

  /** The text to the left with nothing between, or else the one just above. */
  labelOf(box: Rect): Control | undefined {
    const near = (area: Rect) => bandsOf(area).flatMap((band) => this.#bands.get(band) ?? []);
    const firstLine = { ...box, height: Math.min(box.height, 2 * BAND) };
    const [left] = near(firstLine)
      .filter(({ bounds }) => endOf(bounds) <= box.x + 2 && isLevelWith(bounds, firstLine))
      .sort((a, b) => endOf(b.bounds) - endOf(a.bounds));
    if (left && isLabel(left) && box.x - endOf(left.bounds) <= MAX_GAP.left * left.bounds.height) return left;
    return near({ ...box, y: box.y - BAND, height: BAND }).find((one) => {
      const gap = box.y - one.bounds.y - one.bounds.height;
      const linesUp = Math.abs(one.bounds.x - box.x) <= one.bounds.height / 2;
      return isLabel(one) && linesUp && gap >= -2 && gap <= MAX_GAP.above * one.bounds.height;
    });
  }
}

/** Gives `label` to each field of one window that has no name, or only that of its group or of its chosen option. */
export function markLabels(controls: readonly ControlNode[]): void {
  const parts = new Set(controls.flatMap(({ role, children }) => (fieldRoles.has(role) ? children : [])));
  const groupNames = new Set(controls.filter(({ role }) => role === 'group').map(({ name }) => name));
  const fields = controls.filter((node) => needsLabel(node, groupNames) && !parts.has(node));
  if (!fields.length) return;
  const neighbours = new Neighbours(controls.filter((node) => !parts.has(node)));
  const inBars = controls.flatMap(({ role, children }) => (role === 'status bar' ? children : []));
  const messages = new Set<Control>(inBars.filter((node) => !textOf(node).endsWith(':')));
  for (const field of fields) {
    const label = field.bounds && neighbours.labelOf(field.bounds);
    const text = label && textOf(label);
    if (!label || !text || text === field.name || groupNames.has(text) || messages.has(label)) continue;
    field.label = text;
    label.labels ??= field.id;
  }
  const unlabelled = new Set(fields.filter(({ name, label }) => !name && !label));
  for (const { role, name, children } of controls) {
    const [only, other] = role === 'group' && name ? children.filter((child) => child.role !== 'text') : [];
    if (only && !other && unlabelled.has(only)) only.label = name;
  }
}

export const textOf = ({ sentence, name }: Control) => (sentence ?? name).trim();

const endOf = ({ x, width }: Rect) => x + width;

function needsLabel({ role, name, value, cell, offscreen }: Control, groupNames: Set<string>): boolean {
  const isNamed = !!name && !groupNames.has(name) && !(role === 'combo box' && (value ?? name) === name);
  return fieldRoles.has(role) && !isNamed && !cell && !offscreen;
}

function mayStandBeside(control: Control): control is Boxed {
  const { role, bounds, offscreen, can } = control;
  if (!bounds || offscreen || bounds.height > 8 * BAND) return false;
  return role === 'text' || role === 'progress bar' || fieldRoles.has(role) || can.includes('invoke');
}

function isLabel(control: Control): boolean {
  const text = textOf(control);
  return (
    control.role === 'text' && !control.inSentence && /\p{L}/u.test(text) && text.length <= MAX_LABEL_LENGTH
  );
}

function isLevelWith(one: Rect, line: Rect): boolean {
  const holds = ({ y, height }: Rect, other: Rect) => centre(other).y >= y && centre(other).y < y + height;
  return holds(line, one) || holds(one, line);
}

function bandsOf({ y, height }: Rect): number[] {
  const first = Math.floor(y / BAND);
  return Array.from({ length: Math.floor((y + height) / BAND) - first + 1 }, (_, index) => first + index);
}
