import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../base/errno.ts';
import { Trajectory } from '../../recording/index.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { promote } from '../../workflow/promotion/promote.ts';
import { findRecording } from './trajectory.ts';
import { describeDiskError } from '../../base/errno.ts';

export async function promoteRecording(
  recording: string,
  { output, name }: { output?: string; name?: string },
): Promise<void> {
  const { yaml, notes } = await promote(await Trajectory.read(findRecording(recording)), name);
  if (!output) return void process.stdout.write(yaml);
  try {
    writeFileSync(output, yaml, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw mistake(
      `${output} cannot be written. ${errnoOf(error) === 'EEXIST' ? 'It already exists.' : describeDiskError(error)}`,
    );
  }
  for (const note of notes) console.error(note);
  console.log(path.resolve(output));
}
