// Where a step aims: selectors and places that are well written, and still cannot mean what their author did.
import { quote } from '../../base/text.ts';
import { roles } from '../../contract/index.ts';
import { fitsStep, type SelectorStep } from '../../selector/index.ts';
import { isWindowAnchor, type Anchor } from '../language/declarations.ts';
import { writtenSteps } from '../language/written-selector.ts';
import type { Workflow } from './schema.ts';
import type { Path, Source } from './source.ts';
import { phaseAt, type Part } from './walk.ts';

/** What a top-level window may call itself, on one system or another. */
const windowRoles = [
  'window',
  'dialog',
  'pane',
  'group',
  'custom',
  'document',
  'menu',
  'tool tip',
  'tool bar',
];
/** The toolkits' own words for controls that are often named so. Of any other word, nothing can be told. */
const controlWords = [...roles, 'push button', 'toggle button', 'entry', 'label', 'link', 'table cell'];
/** No window takes these. */
const controlActions = ['Invoke', 'Select', 'SetValue', 'SetToggle', 'ExpandCollapse', 'SelectRow'];

const roleTestsOf = ({ predicates }: SelectorStep) =>
  predicates.filter(({ attribute }) => attribute === 'role');

/** The roles that a step names, if they are all known ones. */
function rolesNamedBy(step?: SelectorStep): string[] | undefined {
  const [test] = step ? roleTestsOf(step) : [];
  return test?.operator === '=' && test.values.every((role) => controlWords.includes(role))
    ? test.values
    : undefined;
}

function rolesOf(anchor: Anchor): string[] | undefined {
  if (anchor.type === 'Tab') return ['document'];
  if (isWindowAnchor(anchor)) return windowRoles;
  const last = writtenSteps(anchor.selector ?? '*')?.at(-1);
  return last?.climb ? undefined : rolesNamedBy(last);
}

/** Whether its step cannot pass without a match. In a trigger or an alternative, no match may be the usual case. */
function mustMatch(workflow: Workflow, { node, path, place }: Part): boolean {
  const step = phaseAt(workflow, path)?.steps?.[Number(path[3])];
  const isWhole = place === 'step' && (node === step?.expect || (node === step?.action && !step.fallback));
  return isWhole && node.type !== 'Extract' && step.on_failure === 'abort';
}

function checkReach(
  source: Source,
  anchor: Anchor | undefined,
  text: string,
  path: Path,
  part?: Aimer,
): void {
  const [first, second] = writtenSteps(text) ?? [];
  if (!anchor || !first?.predicates.length || first.combinator) return;
  const [named, possible] = [rolesNamedBy(first), rolesOf(anchor)];
  const isWindow = isWindowAnchor(anchor);
  const fits = (role: string) => fitsStep({ predicates: roleTestsOf(first), climb: 0 }, { role });
  const isMisfit = named && possible && !possible.some(fits);
  const actsOnWindow = isWindow && !second && !first.climb && controlActions.includes(part?.type ?? '');
  if (!isMisfit && !actsOnWindow) return;
  const scope = anchor.type === 'Tab' ? 'page' : isWindow ? 'window' : possible?.[0];
  const fix = JSON.stringify(`>> ${text.trim()}`);
  // A control has two words for its role, so an anchor's may be the other one.
  const isSure = isMisfit && (isWindow || anchor.type === 'Tab') && part?.mustMatch;
  source.report(path, {
    severity: isSure ? 'error' : 'warning',
    message: `With no ">" or ">>" in front, this selector means the ${scope} itself${isMisfit ? `, which is no ${named[0]}` : ''}.`,
    suggestion: `To look inside the ${scope}, write ${fix}.`,
    fix,
  });
}

interface Aimer {
  type: string;
  mustMatch: boolean;
}

/** In YAML's double quotes, the `\t` of a path is a tab. */
function checkEscapes(source: Source, text: string, path: Path): void {
  const [, character] = /\[[^[\]]*?([^\P{Cc}\n])/u.exec(text) ?? [];
  if (!character) return;
  source.report(path, {
    severity: 'warning',
    message: `YAML has read a backslash in this selector as the character ${quote(character)}.`,
    suggestion: 'Put the selector in single quotes, where a backslash is itself.',
  });
}

function checkShares(
  source: Source,
  place: { x_pct: number; y_pct: number },
  path: Path,
  isMeasured: boolean,
) {
  // A place that was measured may well lie within a hundredth of one edge.
  if (isMeasured && Math.max(place.x_pct, place.y_pct) > 1) return;
  for (const key of ['x_pct', 'y_pct'] as const) {
    if (place[key] <= 0 || place[key] >= 1) continue;
    const fix = String(Number((place[key] * 100).toPrecision(12)));
    source.report([...path, key], {
      severity: 'warning',
      message: `${key} is a percentage, from 0 to 100, so ${place[key]} is at the control's very edge.`,
      suggestion: `For ${fix}% of the way, write ${fix}.`,
      fix,
    });
  }
}

export function checkAims(source: Source, workflow: Workflow, parts: Part[]): void {
  const anchors = new Map(Object.entries(workflow.anchors));
  for (const part of parts) {
    const { node, path } = part;
    if (!('selector' in node)) continue;
    const at = [...path, 'selector'];
    const aimer = { type: node.type, mustMatch: mustMatch(workflow, part) };
    checkReach(source, anchors.get(node.scope), node.selector, at, aimer);
    checkEscapes(source, node.selector, at);
    const isMeasured = !!phaseAt(workflow, path)?.steps?.[Number(path[3])]?.pixels;
    if (node.type === 'ClickAt') checkShares(source, node, path, isMeasured);
    if (node.type === 'Drag')
      source.checkEach(node.path.entries(), ([index, place]) =>
        checkShares(source, place, [...path, 'path', index], isMeasured),
      );
  }
}

export function checkAnchorAims(source: Source, workflow: Workflow): void {
  const anchors = new Map(Object.entries(workflow.anchors));
  for (const [name, { type, parent, selector }] of anchors) {
    if (selector === undefined) continue;
    const path = ['anchors', name, 'selector'];
    checkEscapes(source, selector, path);
    if (parent !== undefined && type !== 'Tab') checkReach(source, anchors.get(parent), selector, path);
  }
}
