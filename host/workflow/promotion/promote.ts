import { plural, quote } from '../../base/text.ts';
import { DeskhandError } from '../../contract/index.ts';
import type { Trajectory } from '../../recording/index.ts';
import { loadWorkflow } from '../format/load.ts';
import { FORMAT_VERSION } from '../format/schema.ts';
import { withoutDetours } from './reading/detours.ts';
import { asGestures } from './reading/gestures.ts';
import type { LeftOut } from './reading/move.ts';
import { readMoves } from './reading/moves.ts';
import { addPaintedLabels } from './reading/painted-labels.ts';
import { freshName } from './wording/labels.ts';
import { asYaml } from './writing/as-yaml.ts';
import { Params } from './writing/params.ts';
import { phasesOf } from './writing/phases.ts';
import { Writer } from './writing/writer.ts';

export interface Promotion {
  name: string;
  yaml: string;
  /** What to look at before relying on it. The file has them too: as comments, and as its steps' doubts. */
  notes: string[];
}

const MAX_LISTED = 20;

function describeLeftOut(leftOut: LeftOut[]): string[] {
  const lines = leftOut
    .sort((a, b) => a.step.n - b.step.n)
    .map(
      ({ step: { n, verb, target }, why }) =>
        `Step ${n} (${`${verb} ${target}`.trim().slice(0, 100)}) is left out: ${why}.`,
    );
  return lines.length > MAX_LISTED
    ? [...lines.slice(0, MAX_LISTED), `${plural(lines.length - MAX_LISTED, 'more step')} are left out.`]
    : lines;
}

/** Writes a recording as a workflow. */
export async function promote(trajectory: Trajectory, wantedName?: string): Promise<Promotion> {
  if (trajectory.unreadable) throw new DeskhandError('unsupported', trajectory.unreadable);
  const [change] = trajectory.changes;
  if (change)
    throw new DeskhandError(
      'unsupported',
      `The recording is not as it was written, so it is not promoted. ${change}`,
    );
  const leftOut: LeftOut[] = [];
  const moves = withoutDetours(asGestures(await readMoves(trajectory, leftOut), leftOut), leftOut);
  await addPaintedLabels(moves, trajectory);
  const writer = new Writer(moves, leftOut);
  if (!writer.drafts.some(({ move }) => move.verb !== 'wait_for'))
    throw new DeskhandError(
      'not_found',
      'The recording has no action that worked, so there is nothing to promote.',
    );
  if (!trajectory.ended)
    writer.drafts
      .at(-1)
      ?.doubts.push('The recording had not been stopped, so steps may be missing after this one.');

  const { places, values } = writer.wording;
  const params = new Params(values);
  const launch = writer.launch && params.name([writer.launch], false).part;
  const phases = phasesOf(writer, params);
  const task = trajectory.header?.task;
  const name = freshName(wantedName ?? task ?? '', `${Object.keys(places.anchors)[0]}_task`, []);
  const needed = [...places.needed].map((app) => `${app} must be open, as it was when the recording began.`);
  const workflow = {
    version: FORMAT_VERSION,
    name,
    description: [task, ...needed].filter(Boolean).join('\n') || undefined,
    params: params.params.length ? params.params : undefined,
    lines: params.lines.length ? params.lines : undefined,
    outputs: writer.outputs.length ? writer.outputs.map((output) => ({ name: output })) : undefined,
    launch,
    anchors: places.anchors,
    phases,
  };
  const omissions = describeLeftOut(leftOut);
  const yaml = asYaml(workflow, ['Promoted from a recording.', ...omissions]);
  loadWorkflow({ yaml, folder: trajectory.folder });
  const doubts = phases
    .flatMap(({ steps }) => steps)
    .flatMap(({ intent, doubt }) => (doubt ? `${quote(intent)}: ${doubt}` : []));
  return { name, yaml, notes: [...needed, ...omissions, ...doubts] };
}
