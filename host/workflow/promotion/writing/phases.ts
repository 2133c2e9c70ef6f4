// Puts the steps into phases: those before the lines, the lines, those after, and the cleaning up.
import { literal } from '../../language/template.ts';
import { dialogsOnlyIn } from '../reading/move.ts';
import { freshName } from '../wording/labels.ts';
import { always, type Draft, type Drafted } from './draft.ts';
import { isQuestion } from './expectations.ts';
import { findLoop, type Repeated } from './loops.ts';
import type { Params } from './params.ts';
import type { Writer } from './writer.ts';

export type Step = Omit<Draft, 'doubts' | 'isAside'> & { doubt?: string };

export interface Phase {
  name: string;
  for_each?: 'lines';
  finally?: true;
  mount?: string[];
  steps: Step[];
}

function stepOf(lines: Repeated, params: Params, isInLoop: boolean): Step {
  const [{ intent, timeout, retry, on_failure, once, risk, pixels, doubts }] = lines;
  const named = params.name(
    lines.map(({ precondition, action, expect }) => ({ action, precondition, expect })),
    isInLoop,
  );
  const { action, precondition, expect } = named.part;
  const doubt = [...new Set([...doubts, ...named.doubts])].join(' ') || undefined;
  return {
    intent: literal(intent),
    once,
    risk,
    precondition,
    action,
    expect,
    timeout,
    retry,
    on_failure,
    pixels,
    doubt,
  };
}

const scopesOf = (step: Step) =>
  [
    ...JSON.stringify([step.action, step.expect, step.precondition]).matchAll(
      /"(?:scope|anchor)":"([^"]+)"/g,
    ),
  ].flatMap(([, name]) => name ?? []);

function cleaningUp({ drafts, entered, launched }: Writer): Step[] {
  const [first, last] = [drafts.find(({ move }) => move.before)?.move, drafts.at(-1)?.move];
  const leftOpen = last?.window === first?.window ? dialogsOnlyIn(last?.after, first?.before) : [];
  // The task may be to fill something in, for a person to send.
  if (leftOpen.some((dialog) => entered.length || isQuestion(dialog))) return [];
  const steps: Step[] = [
    {
      intent: 'cancel the dialogs that are still open',
      action: { type: 'CancelDialogs' },
      expect: always,
      retry: 'none',
    },
  ];
  const end = drafts.findLast(({ isAside, action }) => !isAside && !/^(NoOp|Extract)/.test(action.type));
  const isSaved = end?.once && /\bsave|ctrl\+s$|^choose the file$/i.test(end.intent);
  if (!launched || !isSaved || drafts.some(({ move }) => move.closed)) return steps;
  const closed = { type: 'WindowClosed', anchor: launched } as const;
  return [
    ...steps,
    {
      intent: 'close the window that this run opened',
      action: { type: 'CloseWindow', scope: launched },
      expect: closed,
      retry: 'none',
    },
  ];
}

export function phasesOf(writer: Writer, params: Params): Phase[] {
  const { drafts, wording } = writer;
  const loop = findLoop(drafts, wording);
  const phases: Phase[] = [];
  const mounted = new Set<string>();
  const begin = (name: string, steps: Step[], more?: Partial<Phase>) => {
    const withParents = steps
      .flatMap(scopesOf)
      .flatMap((scope) => [wording.places.anchors[scope]?.parent ?? scope, scope]);
    const mount = [...new Set(withParents)].filter((scope) => !mounted.has(scope));
    for (const scope of mount) mounted.add(scope);
    phases.push({
      name: freshName(
        name,
        'phase',
        phases.map((phase) => phase.name),
      ),
      ...more,
      mount: mount.length ? mount : undefined,
      steps,
    });
  };
  // A window is mounted only once the steps that open it have run.
  const addAll = (name: string, some: Drafted[]) =>
    some.forEach((draft, at) => {
      const step = stepOf([draft], params, false);
      const [unmounted] = scopesOf(step).filter((scope) => !mounted.has(scope));
      if (!at || unmounted) begin(at ? (unmounted ?? name) : name, [step]);
      else phases.at(-1)?.steps.push(step);
    });
  addAll(loop ? 'head' : 'main', drafts.slice(0, loop?.from));
  if (loop)
    begin(
      'lines',
      loop.steps.map((step) => stepOf(step, params, true)),
      { for_each: 'lines' },
    );
  if (loop) addAll('end', drafts.slice(loop.to));
  begin('clean_up', cleaningUp(writer), { finally: true });
  return phases;
}
