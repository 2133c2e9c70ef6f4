import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import { DeskhandError, flatten } from '../../contract/index.ts';
import type { Trajectory } from '../../recording/index.ts';
import { quoteValue } from '../../selector/index.ts';
import { plural } from '../../base/text.ts';
import type { Condition } from '../format/conditions.ts';
import { FORMAT_VERSION } from '../format/schema.ts';
import { type Anchor } from '../language/declarations.ts';
import { literal } from '../language/template.ts';
import { loadWorkflow } from '../format/load.ts';
import { readMoves, type Move } from './moves.ts';
import { always, optionalQuestion, postcondition, type Place } from './postconditions.ts';
import { translate } from './translate.ts';
import { freshName, Wording } from './wording.ts';

export interface Promotion {
  name: string;
  yaml: string;
  /** What to look at before relying on it. They are also comments in the file. */
  notes: string[];
}

const inlineKeys = ['action', 'expect', 'precondition', 'launch', 'mount'];

/** Writes a recording as a workflow. */
export async function promote(trajectory: Trajectory, wantedName?: string): Promise<Promotion> {
  if (trajectory.unreadable) throw new DeskhandError('unsupported', trajectory.unreadable);
  const [change] = trajectory.changes;
  if (change)
    throw new DeskhandError(
      'unsupported',
      `The recording is not as it was written, so it is not promoted. ${change}`,
    );
  const { moves, leftOut } = await readMoves(trajectory);
  const writer = new Writer();
  moves.forEach((move, index) => writer.add(move, moves[index + 1]));
  const steps = writer.phases.flatMap((phase) => phase.steps);
  if (!steps.length)
    throw new DeskhandError(
      'not_found',
      'The recording has no action that worked, so there is nothing to promote.',
    );

  const counted = (count: number, what: string) => (count ? [`${plural(count, 'step')} ${what}`] : []);
  const notes = [
    ...writer.notes,
    ...counted(leftOut, 'that failed or led nowhere: left out.'),
    ...counted(
      steps.filter((step) => step.pixels).length,
      'marked "pixels": aimed at a place, not a control.',
    ),
    ...counted(
      steps.filter((step) => step.expect === always).length,
      'with "expect: Always": nothing steady changed that could be checked.',
    ),
    ...(trajectory.ended ? [] : ['The recording had not been stopped, so its end may be missing.']),
  ];
  const task = trajectory.header?.task;
  const name = freshName(wantedName ?? task ?? '', `${Object.keys(writer.anchors)[0]}_task`, []);
  const { wording, outputs, launch, anchors } = writer;
  const document = new Document(
    {
      version: FORMAT_VERSION,
      name,
      description: task || undefined,
      params: wording.params.length ? wording.params : undefined,
      outputs: outputs.length ? outputs.map((output) => ({ name: output })) : undefined,
      launch,
      anchors,
      phases: writer.phases.filter((phase) => phase.steps.length),
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Pair(_, { key, value }) {
      const parts = isMap(value) ? value.get('conditions') : undefined;
      const inline = isSeq(parts)
        ? parts.items
        : isScalar(key) && inlineKeys.includes(String(key.value))
          ? [value]
          : [];
      for (const node of inline) Object.assign(node ?? {}, { flow: true });
      if (isScalar(key) && key.value === 'pixels' && isScalar(value))
        value.comment = ' recorded as pixels: another layout can break it';
    },
    Seq: (_, list) =>
      list.items.slice(1).forEach((item) => isMap(item) && item.has('intent') && (item.spaceBefore = true)),
  });
  document.commentBefore = ['Promoted from a recording.', ...notes]
    .map((line) => ` ${line.replace(/\p{Cc}/gu, ' ')}`)
    .join('\n');
  const yaml = document.toString({ lineWidth: 0 });
  loadWorkflow({ yaml, folder: trajectory.folder });
  return { name, yaml, notes };
}

class Writer {
  readonly wording = new Wording();
  readonly outputs: string[] = [];
  readonly notes = new Set<string>();
  readonly anchors: Record<string, Anchor> = {};
  readonly phases: { name: string; mount: string[]; steps: { pixels?: true; expect: Condition }[] }[] = [];
  launch?: object;
  #launched?: string;
  /** Windows, and the dialogs seen in them, by handle. */
  readonly #places = new Map<number, Place>();
  /** By application. */
  readonly #firstWindows = new Map<string, { anchor: Anchor; byTitle: string }>();
  #question?: ReturnType<typeof optionalQuestion>;

  add(move: Move, next?: Move): void {
    const { step, asked } = move;
    if (step.verb === 'launch') return this.#launch(move);
    if (!step.window || !step.app)
      return void this.notes.add(
        `Step ${step.n} (${step.verb}) was outside what was recorded, and is missing.`,
      );
    const place = this.#placeOf(step.app, step.window);
    const draft = translate(place, move, this.outputs);
    const answering = this.#question;
    this.#question = optionalQuestion(place, move, next);
    for (const root of [move.before, move.after]) {
      for (const node of root ? flatten(root).filter(({ role }) => role === 'dialog') : []) {
        const within = this.wording.byName(node) ?? `${place.within} >> [role=dialog]`.trim();
        if (node.window && !this.#places.has(node.window))
          this.#places.set(node.window, { ...place, within });
      }
    }
    if (!draft) return;
    const { asked: question, done } = this.#question ?? {};
    const either: Condition | undefined = question && done && { type: 'AnyOf', conditions: [question, done] };
    const expect = either ?? answering?.done ?? draft.expect ?? postcondition(place, move);
    if (this.phases.at(-1)?.mount[0] !== place.scope) {
      this.phases.push({
        name: freshName(
          place.scope,
          'phase',
          this.phases.map(({ name }) => name),
        ),
        mount: [place.scope],
        steps: [],
      });
    }
    const { intent, action, pixels } = draft;
    const written = {
      intent: literal(intent),
      precondition: answering?.asked,
      action,
      expect,
      pixels,
      risk: asked.intent,
    };
    this.phases.at(-1)?.steps.push(written);
  }

  #launch({ step, asked }: Move): void {
    if (this.launch)
      return void this.notes.add(
        `${step.app} was started too. A workflow starts one application, so open it first.`,
      );
    const args = (asked.args as string[] | undefined)?.map((argument) =>
      this.wording.offer(argument, 'document'),
    );
    this.launch = { exe: literal(step.app ?? ''), args: args?.length ? args : undefined, wait: 'new_window' };
    this.#launched = step.app;
  }

  #placeOf(app: string, { handle, title }: { handle: number; title: string }): Place {
    const known = this.#places.get(handle);
    if (known) return known;
    const isSecond = this.#firstWindows.has(app);
    const scope = freshName(app, 'app', Object.keys(this.anchors));
    const byTitle = `[name^=${quoteValue(literal(this.wording.steadyStart(title)))}]`;
    const anchor: Anchor = { type: 'Root', process: literal(app), selector: isSecond ? byTitle : '*' };
    const first = this.#firstWindows.get(app);
    // "*" would now fit both.
    if (first && app !== this.#launched) first.anchor.selector = first.byTitle;
    if (!first) this.#firstWindows.set(app, { anchor, byTitle });
    this.anchors[scope] = anchor;
    if (!isSecond && app !== this.#launched)
      this.notes.add(`${app} must be open, as it was when the recording began.`);
    const place = { scope, within: '', wording: this.wording };
    this.#places.set(handle, place);
    return place;
  }
}
