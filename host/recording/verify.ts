import { messageOf, type Verdict } from '../contract/index.ts';
import { plural } from '../base/text.ts';
import { hashInside } from './files.ts';
import { Trajectory } from './trajectory.ts';

/** Checks the chain and every file that it names. `expectedHead` is a last hash that was kept elsewhere. */
export async function verifyRecording(folder: string, expectedHead?: string): Promise<Verdict> {
  const trajectory = await Trajectory.read(folder);
  const { unreadable, head, steps, segments } = trajectory;
  if (unreadable) return { status: 'unreadable', summary: unreadable, problems: [] };

  const problems = [...trajectory.changes];
  if (expectedHead !== undefined && expectedHead.toLowerCase() !== head) {
    problems.push('The last hash is not the expected one: the log was shortened or rewritten.');
  }
  const note = (error: unknown) => void problems.push(messageOf(error));
  for (const file of trajectory.evidenceFiles()) await hashInside(folder, file).catch(note);
  for (const { file, sha256: sealed } of segments) {
    const digest = sealed && (await hashInside(folder, file).catch(note));
    if (digest && digest !== sealed) problems.push(`${file} was changed after it was recorded.`);
  }

  if (problems.length) return { status: 'changed', summary: 'The recording was changed.', problems, head };
  const count = plural(steps.length, 'step');
  if (trajectory.ended)
    return { status: 'intact', summary: `The recording is intact: ${count}.`, problems, head };

  const lost = steps.filter(({ evidence, before, after }) => evidence && !before && !after).length;
  return {
    status: 'cut_short',
    summary: `The recording is intact as far as it goes (${count}), but it was cut short or is still running.`,
    problems: [
      ...(lost ? [`The frames and trees of ${plural(lost, 'step')} are missing.`] : []),
      ...segments.filter((segment) => !segment.sha256).map(({ file }) => `${file} has no hash in the log.`),
    ],
    head,
  };
}
