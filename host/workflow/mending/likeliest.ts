import { flatten, plainLabel, type ControlNode, type Role } from '../../contract/index.ts';
import { fitsStep, likeness, type SelectorStep } from '../../selector/index.ts';

/** What is known of a control that is not there. */
export interface Clues {
  step: SelectorStep;
  /** The types of the actions that the workflow does to it. */
  actions: string[];
  /** What the workflow calls itself and the step. */
  purpose: string;
  /** The last steps of the workflow's other selectors. A control that one of them names has a job already. */
  others: SelectorStep[];
  /** Whether a control was there too when the lost one was last found. */
  stoodBeside(control: ControlNode): boolean;
  /** A name must be like the old one: nothing else speaks for any control. */
  needsLikeness: boolean;
  /** No step works it: it only shows that one has worked. */
  isEvidence: boolean;
}

/** Roles that stand in for each other when an application is redrawn, and the actions that ask for them. */
const families: { roles: Role[]; actions: string[] }[] = [
  {
    roles: ['button', 'split button', 'hyperlink', 'menu item', 'tab item'],
    actions: ['Invoke', 'Click', 'Download', 'Upload'],
  },
  { roles: ['edit', 'combo box', 'spinner', 'slider'], actions: ['SetValue', 'TypeText'] },
  { roles: ['check box', 'radio button'], actions: ['SetToggle'] },
  { roles: ['table', 'data grid', 'list', 'tree'], actions: ['ExtractTable', 'SelectRow'] },
];

/** Labels that applications put on one and the same button. */
const synonyms = [
  'save submit send ok apply confirm done finish store post accept commit',
  'cancel close dismiss abort back',
  'add new create insert',
  'delete remove discard',
  'edit change modify update',
  'search find filter',
  'next continue proceed forward',
  'clear reset',
].map((group) => new Set(group.split(' ')));

const weights = {
  role: 0.5,
  purpose: 0.3,
  taken: -0.6,
  old: -0.8,
  opposite: -0.3,
  disabled: -0.2,
  outOfView: -0.15,
  covered: -0.5,
};
const SYNONYM_LIKENESS = 0.5;
/** Of so few controls with its role, any may be it. */
const FEW = 3;

const wordsIn = (text: string): string[] => plainLabel(text.slice(0, 200)).match(/[\p{L}\p{N}]{2,}/gu) ?? [];

const hasKnownMeaning = (text: string) =>
  wordsIn(text).some((word) => synonyms.some((group) => group.has(word)));

/** From 0 to 1: by spelling, by the words that they share, or by what they mean. */
function resemblance(actual: string, wanted: string): number {
  const [has, wants] = [wordsIn(actual), wordsIn(wanted)];
  const shared = wants.filter((word) => has.includes(word)).length;
  const meansSame = synonyms.some((group) => [has, wants].every((words) => words.some((w) => group.has(w))));
  return Math.max(
    likeness(actual, wanted),
    shared && 0.4 + (0.5 * shared) / Math.max(has.length, wants.length),
    meansSame ? SYNONYM_LIKENESS : 0,
  );
}

/** The controls below `origin` that may be the one that was meant, the likeliest first. */
export function likeliest(origin: ControlNode, clues: Clues): ControlNode[] {
  const { step, actions, others, needsLikeness } = clues;
  const roleTests = step.predicates.filter(({ attribute }) => attribute === 'role');
  const wanted = step.predicates.flatMap(({ attribute, values }) => (attribute === 'role' ? [] : values));
  const hasRole = (subject: Pick<ControlNode, 'role'>) =>
    roleTests.length > 0 && fitsStep({ predicates: roleTests, climb: 0 }, subject);
  const family = (
    families.find(({ roles }) => roles.some((role) => hasRole({ role }))) ??
    families.find((one) => one.actions.some((type) => actions.includes(type)))
  )?.roles;
  const nodes = flatten(origin).filter((node) => node !== origin && !node.hidden && !node.password);
  // The one text that shows in place of "Saved" may well say why it was not.
  const areFew = !clues.isEvidence && nodes.filter(hasRole).length <= FEW;
  const purpose = wordsIn(clues.purpose).filter((word) => word.length > 3);

  const scoreOf = (node: ControlNode): number | undefined => {
    const isKin = hasRole(node) || (family ? family.includes(node.role) : !roleTests.length);
    if (!isKin) return undefined;
    const names = [node.label, node.name, node.automationId, node.help].flatMap((name) => name || []);
    const alike = Math.max(0, ...names.flatMap((a) => wanted.slice(0, FEW).map((b) => resemblance(a, b))));
    const isOfKind = roleTests.length ? hasRole(node) && (!!family || areFew) : !!family && !node.offscreen;
    if (!alike && (needsLikeness || !isOfKind)) return undefined;
    const signs = {
      role: hasRole(node),
      purpose: names
        .flatMap(wordsIn)
        .some((word) => purpose.some((one) => one.startsWith(word) && one.length - word.length < 2)),
      taken: others.some((other) => fitsStep(other, { ...node, name: node.label ?? node.name })),
      old: clues.stoodBeside(node),
      opposite: !alike && wanted.some(hasKnownMeaning) && names.some(hasKnownMeaning),
      disabled: !node.enabled,
      outOfView: node.offscreen,
      covered: node.behindDialog,
    };
    return Object.entries(weights).reduce(
      (sum, [sign, weight]) => sum + (signs[sign as keyof typeof weights] ? weight : 0),
      alike,
    );
  };
  return nodes
    .flatMap((node) => {
      const score = scoreOf(node);
      return score === undefined ? [] : { node, score };
    })
    .sort((a, b) => b.score - a.score)
    .map(({ node }) => node);
}
