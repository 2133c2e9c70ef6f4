import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { runTrials } from '../conformance/trials.ts';
import type { Check } from '../port/index.ts';
import { childrenAreInJob, startOutside } from '../win32/system/start-outside.ts';
import type { Bench, Part } from './bench.ts';

const SAVES = 200;

export function finding(quirk: string): Omit<Check, 'name'> {
  return { status: 'warning', detail: `Quirk: ${quirk}.` };
}

export const machinePart: Part = async (bench) => [
  ...(await bench.desktop.diagnose(bench.stop)),
  ...(await runTrials(
    [
      ['Variables', async () => variables(bench)],
      [
        'Job',
        async () =>
          childrenAreInJob()
            ? finding('what started this holds all its processes in a job, and can end them together')
            : 'none holds what this starts',
      ],
      ['Starting the console', async () => startingOutside()],
      ['Saving files', (signal) => saving(bench, signal)],
    ],
    bench.stop,
  )),
];

function variables({ missingVariables }: Bench) {
  const count = missingVariables.length;
  return count
    ? finding(`a stripped environment, without ${count} of the account's variables`)
    : 'all are there';
}

function startingOutside() {
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const { tied } = startOutside({ program: process.execPath, args: ['--version'], env });
  if (!tied) return "it is started as the shell's child, and so outlives a client";
  return {
    ...finding('the shell cannot be reached, so a console that a client starts may end with it'),
    fix: 'Start Deskhand before the client.',
  };
}

async function saving({ folder }: Bench, signal: AbortSignal) {
  const [draft, file] = [path.join(folder, 'draft.json'), path.join(folder, 'saved.json')];
  for (let save = 0; save < SAVES; save++, await pause(5, undefined, { signal })) {
    try {
      writeFileSync(draft, String(save));
      renameSync(draft, file);
    } catch (error) {
      if (!/^(EPERM|EACCES|EBUSY)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
      return finding('a scanner holds new files for a moment');
    }
  }
  return `${SAVES} files were replaced at once`;
}
