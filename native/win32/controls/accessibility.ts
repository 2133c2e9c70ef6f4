import { DeskhandError } from '../../port/index.ts';
import type {
  Control,
  ControlAction,
  ControlId,
  ControlNode,
  Point,
  Span,
  TablePage,
  TextPage,
  TreeOptions,
} from '../../port/index.ts';
import { editTraits, passwordRefused } from './native-controls.ts';

/** The limits of one tree, shared by the windows in it. */
export class Walk {
  readonly options: TreeOptions;
  /** Top-level windows, which are read by themselves wherever a toolkit files them. */
  readonly windows: ReadonlySet<number>;
  truncated = false;
  readonly #taken = new Set<ControlId>();

  constructor(options: TreeOptions, windows: Iterable<number>) {
    this.options = options;
    this.windows = new Set(windows);
  }

  get count(): number {
    return this.#taken.size;
  }

  /** False once the tree is full. */
  hasRoom(): boolean {
    if (this.#taken.size >= this.options.maxNodes) this.truncated = true;
    return !this.truncated;
  }

  /** False for a control that is in the tree already, as the items of some popups would be. */
  take(id: ControlId): boolean {
    return !this.#taken.has(id) && Boolean(this.#taken.add(id));
  }

  drop(id: ControlId): void {
    this.#taken.delete(id);
  }

  /** Forgets all but the first `count` controls, to read a window again in another way. */
  rewind(count: number): void {
    for (const id of [...this.#taken].slice(count)) this.#taken.delete(id);
    this.truncated = false;
  }
}

/** What UI Automation and MSAA each offer, for the length of one call. */
export interface Accessibility {
  windowTree(window: number, walk: Walk): Promise<ControlNode>;
  subtree(id: ControlId, walk: Walk): Promise<ControlNode>;
  read(id: ControlId): Promise<Control>;
  /** `focus` is the native window that has the keyboard. */
  focused(focus: number, inFront: boolean): Promise<Control | undefined>;
  /** Looks at the screen, so the point must not be covered. */
  hitTest?(point: Point): Promise<Control | undefined>;
  text(id: ControlId, span: Span): Promise<TextPage>;
  table(id: ControlId, rows: Span): Promise<TablePage>;
  findItem(id: ControlId, name: string): Promise<Control | undefined>;
  cellAt?(id: ControlId, place: NonNullable<Control['cell']>): Promise<Control | undefined>;
  /** Through the interface alone, which many applications do not hear. */
  setValue(id: ControlId, text: string): Promise<void>;
  /** Checks that it can be done, and gives the function that does it. */
  prepare(id: ControlId, action: ControlAction): Promise<() => Promise<unknown>>;
}

export function stale(): DeskhandError {
  return new DeskhandError('stale_observation', 'The control is gone.', { hint: 'Take a new snapshot.' });
}

export function cannot(control: Control, what: string): DeskhandError {
  return new DeskhandError(
    'unsupported_action',
    `The ${control.role} ${JSON.stringify(control.name)} cannot ${what}.`,
    {
      hint: 'Use the pointer or the keyboard.',
    },
  );
}

/** Windows' own controls would let a program do what they deny a person. */
export function requireWorkable(control: Control, action: ControlAction): void {
  const writes = action.type === 'setText' || action.type === 'insertText';
  if (writes && control.password) throw passwordRefused();
  const fault =
    !control.enabled && action.type !== 'scrollIntoView'
      ? 'disabled'
      : writes && control.readOnly && 'read-only';
  if (fault)
    throw new DeskhandError(
      'invalid_target',
      `The ${control.role} ${JSON.stringify(control.name)} is ${fault}.`,
    );
}

/** What a native edit's own style says, which holds whatever its accessibility layer claims. */
export function withEditTraits(control: Control, window: number): Control {
  const traits = editTraits(window);
  const { value, valueCut, ...secret } = control;
  if (control.password || traits?.password) return { ...secret, password: true };
  return traits
    ? { ...secret, value, valueCut, multiline: traits.multiline, readOnly: traits.readOnly }
    : control;
}
