import type { Ending, HeaderLine, Outcome, StepLine, Tally, TrajectoryLine } from '../contract/index.ts';

export function emptyTally(): Tally {
  return { steps: 0, failures: 0, apps: [], halted: false, video: false, lastAt: 0 };
}

export function addToTally(tally: Tally, line: TrajectoryLine): void {
  if ('at' in line) tally.lastAt = Math.max(tally.lastAt, line.at);
  if (line.kind === 'video_started' || (line.kind === 'step' && line.video)) tally.video = true;
  if (line.kind !== 'step') return;
  tally.steps++;
  tally.lastAt = Math.max(tally.lastAt, line.startedAt + line.durationMs);
  if (line.error) tally.failures++;
  if (line.app && !tally.apps.includes(line.app)) tally.apps.push(line.app);
  if (line.by === 'operator' && ['stopped', 'revoked'].includes(line.verb)) tally.halted = true;
}

const outcomeByEnding: Record<Ending, Outcome> = {
  task: 'completed',
  disconnected: 'disconnected',
  operator: 'unfinished',
  run: 'unfinished',
  host: 'unfinished',
};

/** The outcome of a recording that has its last line. */
export function outcomeOf({ halted, failures, ending = 'task' }: Tally): Outcome {
  if (halted) return 'stopped';
  return failures ? 'failed' : outcomeByEnding[ending];
}

/** Release 0.1.0 noted no ending. Where its last step gives up a grant that no call released, the agent had gone. */
export function endingOf({ ending }: Tally, header?: HeaderLine, lastStep?: StepLine): Ending | undefined {
  const left = header?.agent.toolSet === 'deskhand' && lastStep?.verb === 'released';
  return ending ?? (left ? 'disconnected' : undefined);
}
