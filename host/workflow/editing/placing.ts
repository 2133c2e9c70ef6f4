// Where a control that was pointed at stands, in the terms of one workflow.
import { appKey } from '../../authority/policy/rules.ts';
import {
  flatten,
  isPageControl,
  type ControlNode,
  type PointedControl,
  type WindowInfo,
} from '../../contract/index.ts';
import { formatSteps, queryAll, quoteValue } from '../../selector/index.ts';
import { Anchor, isWindowAnchor } from '../language/declarations.ts';
import { holdsValue, literal } from '../language/template.ts';
import { stepsOfFound, stepsTo, writtenSteps } from '../language/written-selector.ts';
import { bindAnchor, windowsFitting } from '../targets/anchors.ts';
import { defaultBrowser } from '../targets/browser.ts';
import type { YamlText } from './yaml-text.ts';

/** The window that a control is in, as it is now. */
export interface Scene {
  window: WindowInfo;
  /** Its application has other main windows. */
  hasSiblings: boolean;
  root: ControlNode;
}

/** `Ship to:` gives `ship_to`, or `ship_to_2` where that is taken. */
export function freeName(label: string, usual: string, taken: readonly string[]): string {
  const words = label.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const stem = words
    .slice(0, 4)
    .join('_')
    .replace(/^(?=\p{N}|$)/u, `${usual}_`)
    .replace(/_$/, '');
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}_${count}`;
  return name;
}

function anchorsIn(yaml: YamlText): Map<string, Anchor> {
  return new Map(
    Object.entries(yaml.get(['anchors']) ?? {}).flatMap(([name, written]) => {
      const { data } = Anchor.strip().safeParse(written);
      return data ? [[name, data] as const] : [];
    }),
  );
}

function fitsWindow(yaml: YamlText, anchor: Anchor, window: WindowInfo): boolean {
  // A title or a process id with a value in it cannot be compared yet.
  const isFixed = anchor.selector && !holdsValue(anchor.selector) && writtenSteps(anchor.selector);
  const bound = bindAnchor(
    '',
    { ...anchor, pid: undefined, selector: isFixed ? anchor.selector : '*' },
    () => undefined,
  );
  const launched = yaml.get(['launch', 'app']) ?? yaml.get(['launch', 'exe']) ?? '';
  const unnamed = anchor.type === 'Browser' ? defaultBrowser() : appKey(String(launched));
  const isTitled = !!bound.selector?.steps[0]?.predicates.length;
  return (
    windowsFitting({ ...bound, app: bound.app ?? (isTitled ? undefined : unnamed) }, [window]).length > 0
  );
}

/** The scope and selector of a control. It declares an anchor for the window if none fits. */
export function place(
  yaml: YamlText,
  control: PointedControl,
  { window, hasSiblings, root }: Scene,
  { preferred, changesName }: { preferred?: string; changesName?: boolean },
): { scope: string; selector: string } {
  const anchors = anchorsIn(yaml);
  const node = flatten(root).find(({ id }) => id === control.id);
  // A text is named by what it says, which is what a step that reads it cannot know.
  if (node && changesName) Object.assign(node, { name: '', sentence: undefined });

  const originOf = (name = '', depth = 0): ControlNode | undefined => {
    const anchor = anchors.get(name);
    if (!anchor || depth > anchors.size) return undefined;
    if (isWindowAnchor(anchor)) return fitsWindow(yaml, anchor, window) ? root : undefined;
    const parent = originOf(anchor.parent, depth + 1);
    if (parent && anchor.type === 'Tab')
      return flatten(parent).find(({ id, role }) => role === 'document' && isPageControl(id));
    const steps = writtenSteps(anchor.selector ?? '');
    return parent && steps && queryAll(parent, { text: '', steps }, { leading: 'scope', root })[0];
  };
  const selectorFrom = (origin?: ControlNode) => {
    // A menu's item has gone again by now, and only the selector that came with it is left.
    if (!node) return origin === root ? formatSteps(stepsOfFound(control.selector)) : undefined;
    return origin && flatten(origin).includes(node) ? formatSteps(stepsTo(origin, node)) : undefined;
  };
  const named = (isWanted: (anchor: Anchor) => boolean) =>
    [...anchors].flatMap(([name, one]) => (isWanted(one) ? name : []));
  for (const scope of [preferred, ...named(({ type }) => type === 'Tab'), ...named(isWindowAnchor)]) {
    const selector = selectorFrom(originOf(scope));
    if (scope && selector) return { scope, selector };
  }
  const { app } = window.process;
  const scope = freeName(app, 'app', Object.keys(yaml.get(['anchors']) ?? {}));
  yaml.add(['anchors', scope], {
    // A second window may open only during the phase that mounts it.
    type: anchors.size ? 'Session' : 'Root',
    process: literal(app),
    selector: hasSiblings ? `[name=${quoteValue(literal(window.title))}]` : '*',
  });
  return { scope, selector: selectorFrom(root) ?? '*' };
}
