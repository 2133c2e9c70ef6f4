// Where a record goes on that has been worked on, and whether it may.
import { plural, quote } from '../../base/text.ts';
import { describePlace, type DeskhandError, type ItemRecord, type Place } from '../../contract/index.ts';
import type { Middle } from '../engine/course.ts';
import type { Flow } from '../format/load.ts';
import { cellsReadBy, outlineOf, paramsReadBy } from '../format/uses.ts';
import { LINES } from '../language/declarations.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { hasActed, type BatchState } from '../ledger/batch-state.ts';
import { listKeys } from '../ledger/choose-batch.ts';
import { haveSameCells, type Values } from '../ledger/same-cells.ts';
import { order, Trail, type Onward } from '../ledger/trail.ts';

const CHOOSE = 'In review, choose where it goes on.';

export interface WayOn {
  /** Both are absent if it starts from the top. */
  onward?: Onward;
  middle?: Middle;
  refusal?: DeskhandError;
  differs?: boolean;
}

/** `now` are its values in the sheet, without their secrets. */
export function wayOn(flow: Flow, state: BatchState, key: string, now: Values): WayOn {
  const row = state.row(key);
  if (!row || !hasActed(row)) return {};
  const phases = flow.workflow.phases.map(outlineOf);
  const trail = state.trailOf(key) ?? new Trail();
  const chosen = row.status === 'pending' ? row.decided?.from : undefined;
  const onward = chosen ? trail.from(phases, chosen) : trail.afterCheckpoint(phases);
  if (!onward) return {};
  const { at } = onward;
  const phase = phases.find(({ name }) => name === at?.phase);
  if (at && (!phase || !phase.forEach !== !at.line))
    return { refusal: mistake(`The workflow no longer has the place ${describePlace(at)}.`, CHOOSE) };

  const kept = trail.stages.slice(0, onward.keeps);
  const jumps = flow.workflow.phases.some(({ flow_control }) => flow_control);
  const moved = at && !jumps && kept.find((stage) => stage.once && order(phases, stage, at) >= 0);
  if (moved) {
    const message = `The phase ${quote(moved.phase)} has been moved, so its step marked "once" would go out again.`;
    return { refusal: mistake(message, 'Put the phases back in their order, or finish the record by hand.') };
  }
  const differing = differencesBefore(flow, at, row, now);
  if (differing.length) {
    const refusal = mistake(
      `The sheet has changed in what has been entered already: ${differing.join('; ')}. Nothing was sent.`,
      'Put those cells back, and new lines at the end. Or make the application agree with the sheet. Then choose again where it goes on.',
    );
    return { refusal, differs: true };
  }
  const ofLoop = kept.slice(kept.findLastIndex((stage) => stage.phase !== at?.phase) + 1);
  const changesOf = (stages: typeof kept) => stages.flatMap(({ changes = [] }) => changes);
  const setByLines = (at?.line ?? 1) > 1 ? changesOf(ofLoop).map((change) => change.key) : [];
  if (phase?.forEach && phase.forEach !== LINES && setByLines.includes(phase.forEach)) {
    const message = `Its lines have changed the table ${quote(phase.forEach)}, so it cannot be told which rows are left.`;
    return {
      refusal: mistake(message, 'Have it go on from the phase that reads the table, or finish it by hand.'),
    };
  }
  return { onward, middle: { at, changes: changesOf(kept), setByLines } };
}

/** Only what the phases before that place read counts: a cell that is yet to be used may be mended. */
function differencesBefore(flow: Flow, at: Place | undefined, entered: Values, now: Values): string[] {
  const { phases } = flow.workflow;
  const index = at ? phases.findIndex(({ name }) => name === at.phase) : phases.length;
  const [before, after] = [entered.lines ?? [], now.lines ?? []];
  const [params, lines] = [new Set<string>(), new Set<number>()];
  for (const [place, phase] of phases.slice(0, index + 1).entries()) {
    const linesOver = place < index ? Infinity : (at?.line ?? 1) - 1;
    if (!linesOver) continue;
    for (const name of paramsReadBy(flow, phase))
      if (!haveSameCells(entered.params, now.params, [name])) params.add(name);
    if (phase.for_each !== LINES) continue;
    const read = [...cellsReadBy(phase)];
    for (let line = 0; line < Math.min(linesOver, Math.max(before.length, after.length)); line++) {
      const [old, mended] = [before[line], after[line]];
      if (!old || !mended || !haveSameCells(old, mended, read)) lines.add(line + 1);
    }
  }
  const numbers = [...lines].sort((a, b) => a - b);
  const listed = `${numbers.slice(0, 10).join(', ')}${numbers.length > 10 ? ', …' : ''}`;
  return [
    ...(params.size ? [listKeys([...params])] : []),
    ...(lines.size ? [`${lines.size > 1 ? 'lines' : 'line'} ${listed}`] : []),
  ];
}

/** The place that the operator has named for a row, as the ledger will keep it. Fails if it is none, or if one is needed. */
export function placeToGoOn(state: BatchState, row: ItemRecord, from?: Place): Place | undefined {
  const phases = state.sitting?.phases ?? [];
  const { at, needsChoice, checkpoint, restart } = row.progress ?? {};
  const subject = row.key ? `The row ${quote(row.key, 80)}` : 'The run';
  if (!from) {
    if (!needsChoice) return undefined;
    const option = ({ phase, line }: Place) => `--from ${quote(phase)}${line ? ` --line ${line}` : ''}`;
    const ways = [
      at && `To go on where it stopped, add ${option(at)}.`,
      restart && `If the application has lost that work, add ${option(restart)}.`,
    ];
    throw mistake(
      `${subject} has finished work ${checkpoint ? 'since its last checkpoint ' : ''}that would be done a second time, so it needs a place to go on from.`,
      ways.filter(Boolean).join(' '),
    );
  }
  if (!hasActed(row))
    throw mistake(`${subject} has sent nothing, so it is run from the top.`, 'Name no place for it.');
  const phase = phases.find(({ name }) => name === from.phase);
  if (!phase) {
    const names = phases.map(({ name }) => name);
    throw mistake(
      `${subject} cannot go on from ${quote(from.phase)}: its latest run knew no such place.`,
      suggest(from.phase, names) ?? 'Name no place, to have it run from the top.',
    );
  }
  if (!phase.forEach) {
    if (from.line === undefined) return from;
    throw mistake(`The phase ${quote(phase.name)} has no lines.`, 'Name the phase alone.');
  }
  const stages = state.trailOf(row.key)?.stages.filter((stage) => stage.phase === phase.name && !stage.isGap);
  const count = phase.forEach === LINES ? (row.linesInSheet ?? row.lines)?.length : stages?.at(-1)?.lines;
  if (from.line === undefined && stages?.some(({ once, passed }) => once && passed))
    throw mistake(
      `${subject} has entered lines of ${quote(phase.name)}, so it needs a line to go on from.`,
      `Add --line.${at?.phase === phase.name ? ` It stopped at line ${at.line}.` : ''}`,
    );
  const { line = 1 } = from;
  if (line > Math.max(1, count ?? 1))
    throw mistake(
      `${subject} has ${plural(count ?? 0, 'line')} in ${quote(phase.name)}, so it has no line ${line}.`,
      'If the sheet has gained lines, resume once to have it read.',
    );
  return { phase: phase.name, line };
}
