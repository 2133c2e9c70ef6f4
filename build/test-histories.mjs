// Plays 20,000 histories of a model test. Most of a history is waiting, so several processes share them, each with a seed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

const HISTORIES = Number(process.env.DESKHAND_HISTORIES ?? 20_000);
const PROCESSES = 4;
const firstSeed = Number(process.env.SEED ?? 1);

const exits = await Promise.all(
  Array.from({ length: PROCESSES }, async (_, index) => {
    const env = {
      ...process.env,
      SEED: String(firstSeed + index),
      DESKHAND_HISTORIES: String(Math.ceil(HISTORIES / PROCESSES)),
    };
    const command = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
    const [code] = await once(spawn(process.execPath, command, { env, stdio: 'inherit' }), 'exit');
    return code;
  }),
);
process.exitCode = exits.every((code) => code === 0) ? 0 : 1;
