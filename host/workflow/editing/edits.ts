import type { Edit, Mend, PointedControl, Role, StepKind, StepPlace } from '../../contract/index.ts';
import { formatSteps } from '../../selector/index.ts';
import { Action } from '../actions/index.ts';
import { Condition } from '../format/conditions.ts';
import type { Path } from '../format/source.ts';
import { isInPhase, textsIn } from '../format/walk.ts';
import { mistake } from '../language/mistake.ts';
import { controlInWords } from '../language/selector-words.ts';
import { literal } from '../language/template.ts';
import { startsWithSteps, writtenSteps } from '../language/written-selector.ts';
import { freeName, place, type Scene } from './placing.ts';
import { YamlText } from './yaml-text.ts';

const tableRoles: Role[] = ['table', 'data grid', 'list', 'tree'];
const aimingTypes = new Set<unknown>(
  [...Action.options, ...Condition.options].flatMap(({ shape }) =>
    'selector' in shape ? shape.type.value : [],
  ),
);

const pathOf = ({ list, phase, step }: StepPlace): Path => [list, phase, 'steps', step];
const listAt = (yaml: YamlText, path: Path) => [yaml.get(path) ?? []].flat();
const namesAt = (yaml: YamlText, key: string) =>
  listAt(yaml, [key]).map((_, at) => String(yaml.get([key, at, 'name'])));

function mend(yaml: YamlText, { scope, ofAnchor, from, to }: Mend): void {
  const [old, replacement] = [from, to].map(writtenSteps);
  if (!old || !replacement) throw mistake('That is not a selector.');
  const changes = textsIn(yaml.get([])).flatMap(({ path, text }) => {
    const holder = path.slice(0, -1);
    const isMeant = ofAnchor
      ? path[0] === 'anchors' && path[1] === scope
      : (yaml.get([...holder, 'scope']) ?? yaml.get([...holder, 'parent'])) === scope;
    const steps = isMeant && path.at(-1) === 'selector' && writtenSteps(text);
    if (!steps || !startsWithSteps(steps, old)) return [];
    return { path, text: formatSteps([...replacement, ...steps.slice(old.length)]) };
  });
  if (!changes.length)
    throw mistake(
      'The workflow no longer has that selector.',
      'It has been mended or edited since. Run it again.',
    );
  yaml.replace(changes);
}

/** The file may have changed since the operator saw it, and another step may stand there now. */
function requireAsSeen(yaml: YamlText, path: Path, seen: string): void {
  if (yaml.get(path) !== seen) throw mistake('That step has changed in the meantime.', 'Look at it again.');
}

function mount(yaml: YamlText, phase: Path, scope: string): void {
  const mounted = listAt(yaml, [...phase, 'mount']);
  if (!mounted.includes(scope)) yaml.add([...phase, 'mount', mounted.length], scope);
}

function aim(yaml: YamlText, offset: number, control: PointedControl, scene: Scene): void {
  const inner = yaml.pathAt(offset);
  const around = inner.map((_, out) => inner.slice(0, inner.length - out));
  const path = [...around, [...inner.slice(0, 4), 'action'], [...inner.slice(0, 4), 'expect']].find((one) =>
    aimingTypes.has(yaml.get([...one, 'type'])),
  );
  if (!path)
    throw mistake(
      'The cursor is in no action or condition that takes a control.',
      'Put it in one, or add a step for this control.',
    );
  const { scope, selector } = place(yaml, control, scene, {
    preferred: String(yaml.get([...path, 'scope'])),
    changesName:
      control.role === 'text' && ['Extract', 'ElementHasText'].includes(String(yaml.get([...path, 'type']))),
  });
  if (isInPhase(path)) mount(yaml, path.slice(0, 2), scope);
  if (yaml.get([...path, 'scope']) !== scope) yaml.set([...path, 'scope'], scope);
  yaml.set([...path, 'selector'], selector);
}

/** After the step at `offset`, or at the end of its phase, or else at the end of the last phase that is no clean-up. */
function placeForStep(yaml: YamlText, offset: number): Path {
  const at = yaml.pathAt(offset);
  const takesSteps = (phase: Path) => ['subflow', 'flow_control'].every((key) => !yaml.get([...phase, key]));
  const endOf = (phase: Path) => [...phase, 'steps', listAt(yaml, [...phase, 'steps']).length];
  if (isInPhase(at) && at.length > 1 && takesSteps(at.slice(0, 2)))
    return at[2] === 'steps' && at.length > 3
      ? [...at.slice(0, 3), Number(at[3]) + 1]
      : endOf(at.slice(0, 2));
  const phases = listAt(yaml, ['phases']);
  const work = phases.findLastIndex((_, index) => !yaml.get(['phases', index, 'finally']));
  const last = at[0] === 'phases' && at.length > 1 ? Number(at[1]) : work < 0 ? phases.length - 1 : work;
  if (last >= 0 && takesSteps(['phases', last])) return endOf(['phases', last]);
  yaml.add(['phases', last + 1], { name: freeName('', 'main', namesAt(yaml, 'phases')), steps: [] });
  return ['phases', last + 1, 'steps', 0];
}

function addStep(
  yaml: YamlText,
  offset: number,
  kind: StepKind,
  control: PointedControl,
  scene: Scene,
): void {
  const path = placeForStep(yaml, offset);
  const changesName = kind === 'read' && control.role === 'text';
  const element = place(yaml, control, scene, { changesName });
  mount(yaml, path.slice(0, 2), element.scope);
  const it = changesName ? 'the text' : literal(controlInWords(control));
  const declare = (list: string, usual: string, taken = namesAt(yaml, list)) => {
    const name = freeName(changesName ? '' : control.name, usual, taken);
    if (list === 'params' || yaml.get([list])) yaml.add([list, listAt(yaml, [list]).length], { name });
    return name;
  };
  const keys = textsIn(yaml.get([])).flatMap(({ path: at, text }) => (at.at(-1) === 'key' ? text : []));
  const toggle = (state: boolean) => ({ type: 'SetToggle', ...element, state });
  const steps = {
    press: () => ({ intent: `press ${it}`, action: { type: 'Invoke', ...element } }),
    set: () => ({
      intent: `fill in ${it}`,
      action: {
        type: 'SetValue',
        ...element,
        value: `{param.${declare(
          'params',
          'value',
          ['params', 'lines'].flatMap((list) => namesAt(yaml, list)),
        )}}`,
      },
    }),
    tick: () => ({ intent: `tick ${it}`, action: toggle(true) }),
    untick: () => ({ intent: `untick ${it}`, action: toggle(false) }),
    read: () => ({
      intent: `read ${it}`,
      action: {
        type: tableRoles.includes(control.role) ? 'ExtractTable' : 'Extract',
        ...element,
        key: declare('outputs', 'result', [...keys, ...namesAt(yaml, 'outputs')]),
      },
    }),
    wait: () => ({ intent: `wait for ${it}`, action: { type: 'NoOp' } }),
  };
  const expect = kind === 'wait' ? { type: 'ElementFound', ...element } : { type: 'Always' };
  yaml.add(path, { ...steps[kind](), expect });
}

/** `scene` is needed for an edit that names a control. */
export function applyEdit(text: string, edit: Edit, scene?: Scene): { text: string; line: number } {
  const yaml = new YamlText(text);
  if (edit.type === 'mend') mend(yaml, edit.mend);
  else if (edit.type === 'dismissDoubt') {
    requireAsSeen(yaml, [...pathOf(edit.place), 'doubt'], edit.doubt);
    yaml.remove([...pathOf(edit.place), 'doubt']);
  } else if (edit.type === 'removeStep') {
    requireAsSeen(yaml, [...pathOf(edit.place), 'intent'], edit.intent);
    yaml.remove(pathOf(edit.place));
  } else if (!scene) throw mistake('The window of that control is not open.');
  else if (edit.type === 'aim') aim(yaml, edit.offset, edit.control, scene);
  else addStep(yaml, edit.offset, edit.kind, edit.control, scene);
  return { text: yaml.text, line: yaml.text.slice(0, yaml.changedAt).split('\n').length };
}
